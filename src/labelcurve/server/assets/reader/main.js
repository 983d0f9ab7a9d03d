// A reader's list of batches, or the batch that they chose. The owner has a list on the overview.
import { call, pause } from "../api.js";
import { showBatches, titleOf } from "../batches.js";
import { byId, write } from "../dom.js";
import { start } from "./labelling.js";

async function listBatches(work) {
  byId("home").hidden = false;
  byId("first-keys").append(byId("key-list"));
  showBatches(work);
  byId("batches").querySelector("[aria-label^='Label']")?.focus();
  for (;;) {
    await pause(1500);
    showBatches((await call("home")).work);
  }
}

function label(batch, isOwner) {
  byId("labelling").hidden = byId("overview").hidden = false;
  write("after-training", isOwner ? "" : "Tell the study's owner.");
  byId("to-next-step").hidden = !isOwner;
  for (const id of ["to-next-step", "onwards"]) byId(id).onclick = () => byId("overview").click();
  return start(batch.work);
}

async function open() {
  const { reader, owner, work } = await call("home");
  const chosen = work.find((batch) => batch.work === sessionStorage.getItem("work"));
  if (owner && !chosen) return location.replace("overview.html");
  write("reader", reader);
  write("title", chosen ? titleOf(chosen) : "Overview");
  return chosen ? label(chosen, owner) : listBatches(work);
}

addEventListener("pageshow", (event) => event.persisted && location.reload()); // its report was given up
open();
