// What the page says around a report: progress, what saving would record, and why there is no report.
import { byId, spaced, write } from "../dom.js";
import { inWords } from "./marks.js";

export function showProgress({ own, done, size, left, skipped, pace, scarce, settled, advised }) {
  const parts = [`You have labelled ${own}`];
  if (size !== null) parts.push(`${done} of ${size} done`);
  else if (done > own) parts.push(`all readers ${done}`);
  if (skipped) parts.push(`${skipped} skipped`);
  if (pace) parts.push(`${Math.ceil(pace)} s a report`);
  const isReached = Boolean(advised) && advised.done >= advised.size;
  if (advised && !isReached) parts.push(`${advised.done} of ${advised.size} in this step`);
  else if (size === null && !settled && !isReached) parts.push(whatTrainingAwaits(scarce));
  if (size !== null && pace && left > skipped) parts.push(`about ${Math.ceil(((left - skipped) * pace) / 60)} min left`);
  write("progress", parts.join(" · "));
  write("enough", isReached ? `The ${advised.size} reports of this step are labelled.` : "The latest answers have hardly changed the model.");
  byId("settled").hidden = !(settled || isReached);
}

function whatTrainingAwaits(scarce) {
  if (!scarce.length) return "no fixed end: this page says when to stop";
  const which = scarce.length > 2 ? `${scarce.length} findings` : scarce.map(spaced).join(" and ");
  return `the model needs more examples of ${which}`;
}

export function showSummary(marks) {
  const parts = [];
  if (marks?.values.size) parts.push(`To save: ${inWords(marks.findings, marks.answers)}.`);
  else if (marks) parts.push("Nothing is marked.");
  if (marks?.missing.length) parts.push(`Still to answer: ${marks.missing.map(({ name }) => spaced(name)).join(", ")}.`);
  write("summary", parts.join(" "));
}

export function showWhyEmpty({ waiting, problem, progress }) {
  write("why-empty", waiting ? "Preparing the next reports…" : problem || ending(progress));
  byId("onwards").hidden = waiting || Boolean(progress?.skipped);
  byId("unskip").hidden = waiting || !progress?.skipped;
}

function ending({ own, left, skipped, closed }) {
  if (closed) return `The study's owner has closed this batch. Your answers are saved.`;
  if (skipped) return `You have reached the end, and skipped ${skipped}. The batch is complete once those are answered.`;
  if (left) return `You have finished, with ${own} labelled. Other readers have the last ${left} on their screens.`;
  return `You have finished this batch, with ${own} labelled. Thank you. Everything is saved.`;
}
