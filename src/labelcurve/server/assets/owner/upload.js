// Adding a file of new reports, and what each earlier file changed.
import { upload } from "../api.js";
import { byId, draw, element, spaced, write } from "../dom.js";
import { counted, job, number, onSubmit, paragraphs, shownIn } from "./work.js";

let largest = Infinity;

const size = (bytes) => (bytes < 1e9 ? `${Math.ceil(bytes / 1e6)} MB` : `${Math.ceil(bytes / 1e8) / 10} GB`);
const percent = (share) => `${(100 * share).toFixed(1)}%`;

function* intakeLines({ intake, n_reports: reports, n_to_reread: toReread }) {
  yield `The archive then had ${counted(reports, "report")}.`;
  if (intake.n_known) yield `Left out, as the archive had them: ${counted(intake.n_known, "row")}.`;
  if (intake.n_without_text) yield `Left out, as they had no text: ${counted(intake.n_without_text, "row")}.`;
  if (intake.n_sharing_id) yield `Kept beside an earlier report with the same id: ${counted(intake.n_sharing_id, "report")}.`;
  if (!intake.has_ids) yield "The file had no report ids, so it corrected nothing.";
  if (!intake.has_patients) yield "The file named no patients.";
  if (toReread) yield `The next review begins with ${counted(toReread, "corrected report")} that experts had answered.`;
}

function driftInWords({ drift, drifted }) {
  if (!drift) return "There were too few patients to tell whether these reports differ from the earlier ones.";
  if (!drifted) return "No difference from the earlier reports was found.";
  const changed = drift.rates.filter((rate) => rate.changed);
  const lines = changed.map((rate) => `${spaced(rate.label)} is at ${percent(rate.new)}, against ${percent(rate.earlier)} before`);
  if (drift.n_words) lines.push(`the use of ${counted(drift.n_words, "word")} has changed`);
  return `These reports differ from the earlier ones, so the model may do worse on them: ${lines.join("; ")}.`;
}

function updateSection(update, address) {
  const { n_new: added, n_corrected: corrected } = update.intake;
  const title = `Update ${update.number}: ${counted(added, "new report")}${corrected ? ` and ${number(corrected)} corrected` : ""}`;
  const positive = Object.entries(update.newly_positive).filter(([, count]) => count);
  const section = element("section", {}, element("h2", {}, title), element("p", {}, [...intakeLines(update)].join(" ")));
  if (positive.length) {
    const counts = positive.map(([name, count]) => `${number(count)} for ${spaced(name)}`).join(", ");
    const href = `${address}/newly-positive-${update.number}.csv`;
    const link = address && update.listed ? element("a", { href, download: "" }, "Download the list") : "";
    section.append(element("p", {}, `Newly positive patients: ${counts}. `, link));
  }
  section.append(element("p", { className: update.drifted ? "note" : "" }, driftInWords(update)));
  return section;
}

export function showUpdates({ updates, files, no_download: refusal, largest_upload: limit }) {
  largest = limit;
  write("largest", size(limit));
  const address = refusal ? "" : files;
  draw("updates", [updates, address], () => updates.map((update) => updateSection(update, address)));
}

async function add(watch) {
  const [file] = byId("file").files;
  if (file.size > largest) throw new Error(`That file has ${size(file.size)}, and the limit is ${size(largest)}. Add it in parts.`);
  watch({ title: "Sending the file" });
  const name = await upload(file);
  const columns = Object.fromEntries(["text", "id", "patient", "date"].map((role) => [role, byId(`column-${role}`).value.trim()]));
  const { number: update, notes } = await job("update", { name, columns }, watch);
  byId("file").value = "";
  const outcome = update ? "The reports were added. The next download includes them." : "Nothing in that file is new.";
  return [element("p", { className: "note" }, outcome), ...paragraphs(notes)];
}

onSubmit("upload", () => shownIn("uploading", byId("add-reports"), "Adding the reports", add));
