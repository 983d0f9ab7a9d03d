// What a sum of money would buy.

const { advice } = data;
const FIELDS = {
  money: { name: "The budget", example: "5,000", least: 0, most: 1e12 },
  rate: { name: "The hourly rate", example: "100", least: 0.001, most: 1e9 },
  minutes: { name: "Minutes a report", example: "2.5", least: 0.001, most: 1e4 },
};
const field = (id) => byId(`budget-${id}`);

// A comma may only group thousands, so "2,5" is refused and not read as 25.
function readNumber(text) {
  const bare = text.replace(advice.price.currency, "").trim();
  const wellFormed = /^-?([1-9]\d{0,2}([, ]\d{3})+|\d+|(?=\.\d))(\.\d*)?$/.test(bare);
  return wellFormed ? Number(bare.replace(/[, ]/g, "")) : NaN;
}

function faultIn(value, { name, example, least, most }) {
  if (Number.isNaN(value)) return `${name} must be a number, such as ${example}.`;
  if (value < least) return `${name} must be ${least ? `at least ${least}` : "0 or more"}.`;
  return value > most ? `${name} must be at most ${whole(most)}.` : "";
}

// The entries by name, or null once it has said what is wrong with them.
function readEntries() {
  const [entries, faults] = [{}, []];
  for (const [id, rules] of Object.entries(FIELDS)) {
    entries[id] = readNumber(field(id).value);
    faults.push(faultIn(entries[id], rules));
    field(id).setAttribute("aria-invalid", Boolean(faults.at(-1)));
  }
  const message = faults.filter(Boolean).join(" ");
  if (field("error").textContent !== message) field("error").textContent = message;
  return message ? null : entries;
}

// Money is rounded up and reports down, as in the advice.
const priceOf = ({ rate, minutes }) => (rate * minutes) / 60;
const costOf = (reports, entries) => Math.max(0, Math.ceil(reports * priceOf(entries) - 1e-9));
const amount = (money) => advice.price.before + whole(money) + advice.price.after;

// Where a report costs under 1, several counts share a cost. The one that was named then holds.
function reportsFor(entries, named) {
  const exact = named.find((reports) => costOf(reports, entries) === entries.money);
  return exact ?? Math.floor(entries.money / priceOf(entries) + 1e-9);
}

// What the advice's table gives for one finding after `more` reports.
function outcome(curve, more) {
  const counts = advice.more_reports;
  const above = counts.findIndex((count) => count >= more);
  const below = Math.max(above - 1, 0);
  const share = above && (more - counts[below]) / (counts[above] - counts[below]);
  const at = (values) =>
    values.length ? values[below] + share * (values[above] - values[below]) : null;
  return {
    finding: labelTitle(curve.label),
    score_today: curve.measured.at(-1)?.score ?? null,
    gain: at(curve.gain),
    low: at(curve.low),
    high: at(curve.high),
    missed_today: curve.missed[0] ?? null,
    missed_after: at(curve.missed),
    wrongly_flagged_today: curve.wrongly_flagged[0] ?? null,
    wrongly_flagged_after: at(curve.wrongly_flagged),
    reason: curve.reason,
  };
}

function change(from, to) {
  const [before, after] = [from.toFixed(1), to.toFixed(1)];
  return before === after ? `stay at ${before}` : `fall from ${before} to ${after}`;
}

function outcomeInWords(row) {
  const name = html("b", {}, `${row.finding[0].toUpperCase()}${row.finding.slice(1)}: `);
  if (row.gain === null) return html("p", {}, name, `cannot tell what that buys. ${row.reason}`);
  const gain = withInterval(row.gain, row.low, row.high, signed);
  const verb = row.low < -0.0005 ? "may" : "should"; // as in the advice
  const errors =
    row.missed_today === null
      ? ""
      : ` In each 1,000 reports, missed cases ${verb} ${change(row.missed_today, row.missed_after)}, ` +
        `and wrong flags ${change(row.wrongly_flagged_today, row.wrongly_flagged_after)}.`;
  return html(
    "p",
    {},
    name,
    `the score of ${score(row.score_today)} ${verb} change by ${gain}.${errors}`,
  );
}

let slid = null; // the slider's count, while it is the last thing that was set

function drawBudget() {
  const entries = readEntries();
  show("budget-answer");
  show("budget-chart");
  if (!entries) return;
  const more = reportsFor(entries, [slid ?? 0, ...advice.options.map((option) => option.reports)]);
  field("reports").value = more;
  const hours = (more * entries.minutes) / 60;
  const say = (...lines) => field("answer").append(...lines);
  const most = advice.more_reports.at(-1);
  if (!more)
    return say(
      html("p", {}, `That buys no report, and no gain. One costs ${amount(costOf(1, entries))}.`),
    );
  const bought = `${whole(more)} more ${more === 1 ? "report" : "reports"}`;
  const time = hours < 10 ? hours.toFixed(1) : whole(hours);
  say(
    html(
      "p",
      {},
      "Spent on training, that labels ",
      html("b", {}, bought),
      ` in ${time} hours, for ${amount(costOf(more, entries))}.`,
    ),
  );
  if (!advice.gains.length)
    return say(
      html(
        "p",
        {},
        "What they would gain cannot be forecast until the model is tested or verified.",
      ),
    );
  if (more > most)
    return say(html("p", {}, `No forecast reaches past ${whole(most)} more reports.`));

  const rows = advice.gains.map((curve) => outcome(curve, more));
  const featured = (at) => ["micro", advice.finding].includes(advice.gains[at].label);
  say(...rows.filter((_, at) => featured(at)).map(outcomeInWords));
  drawGains(rows, featured, bought);
}

function drawGains(rows, featured, bought) {
  const known = rows.filter((row) => row.gain !== null);
  if (!known.length) return;
  const axis = linearAxis(
    Math.min(0, ...known.map((row) => row.low)),
    Math.max(0, ...known.map((row) => row.high)),
  );
  const ranges = rows.map((row, at) => ({
    title: row.finding,
    bold: featured(at),
    value: row.gain,
    low: row.low,
    high: row.high,
    text: row.gain === null ? "cannot tell" : withInterval(row.gain, row.low, row.high, signed),
    remark:
      row.missed_today === null
        ? ""
        : `missed: ${row.missed_today.toFixed(1)} → ${row.missed_after.toFixed(1)}`,
  }));
  showFigure("budget-chart", {
    title: `Expected gain in score from ${bought}: the ${advice.model} model`,
    remark:
      "The score (AUC-PR) runs from 0 to 1, and 1 is best. Bars are 90% intervals; one reaches below " +
      "zero where chance may outweigh the gain. Missed cases are counted in each 1,000 reports.",
    draw: (width) => rangeChart(ranges, axis, width),
    rows: columnsOf(rows, ...Object.keys(rows[0])),
  });
}

function connectBudget() {
  const { hourly_rate: rate, minutes_per_report: minutes } = advice.price;
  const [training] = where(advice.options, { kind: "train" });
  const usual =
    training?.money || costOf(Math.min(100, advice.more_reports.at(-1) || 100), { rate, minutes });
  for (const [id, value] of Object.entries({ money: advice.budget ?? usual, rate, minutes })) {
    field(id).value = value.toLocaleString("en-US", { maximumFractionDigits: 15 });
    field(id).addEventListener("input", () => {
      slid = null;
      drawBudget();
    });
  }
  field("reports").addEventListener("input", () => {
    slid = field("reports").valueAsNumber;
    const [rate, minutes] = ["rate", "minutes"].map((id) => readNumber(field(id).value));
    if (rate > 0 && minutes > 0) field("money").value = whole(costOf(slid, { rate, minutes }));
    drawBudget();
  });
}
