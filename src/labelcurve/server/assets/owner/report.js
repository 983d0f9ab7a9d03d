// One report, with its evidence and its answers, which the owner can change.
import { byId, element, spaced, write } from "../dom.js";
import { act, job, onSubmit } from "./work.js";

let report, findings;
let fields = new Map(); // by finding

const valueOf = (name) => fields.get(name).value.trim();
const isAsked = ({ parents }) => parents.every((name) => valueOf(name) === "yes");

function field({ name, kind, options, unit }) {
  const given = report.answers[name] ?? "";
  const offered = [...(given ? [] : [""]), ...options, "unsure"];
  const input =
    kind === "number"
      ? element("input", { autocomplete: "off", placeholder: "a number, or not stated" })
      : element("select", {}, ...offered.map((value) => element("option", { value }, value || "no answer")));
  fields.set(name, Object.assign(input, { value: given, name, onchange: showAsked }));
  let source = report.experts.includes(name) ? "An expert's answer." : "The model's answer.";
  if (report.evidence[name] && given !== "no") source += ` “${report.evidence[name]}”`;
  const title = element("b", {}, spaced(name) + (unit ? ` (${unit})` : ""));
  return element("label", {}, title, input, element("small", {}, given ? source : ""));
}

function showAsked() {
  for (const finding of findings) fields.get(finding.name).parentElement.hidden = !isAsked(finding);
}

// Resolves to whether anything was changed. A flagged report comes with its `note`.
export function openReport(opened, asked, note = null) {
  [report, findings, fields] = [opened, asked, new Map()];
  write("opened-title", `Report ${report.id}`);
  write("opened-note", note ?? "");
  write("opened-problem", "");
  write("save-answers", note === null ? "Save the correction" : "Save and close the flag");
  byId("close-flag").hidden = note === null;
  byId("opened-text").replaceChildren(...report.parts.map((part, at) => (at % 2 ? element("mark", {}, part) : part)));
  byId("answers").replaceChildren(...findings.map(field));
  showAsked();
  byId("opened").returnValue = "";
  byId("opened").showModal();
  byId("opened-text").querySelector("mark")?.scrollIntoView({ block: "nearest" });
  return new Promise((resolve) => {
    byId("opened").onclose = () => resolve(Boolean(byId("opened").returnValue));
  });
}

// Only what was changed becomes the owner's answer. They may not have checked the rest.
async function save() {
  const changed = findings.filter((each) => isAsked(each) && valueOf(each.name) && valueOf(each.name) !== report.answers[each.name]);
  const answers = Object.fromEntries(changed.map(({ name }) => [name, valueOf(name)]));
  if (!changed.length) throw new Error("No answer is changed.");
  await job("correct", { batch: report.batch, key: report.key, answers });
  await finish();
}

async function finish() {
  if (report.batch) await act("close_flag", { batch: report.batch, key: report.key });
  byId("opened").close("changed");
}

async function explained(work) {
  byId("save-answers").disabled = true;
  write("opened-problem", "");
  await work().catch((error) => write("opened-problem", error.message));
  byId("save-answers").disabled = false;
}

onSubmit("answers", () => explained(save));
byId("close-flag").onclick = () => explained(finish);
byId("opened-cancel").onclick = () => byId("opened").close("");
