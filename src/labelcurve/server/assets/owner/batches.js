// The owner's list of batches, and starting or closing one.
import { PURPOSES, openWork, titleOf } from "../batches.js";
import { button, byId, element, table, write } from "../dom.js";
import { act, ask, counted, job, number, onSubmit } from "./work.js";

const ABOUT = {
  review: "The reports whose answers are most likely wrong. Your answers replace the model's, and train it.",
  verify: "A random sample, read blind, that measures how accurate the table is.",
  test: "Random reports of new patients, read blind and never used for training.",
  "second-read": "Labelled reports, which another reader answers blind. It measures their agreement.",
  adjudication: "The reports on which readers disagree, for someone else to settle.",
  train: "Reports that the model picks to learn from, all at once.",
};

export async function startBatch(purpose, count) {
  const { work } = await job("start", { purpose, count });
  const isForOthers = ["second-read", "adjudication"].includes(purpose);
  if (!isForOthers && !byId("view-overview").hidden) openWork(work);
}

export async function closeBatch(batch) {
  const unread = counted(batch.size - batch.done, "unread report");
  const fate = batch.purpose === "test" ? "stay reserved for testing" : "can go to a later batch";
  let text = `Nobody is asked its ${unread}, which ${fate}. The answers so far are kept.`;
  if (batch.purpose === "verify" && batch.done) text += " The figures then rest on those, and their ranges are wider.";
  const [verb, yes] = batch.done ? ["Close", "Close the batch"] : ["Cancel", "Cancel the batch"];
  if (await ask(`${verb} ${titleOf(batch).toLowerCase()}?`, text, { yes })) await act("close", { batch: batch.work });
}

function batchCells(batch) {
  const isOpen = batch.number && !batch.closed && batch.done < batch.size;
  const actions = element("div", { className: "buttons" });
  if (batch.left || batch.own || !batch.number) {
    const verb = batch.left || !batch.number ? "Label" : "My answers";
    const properties = { id: `label-${batch.work}`, ariaLabel: `${verb}: ${titleOf(batch)}` };
    actions.append(button(verb, () => openWork(batch.work), properties));
  }
  if (isOpen) {
    const verb = batch.done ? "Close early" : "Cancel";
    const properties = { id: `close-${batch.work}`, className: "quiet", ariaLabel: `${verb}: ${titleOf(batch)}` };
    actions.append(button(verb, () => closeBatch(batch), properties));
  }
  const done = batch.number ? `${number(batch.done)} of ${number(batch.size)}` : number(batch.done);
  return [titleOf(batch), stateOf(batch, isOpen), done, actions];
}

function stateOf({ number, closed, done, left }, isOpen) {
  if (!number) return "Always open";
  if (closed) return done ? "Closed early" : "Cancelled";
  if (!isOpen) return "Complete";
  return left ? "Open" : "For another reader";
}

export function showBatches({ work, running, results, files }) {
  table("batches", ["Batch", "State", "Read", "Action"], work, batchCells, "There is no batch yet.");
  byId("start-batch").disabled = running.some(({ kind }) => kind === "open_batch");
  Object.assign(byId("results"), { hidden: !results, href: `${files}/results` });
}

const explain = () => write("purpose-about", ABOUT[byId("purpose").value]);
byId("purpose").append(...Object.keys(ABOUT).map((value) => element("option", { value }, PURPOSES[value])));
byId("purpose").onchange = explain;
explain();
onSubmit("start", () => {
  byId("other-batch").open = false;
  byId("views").scrollTop = 0;
  return startBatch(byId("purpose").value, byId("count").valueAsNumber);
});
