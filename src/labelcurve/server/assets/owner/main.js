// The owner's page. It asks the server where the study stands, and each view draws its part.
import { call } from "../api.js";
import { byId, write } from "../dom.js";
import { offerToStaySignedIn } from "../link.js";
import { showAccuracy } from "./accuracy.js";
import { openArchive, showArchive } from "./archive.js";
import { showBatches } from "./batches.js";
import { showDates } from "./dates.js";
import { showDownload } from "./download.js";
import { showFindings } from "./findings.js";
import { showFlags } from "./flags.js";
import { showStep } from "./next_step.js";
import { showReaders } from "./readers.js";
import { showStages } from "./stages.js";
import { showUpdates } from "./upload.js";
import { counted } from "./work.js";

const [LOOK, SOON] = [1000, 300]; // milliseconds between looks at the server
const VIEWS = ["overview", "findings", "archive", "download", "upload", "readers"];
const PARTS = [
  ...[showStages, showStep, showFlags, showAccuracy, showBatches],
  ...[showFindings, showArchive, showDownload, showDates, showUpdates, showReaders],
];
let timer;
let asked = 0;

function openView(chosen) {
  for (const view of VIEWS) {
    byId(`view-${view}`).hidden = view !== chosen;
    byId(`tab-${view}`).ariaCurrent = String(view === chosen);
  }
  byId("views").scrollTop = 0;
  if (chosen === "archive") openArchive();
}

async function refresh() {
  const mine = ++asked;
  let wait = LOOK;
  clearTimeout(timer);
  try {
    const study = await call("overview");
    if (mine !== asked) return; // a later reply is on its way
    write("study", study.study);
    write("size", study.reports ? counted(study.reports, "report") : "");
    write("reader", study.reader);
    for (const show of PARTS) show(study);
    if (!study.step && !study.blind && !study.problem) wait = SOON;
  } finally {
    if (mine === asked) timer = setTimeout(refresh, wait);
  }
}

for (const view of VIEWS) {
  byId(`tab-${view}`).onclick = () => {
    write("alert", "");
    openView(view);
  };
}
addEventListener("changed", refresh);
addEventListener("pageshow", (event) => event.persisted && location.reload());
sessionStorage.removeItem("work");
offerToStaySignedIn();
openView("overview");
refresh();
