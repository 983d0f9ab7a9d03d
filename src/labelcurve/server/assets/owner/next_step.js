// The one thing to do now: the study's next step, unless something has to happen before it.
import { openWork, titleOf } from "../batches.js";
import { button, draw, spaced, write } from "../dom.js";
import { closeBatch, startBatch } from "./batches.js";
import { inWords } from "./findings.js";
import { act, activityBar, counted, duration, goTo } from "./work.js";

const STARTS = {
  review: "Start the review",
  verify: "Start the verification",
  test: "Start the test batch",
  "second-read": "Start the second read",
};
const label = (name) => [name, () => openWork("training")];

function undecided({ undecided: [{ name, before }], findings }) {
  const now = findings.find((finding) => finding.name === name).settings;
  const decide = (keep) => () => act("redefine", { name, keep_answers: keep });
  return {
    eyebrow: "A question for you",
    title: `Do the earlier answers on ${spaced(name)} still hold?`,
    explanation: `${before ? `Before: ${inWords(before)}\n` : ""}Now: ${inWords(now)}\nNeither choice deletes an answer.`,
    actions: [["Yes, it is the same question", decide(true)], ["No, it is a new question", decide(false)]],
  };
}

function finishing(batch, isBlind) {
  const forYou = batch.left > 0;
  const unread = batch.size - batch.done;
  const skipped = batch.skipped ? ` You skipped ${batch.skipped}.` : "";
  const blind = isBlind ? " Until it ends, figures, flags and the archive are hidden from you, as they would give answers away." : "";
  return {
    title: `Finish ${titleOf(batch).toLowerCase()}: ${counted(unread, "report")} to go.`,
    explanation: forYou ? `${batch.done} of ${batch.size} are done.${skipped}${blind}` : "The rest is for another reader.",
    actions: [
      forYou ? [batch.own ? "Go on reading" : "Start reading", () => openWork(batch.work)] : ["Add a reader", () => goTo("readers")],
      [batch.done ? "Close it early" : "Cancel it", () => closeBatch(batch)],
    ],
  };
}

function training({ training: { state, activity, problem }, read, work }) {
  const isFirst = !Object.values(read).some(Boolean);
  const hasQueue = work.some((batch) => !batch.number);
  if (state === "failed") {
    return { eyebrow: "A problem", title: "The model could not be trained.", explanation: problem, actions: [["Try again", () => act("run")]] };
  }
  if (state === "labelling") {
    return {
      eyebrow: "Readers are at work",
      title: "The model is trained again when they pause.",
      explanation: "The next step is then worked out from all the answers.",
      actions: [...(hasQueue ? [label("Label with them")] : []), ["Train now", () => act("run")]],
    };
  }
  return {
    eyebrow: "Working",
    title: isFirst ? "Getting the study ready." : "Bringing the model up to date.",
    explanation: isFirst
      ? "A first model is made from the descriptions of your findings, and gives every report an answer. You then improve it by labelling a few reports. You need not wait for it."
      : "It learns from the latest answers and changes, and scores the archive again. The next step then appears here.",
    busy: activity ?? {},
    actions: isFirst && hasQueue ? [label("Start labelling")] : [],
  };
}

function advised({ kind, title, explanation, reports, seconds }) {
  const actions = {
    run: [["Train now", () => act("run")]],
    train: [label("Start labelling")],
    export: [["Choose a download", () => goTo("download")], ["Browse the answers", () => goTo("archive")]],
    nothing: [["Choose a download", () => goTo("download")]],
  };
  const eyebrow = seconds ? `Next step · about ${duration(seconds)}` : undefined;
  return { eyebrow, title, explanation, actions: actions[kind] ?? [[STARTS[kind], () => startBatch(kind, reports)]] };
}

function card(study) {
  const { step, work, blind, running, problem, training: { state } } = study;
  if (study.undecided.length) return undecided(study);
  const verifying = state === "verifying" && work.findLast((batch) => batch.purpose === "verify" && batch.left);
  const unfinished = work.find((batch) => batch.work === (blind || step?.batch)) || verifying;
  if (unfinished) return finishing(unfinished, Boolean(blind));
  const opening = running.find(({ kind }) => kind === "open_batch");
  if (opening) return { eyebrow: "Working", title: "Choosing the reports.", busy: opening.activity ?? {} };
  if (state !== "current") return training(study);
  if (problem) return { eyebrow: "A problem", title: "The study could not be read.", explanation: problem };
  if (!step || step.kind === "finish") return { eyebrow: "Working", title: "Working out the next step.", busy: {} };
  return advised(step);
}

export function showStep(study) {
  const { eyebrow = "Next step", title, explanation = "", busy, actions = [] } = card(study);
  write("step-eyebrow", eyebrow);
  write("step-title", title);
  write("step-explanation", explanation);
  draw("step-activity", busy ?? null, () => (busy ? [activityBar(busy, "Loading")] : []));
  draw("step-actions", [title, actions.map(([name]) => name)], () =>
    actions.map(([name, onclick], at) => button(name, onclick, { id: `step-${at}`, className: at ? "" : "main" })),
  );
}
