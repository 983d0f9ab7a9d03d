// Each finished verification, as a table whose last column plots the estimates and their ranges.
import { byId, draw, element, spaced } from "../dom.js";
import { counted } from "./work.js";

const MEASURES = {
  sensitivity: "True cases found",
  precision: "A yes is right",
  accuracy: "Exactly right",
  prevalence: "How common it is",
};
const HOW_TO_READ = [
  "The true figure very likely lies in its range. The readers are taken as right.",
  "“True cases found” is the sensitivity, and “A yes is right” the positive predictive value.",
];

function plot({ estimate, low, high }) {
  const [range, point] = ["range", "point"].map((className) => element("span", { className }));
  Object.assign(range.style, { left: `${100 * low}%`, right: `${100 * (1 - high)}%` });
  point.style.left = `${100 * estimate}%`;
  return element("div", { className: "track", ariaHidden: "true" }, range, point);
}

function findingRows({ name, read, figures }) {
  const rows = Object.keys(MEASURES).filter((measure) => figures[measure]).map((measure) => {
    return element(
      "tr",
      {},
      element("td", {}, MEASURES[measure]),
      element("td", { className: "figure" }, figures[measure].text),
      element("td", { className: "plot" }, plot(figures[measure])),
    );
  });
  if (!rows.length) rows.push(element("tr", {}, element("td", { colSpan: 3 }, "Too few were read to tell.")));
  const count = element("small", {}, `${counted(read, "report")} read`);
  rows[0].prepend(element("th", { scope: "rowgroup", rowSpan: rows.length }, spaced(name), count));
  return element("tbody", {}, ...rows);
}

function sampleParts({ number, subject, notes, findings }) {
  const axis = element("div", { className: "axis" }, ...["0%", "50%", "100%"].map((tick) => element("span", {}, tick)));
  const titles = ["Finding", "Measure", "Estimate (95% range)"].map((title) => element("th", {}, title));
  const head = element("thead", {}, element("tr", {}, ...titles, element("th", { className: "plot" }, axis)));
  return [
    element("p", {}, `From the blind sample of batch ${number}, for ${subject}.`),
    element("table", { className: "figures" }, head, ...findings.map(findingRows)),
    ...notes.map((note) => element("p", {}, note)),
    element("p", { className: "soft" }, HOW_TO_READ.join(" ")),
  ];
}

function caveat({ training: { state }, step, problem }) {
  // The figures come with the step, which follows a training by some seconds.
  if (state === "current" && step && step.kind !== "run" && !problem) return "";
  if (state === "verifying") return "A further sample is being read. These figures are from before it began.";
  return "These figures are from before the latest answers and changes. They are renewed with the model.";
}

export function showAccuracy(study) {
  const [latest, ...earlier] = study.verified;
  byId("verified").hidden = !latest;
  draw("accuracy", [study.verified, caveat(study)], () => [
    element("p", { className: "note" }, caveat(study)),
    ...(latest ? sampleParts(latest) : []),
    ...earlier.map((sample) =>
      element("details", {}, element("summary", {}, `The earlier sample, of batch ${sample.number}`), ...sampleParts(sample)),
    ),
  ]);
}
