// Every form of the export.
import { byId, element, spaced, write } from "../dom.js";
import { counted, job, onSubmit, paragraphs, shownIn } from "./work.js";

const FORMS = {
  table: ["A table of answers", "Each answer, how sure it is, and who gave it.", ["xlsx", "csv", "parquet"]],
  statement: ["A statement of accuracy", "One page to send with the table. It holds no patient data.", ["html", "md"]],
  redcap: ["REDCap", "An import file, and its data dictionary.", ["csv"]],
  omop: ["OMOP", "Rows for the NOTE_NLP table.", ["csv", "parquet"]],
};
const ENDINGS = { xlsx: "Excel", csv: "CSV", parquet: "Parquet", html: "Web page", md: "Markdown" };
const SECOND_FILE = {
  redcap: "Upload the dictionary to a new REDCap project before you import the answers.",
  omop: "The note ids are placeholders. The second file gives each one's report, so that you can replace them.",
};
let address;

const chosenForm = () => byId("export").elements.form.value;

function showOptions() {
  byId("per-field").hidden = ["statement", "omop"].includes(chosenForm());
  const byPatient = !byId("per-field").hidden && byId("per").value === "patient";
  byId("evidence-field").hidden = chosenForm() === "statement" || byPatient;
}

function showEndings() {
  byId("ending").replaceChildren(...FORMS[chosenForm()][2].map((value) => element("option", { value }, ENDINGS[value])));
  showOptions();
}

function unverified([latest], findings) {
  if (!latest) return "The accuracy of these answers has not been verified yet.";
  const verified = latest.findings.map(({ name }) => name);
  const others = findings.filter(({ name }) => !verified.includes(name)).map(({ name }) => spaced(name));
  const parts = [];
  if (others.length) parts.push(`the answers on ${others.join(", ")}`);
  if (latest.outside) parts.push(`${counted(latest.outside, "report")}, such as those added since`);
  return parts.length ? `The latest verification does not cover ${parts.join(", or ")}.` : "";
}

export function showDownload({ files, no_download: refusal, verified, findings }) {
  address = files;
  write("download-state", refusal || unverified(verified, findings));
  byId("export").hidden = byId("exported").hidden = Boolean(refusal);
}

async function download(watch) {
  const form = chosenForm();
  const per = byId("per-field").hidden ? "report" : byId("per").value;
  const evidence = !byId("evidence-field").hidden && byId("evidence").checked;
  const { files, notes } = await job("export", { form, per, evidence, ending: byId("ending").value }, watch);
  const links = files.map((file) => element("a", { href: `${address}/${file}`, download: "" }, file.split("/")[1]));
  links[0].click();
  const second = links.length > 1 ? [" Download ", links[1], ` too. ${SECOND_FILE[form]}`] : [];
  return [element("p", { className: "note" }, "Your browser is saving ", links[0], ".", ...second), ...paragraphs(notes)];
}

for (const [value, [title, about]] of Object.entries(FORMS)) {
  const radio = element("input", { type: "radio", name: "form", value, checked: value === "table", onchange: showEndings });
  byId("forms").append(element("label", {}, radio, element("b", {}, title), element("small", {}, about)));
}
byId("per").onchange = showOptions;
showEndings();
onSubmit("export", () => shownIn("exported", byId("download"), "Preparing the file", download));
