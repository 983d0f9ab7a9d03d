// Browsing and searching the archive by its answers.
import { button, byId, draw, element, spaced, write } from "../dom.js";
import { withUnit } from "../reader/marks.js";
import { openReport } from "./report.js";
import { activityBar, counted, job, number, onSubmit } from "./work.js";

const START = 220; // characters of a report without evidence
const OLD = "The model has not learnt the latest answers and changes yet. The list is renewed when it has.";
const WHY_OLD = { verifying: "The model stays as it is until the open verification ends." };
let findings = [];
let isOpen = false; // it needs a model, and an owner who is not reading blind
let isCurrent = true; // the model has seen the latest answers and findings
let page = { start: 0 };
let searches = 0;

const option = (value, name) => element("option", { value }, name);

function offerAnswers() {
  const finding = findings.find(({ name }) => name === byId("filter-finding").value);
  const any = finding?.kind === "yes/no" ? [] : [option("", finding ? "any that is stated" : "any")];
  byId("filter-answer").replaceChildren(...any, ...(finding?.options ?? []).map((value) => option(value, value)));
  byId("filter-answer").disabled = !finding;
}

export function showArchive({ findings: declared, blind, has_model: hasModel, training }) {
  findings = declared;
  draw("filter-finding", findings, () => {
    queueMicrotask(offerAnswers);
    return [option("", "any"), ...findings.map(({ name }) => option(name, spaced(name)))];
  });
  const [wasOpen, wasCurrent] = [isOpen, isCurrent];
  [isOpen, isCurrent] = [hasModel && !blind, training.state === "current"];
  write("archive-state", isOpen && !isCurrent ? (WHY_OLD[training.state] ?? OLD) : "");
  byId("filter").hidden = !isOpen;
  if (!isOpen) {
    clear();
    write("matches", blind ? "The archive is hidden until the batch that you are reading blind ends." : "The reports appear here once the first model has given them answers.");
  } else if (!byId("view-archive").hidden) {
    if (!wasOpen) queueMicrotask(openArchive);
    else if (isCurrent && !wasCurrent) queueMicrotask(() => renew(page.start));
  }
}

export const openArchive = () => isOpen && search(page.start);

function clear() {
  byId("listed").replaceChildren();
  byId("pages").hidden = true;
}

function listedReport(report, chosen) {
  const stated = findings.filter(({ name }) => name === chosen || !["no", "not stated", undefined].includes(report.answers[name]));
  const chips = stated.map((finding) => {
    const byExpert = report.experts.includes(finding.name);
    const text = `${spaced(finding.name)}: ${withUnit(finding, report.answers[finding.name])}${byExpert ? " · expert" : ""}`;
    return element("span", { className: byExpert ? "chip expert" : "chip" }, text);
  });
  const text = report.parts.join("").replace(/\s+/g, " ");
  const evidence = report.evidence[chosen] ?? Object.values(report.evidence)[0];
  const words = evidence ? element("mark", {}, evidence) : text.slice(0, START) + (text.length > START ? "…" : "");
  const open = async () => (await openReport(report, findings)) && search(page.start);
  const about = element("div", {}, element("b", {}, report.id), ...chips, element("p", {}, words));
  return element("div", { className: "listed" }, about, button("Open", open, { ariaLabel: `Open report ${report.id}` }));
}

function outcome({ start, reports, matches, hidden }) {
  const shown = matches ? `${number(start + 1)} to ${number(start + reports.length)} of ${counted(matches, "report")}.` : "No report matches.";
  return hidden ? `${shown} Left out until they are read blind: ${counted(hidden, "report")}.` : shown;
}

function search(start) {
  clear();
  byId("matches").replaceChildren(activityBar(null, "Searching the archive"));
  return renew(start);
}

// The list stays on screen meanwhile, so that its reader keeps their place.
async function renew(start) {
  const mine = ++searches;
  const [name, answer, phrase] = ["finding", "answer", "phrase"].map((id) => byId(`filter-${id}`).value);
  try {
    const found = await job("browse", { name, answer, phrase, start });
    if (mine !== searches) return;
    if (start && !found.reports.length) return search(0);
    page = found;
  } catch (error) {
    return mine === searches && write("matches", error.message);
  }
  write("matches", outcome(page));
  byId("listed").replaceChildren(...page.reports.map((report) => listedReport(report, name)));
  byId("pages").hidden = page.matches <= page.size;
  byId("earlier").disabled = !page.start;
  byId("later").disabled = page.start + page.size >= page.matches;
}

onSubmit("filter", () => search(0));
byId("filter-finding").onchange = () => {
  offerAnswers();
  search(0);
};
byId("filter-answer").onchange = () => search(0);
byId("earlier").onclick = () => search(page.start - page.size);
byId("later").onclick = () => search(page.start + page.size);
