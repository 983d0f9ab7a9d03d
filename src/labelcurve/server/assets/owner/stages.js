// The five stages of a study, and the time spent so far.
import { draw, element, write } from "../dom.js";
import { counted, duration } from "./work.js";

const STAGES = ["Describe", "Train", "Review", "Verify", "Download"];
const STAGE_OF = { train: 1, review: 2, verify: 3, test: 3, export: 4, nothing: 4 };

// While there is no step, it is the stage of the latest reading.
function currentStage({ step, work, blind, undecided, training, read }) {
  if (undecided.length) return 0;
  const batch = work.find((each) => each.work === (blind || step?.batch));
  const advised = training.state === "current" ? STAGE_OF[step?.kind] : undefined;
  const reached = Math.max(1, ...Object.keys(read).map((purpose) => (read[purpose] && STAGE_OF[purpose]) || 0));
  return STAGE_OF[batch?.purpose] ?? advised ?? reached;
}

function stageItem(name, at, current, count) {
  const isDone = at < current && count > 0;
  let detail = count ? counted(count, at ? "report" : "finding") : "";
  if (at < current && !count) detail = "skipped";
  const dot = element("span", { className: "dot", ariaHidden: "true" }, isDone ? "✓" : String(at + 1));
  const properties = { className: isDone ? "done" : "", ariaCurrent: at === current ? "step" : null };
  return element("li", properties, dot, element("b", {}, name), element("small", {}, detail));
}

export function showStages(study) {
  const { train = 0, review = 0, verify = 0, test = 0 } = study.read;
  const counts = [study.findings.length, train, review, verify + test, 0];
  const current = currentStage(study);
  draw("stages", [counts, current], () => STAGES.map((name, at) => stageItem(name, at, current, counts[at])));
  const seconds = study.readers.reduce((sum, reader) => sum + reader.seconds, 0);
  write("spent", seconds ? `${duration(seconds)} of reading so far` : "");
}
