// A reader's list of batches, and the way from it to labelling.
import { element, table } from "./dom.js";
import { offerToStaySignedIn } from "./link.js";

export const PURPOSES = {
  test: "Test",
  verify: "Verification",
  "second-read": "Second read",
  adjudication: "Adjudication",
  review: "Review",
  train: "Training",
};

export const titleOf = ({ purpose, number }) => PURPOSES[purpose] + (number ? `, batch ${number}` : "");

// Opens the labelling page on a batch's name, or on "training" for the queue.
export function openWork(work) {
  sessionStorage.setItem("work", work);
  location.assign("/");
}

function batchCells(batch) {
  const open = batch.left || !batch.number;
  const verb = open ? "Label" : "My answers";
  const button = element("button", { id: `label-${batch.work}`, onclick: () => openWork(batch.work) }, verb);
  button.ariaLabel = `${verb}: ${titleOf(batch)}`;
  let closed = batch.done < batch.size ? "For another reader" : "Complete";
  if (batch.closed) closed = "Closed";
  const byAll = batch.number ? `${batch.done} of ${batch.size}` : batch.done;
  return [titleOf(batch), batch.own, byAll, open || batch.own ? button : closed];
}

export function showBatches(work) {
  table("batches", ["Batch", "By you", "By all readers", "Action"], work, batchCells, "There is no batch yet.");
  offerToStaySignedIn();
}
