// A chart with a dot and an interval in each row. On a phone they go under the row's name and
// numbers. A row is {title, text, remark, value, low, high, hollow, bold}.

function rangeChart(rows, axis, width) {
  const narrow = width < NARROW;
  const texts = rows.flatMap((row) => [row.text, row.remark ?? ""]);
  const numbers = Math.min(Math.max(...texts.map((text) => textWidth(text, "bold"))), width * 0.62);
  const names = narrow ? width - numbers - 10 : width * 0.27;
  const [left, right] = narrow ? [22, width - 22] : [names + 24, width - numbers - 28];
  const x = (value) => left + axis.share(value) * (right - left);

  const parts = rows.map((row) => {
    const weight = { "font-weight": row.bold ? "bold" : "normal" };
    const end = { "text-anchor": "end" };
    const name = paragraph(row.title, names, weight);
    const said = [paragraph(row.text, numbers + 1, { ...end, ...weight })];
    if (row.remark) said.push(paragraph(row.remark, numbers + 1, { ...end, fill: MUTED }));
    const result = stack(said, 0);
    const textHeight = Math.max(name.height, result.height);
    const height = textHeight + (narrow ? 28 : 10);
    const [top, y] = narrow ? [height - 22, height - 13] : [0, height / 2];
    const grid = axis.ticks.map((tick) => {
      const ends = { x1: x(tick), x2: x(tick), y1: top, y2: narrow ? height - 4 : height };
      return svg("line", { ...ends, stroke: tick === 0 ? GREY : GRID });
    });
    const nodes = [
      moved(0, 5, name.nodes),
      moved(width, 5, result.nodes),
      ...grid,
      ...rangeMarks(row, x, y),
      svg("line", { x1: 0, x2: width, y1: height, y2: height, stroke: GRID }),
    ];
    return { nodes: [svg("g", { role: "listitem" }, ...nodes)], height };
  });
  const body = stack(parts, 0);
  const ticks = axis.ticks.map((tick) =>
    svg("text", { x: x(tick), y: 13, "text-anchor": "middle", fill: MUTED }, axis.text(tick)),
  );
  return stack([
    { nodes: [svg("g", { role: "list" }, ...body.nodes)], height: body.height },
    { nodes: [svg("g", { "aria-hidden": true }, ...ticks)], height: LINE },
  ]);
}

function rangeMarks({ value, low, high, hollow }, x, y) {
  const colour = hollow ? GREY : ACCENT;
  const marks = [];
  if (low != null && high != null) {
    const ends = { x1: x(low), x2: x(high), y1: y, y2: y };
    marks.push(svg("line", { ...ends, stroke: colour, "stroke-width": 5, opacity: 0.4 }));
  }
  if (value != null) {
    const style = { fill: hollow ? "white" : colour, stroke: colour };
    marks.push(svg("circle", { cx: x(value), cy: y, r: 4, ...style }));
  }
  return marks;
}
