// A verification's estimates by group, such as by year or site.

function drawGroups({ title, rows: estimates }, index) {
  if (!byId(`group-chart-${index}`)) return;
  const [label, measure] = ["label", "measure"].map((name) => byId(`group-${name}-${index}`).value);
  const own = where(estimates, { label, measure });
  const rows = own.map(({ group, estimate, low, high, clearly_worse }) => ({
    title: group === data.whole ? "Whole archive" : group,
    bold: group === data.whole,
    text: withInterval(estimate, low, high),
    remark: clearly_worse ? "worse, beyond noise" : "",
    value: estimate,
    low,
    high,
  }));
  const ends = own
    .flatMap((row) => [row.estimate, row.low, row.high])
    .filter((end) => end !== null);
  const axis = ends.length ? linearAxis(Math.min(...ends), Math.max(...ends)) : linearAxis(0, 1);
  showFigure(`group-chart-${index}`, {
    title: `${labelTitle(label)}: ${measure} by group`,
    remark: `${title}. Bars are 95% intervals.`,
    draw: (width) => rangeChart(rows, axis, width),
    rows: columnsOf(own, "group", "estimate", "low", "high", "clearly_worse"),
  });
}
