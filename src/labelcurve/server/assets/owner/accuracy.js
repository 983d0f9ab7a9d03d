// Each finished verification, as a table whose last column plots the estimates and their ranges.
import { byId, draw, element, spaced } from "../dom.js";
import { counted } from "./work.js";

const MEASURES = {
  sensitivity: ["True cases found", "sensitivity"],
  precision: ["A yes is right", "positive predictive value"],
  accuracy: ["Exactly right", "accuracy"],
  prevalence: ["How common it is", "prevalence"],
};

function plot({ estimate, low, high }) {
  const [range, point] = ["range", "point"].map((className) => element("span", { className }));
  Object.assign(range.style, { left: `${100 * low}%`, right: `${100 * (1 - high)}%` });
  point.style.left = `${100 * estimate}%`;
  return element("div", { className: "track", ariaHidden: "true" }, range, point);
}

function findingRows({ name, read, figures }) {
  const rows = Object.keys(MEASURES).filter((measure) => figures[measure]).map((measure) => {
    const [plain, term] = MEASURES[measure];
    return element(
      "tr",
      {},
      element("td", {}, `${plain} `, element("span", { className: "soft" }, `(${term})`)),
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
    element("p", {}, `These figures describe ${subject}. They come from the blind sample of batch ${number}.`),
    element("table", { className: "figures" }, head, ...findings.map(findingRows)),
    element("p", { className: "soft" }, ["The true figure very likely lies in its range. The readers are taken as right.", ...notes].join(" ")),
  ];
}

function caveat(state) {
  if (state === "current") return "";
  if (state === "verifying") return "A further sample is being read. These figures are from before it began.";
  return "These figures are from before the latest answers and changes. They are renewed with the model.";
}

export function showAccuracy({ verified, training }) {
  const [latest, ...earlier] = verified;
  byId("verified").hidden = !latest;
  draw("accuracy", [verified, caveat(training.state)], () => [
    element("p", { className: "note" }, caveat(training.state)),
    ...(latest ? sampleParts(latest) : []),
    ...earlier.map((sample) =>
      element("details", {}, element("summary", {}, `The earlier sample, of batch ${sample.number}`), ...sampleParts(sample)),
    ),
  ]);
}
