// The list of findings, and the form that adds or edits one.
import { call } from "../api.js";
import { button, byId, draw, element, spaced, table, write } from "../dom.js";
import { act, ask, counted, goTo, job, number, onSubmit, shownIn } from "./work.js";

const NEW = { description: "", choices: [], ordered: false, type: null, unit: "", range: null, when: "" };
let findings = [];
let edited = null; // the finding in the form; null for a new one
let isVerifying = false;

function answerInWords({ choices, type, unit, when }) {
  let answer = choices.length ? choices.join(", ") : "yes or no";
  if (type) answer = unit ? `a number in ${unit}` : "a number";
  return when ? `${answer}; only where ${spaced(when)} is yes` : answer;
}

export const inWords = (settings) => `${settings.description || "no description"} (${answerInWords(settings)})`;

function findingCells(finding) {
  const { name, settings } = finding;
  const edit = button("Edit", () => openEditor(finding), { id: `edit-${name}`, ariaLabel: `Edit ${spaced(name)}` });
  return [element("b", {}, spaced(name)), settings.description, answerInWords(settings), edit];
}

export function showFindings(study) {
  findings = study.findings;
  isVerifying = study.work.some(({ purpose, left }) => purpose === "verify" && left);
  table("finding-list", ["Finding", "Description", "Answer", "Action"], findings, findingCells, "None is described yet.");
  draw("asked", findings, () =>
    findings.flatMap(({ name, settings }) => [
      element("dt", {}, spaced(name)),
      element("dd", {}, `${settings.description} `, element("span", { className: "soft" }, `(${answerInWords(settings)})`)),
    ]),
  );
}

function openEditor(finding) {
  edited = finding;
  const { description, choices, ordered, unit, range, when } = finding?.settings ?? NEW;
  const parents = findings.filter(({ name, kind }) => kind === "yes/no" && name !== finding?.name);
  byId("when").replaceChildren(
    element("option", { value: "" }, "of every report"),
    ...parents.map(({ name }) => element("option", { value: name }, `only where ${spaced(name)} is yes`)),
  );
  const [lowest, highest] = range ?? ["", ""];
  const values = { description, unit, when, lowest, highest, kind: finding?.kind ?? "yes/no", choices: choices.join("\n") };
  for (const [id, value] of Object.entries(values)) byId(id).value = value;
  Object.assign(byId("finding-name"), { value: spaced(finding?.name ?? ""), disabled: Boolean(finding) });
  byId("ordered").checked = ordered;
  byId("remove-finding").hidden = !finding;
  write("editor-title", finding ? `Edit ${spaced(finding.name)}` : "Add a finding");
  write("editor-problem", "");
  byId("preview").replaceChildren(element("p", { className: "soft" }, "Try the description on a sample of the archive before you save it."));
  showKind();
  byId("editor").showModal();
}

function showKind() {
  byId("of-choice").hidden = byId("kind").value !== "choice";
  byId("of-number").hidden = byId("kind").value !== "number";
}

function typed() {
  const value = (id) => byId(id).value.trim();
  const settings = { ...NEW, description: value("description"), when: value("when") };
  // A folded description ends in a line break, which is no reason to rewrite it.
  if (settings.description === edited?.settings.description.trim()) settings.description = edited.settings.description;
  if (value("kind") === "choice") {
    settings.choices = value("choices").split("\n").map((choice) => choice.trim()).filter(Boolean);
    settings.ordered = byId("ordered").checked;
    if (settings.choices.length < 2) throw new Error("List at least two choices, one on each line.");
  }
  if (value("kind") === "number") {
    const range = [value("lowest"), value("highest")].filter(Boolean).map(Number);
    if (range.length === 1) throw new Error("Give both the lowest and the highest number, or neither.");
    Object.assign(settings, { type: "number", unit: value("unit"), range: range.length ? range : null });
  }
  return { name: edited?.name ?? value("finding-name"), settings, before: edited?.settings ?? null };
}

async function stillHold(answered) {
  const who = answered ? `Readers answered ${counted(answered, "report")}` : "Reports were labelled";
  const verification = isVerifying ? " The open verification then says nothing of this finding." : "";
  const text = `${who} under the earlier wording.\n\nIf it is the same question in other words, those answers go on counting. If it is a new question, they are set aside and it is labelled anew.${verification} Neither deletes an answer.`;
  return ask("Do the earlier answers still hold?", text, { keep: "Yes, keep them", relabel: "No, it is a new question" });
}

async function save() {
  const body = typed();
  const { saved, answered } = await call("save_finding", body);
  if (!saved) {
    const choice = await stillHold(answered);
    if (!choice) return;
    await call("save_finding", { ...body, keep_answers: choice === "keep" });
  }
  dispatchEvent(new Event("changed"));
  byId("editor").close();
}

async function remove() {
  const text = "It is no longer asked, and leaves the table. Its answers are kept, and count again if you add it back.";
  if (!(await ask(`Remove ${spaced(edited.name)}?`, text, { yes: "Remove" }))) return;
  await act("remove_finding", { name: edited.name });
  byId("editor").close();
}

async function preview(watch) {
  const { read, found, surest } = await job("preview", typed(), watch);
  const outcome = `It finds ${number(found)} in a sample of ${counted(read, "report")}.`;
  const advice = found ? "These are the surest. Labelling will improve on them." : "Try the words that your reports use.";
  const match = ({ id, value, words }) =>
    element("div", { className: "listed" }, element("p", {}, words, element("small", {}, `Report ${id}: ${value}`)));
  return [element("p", {}, element("b", {}, outcome), ` ${advice}`), ...surest.map(match)];
}

const explained = (work) => () => work().catch((error) => write("editor-problem", error.message));
onSubmit("finding", explained(save));
byId("remove-finding").onclick = explained(remove);
byId("try").onclick = () => shownIn("preview", byId("try"), "Reading a sample of the archive", preview);
byId("kind").onchange = showKind;
byId("editor-cancel").onclick = () => byId("editor").close();
byId("add-finding").onclick = () => openEditor(null);
byId("to-findings").onclick = () => goTo("findings");
