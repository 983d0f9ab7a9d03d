// Whether the day or the month comes first in the reports' dates.
import { button, byId, draw, element } from "../dom.js";
import { act } from "./work.js";

const ORDERS = { "day-first": ["day", "3 April"], "month-first": ["month", "4 March"] };

const state = (order) => () => act("date_order", { order });

function question(doubt) {
  const answers = Object.entries(ORDERS).map(([order, [part, example]]) => button(`The ${part}: 03/04 is ${example}`, state(order)));
  return [
    element("h2", {}, "Which comes first in the reports' dates?"),
    element("p", {}, `${doubt} The table by patient needs to know.`),
    element("div", { className: "buttons" }, ...answers),
  ];
}

function stated(order) {
  const other = Object.keys(ORDERS).find((each) => each !== order);
  const change = button(`Put the ${ORDERS[other][0]} first`, state(other), { className: "quiet" });
  return [element("p", {}, `Unless its file shows otherwise, a date such as 03/04 is read as ${ORDERS[order][1]}. `, change)];
}

// The question is on the overview too, since training may need its answer.
export function showDates({ dates }) {
  const { order, doubt } = dates ?? {};
  byId("dates-asked").hidden = !doubt;
  byId("dates").hidden = !doubt && !order;
  draw("dates-asked", doubt, () => (doubt ? question(doubt) : []));
  draw("dates", [doubt, order], () => (doubt ? question(doubt) : order ? stated(order) : []));
}
