// Precision against recall, and paired differences.

function drawPrecisionRecall({ test_set, model, label }) {
  const choice = { test_set, model, label: label === "macro" ? "micro" : label };
  const curves = data.sizes.flatMap((size) =>
    where(data.pr, { ...choice, size: size.name }).map(({ points }) => ({
      name: `${size.title} labelled`,
      style: { stroke: size.colour, "stroke-width": 2, "stroke-linejoin": "round" },
      points: points.map((point) => point.map((thousandths) => thousandths / 1000)),
    })),
  );
  if (!curves.length) return show("pr-chart", note(NO_SCORE));
  const names = [...new Set(data.rules.map((row) => row.model))];
  const labelers = where(data.rules, { test_set, label: choice.label }).filter(
    (row) => row.precision !== null && row.recall !== null,
  );
  const draw = (width) => {
    const side = Math.min(width, 500);
    const plot = new Plot(
      side,
      side - 16,
      linearAxis(0, 1),
      linearAxis(0, 1),
      "Recall",
      "Precision",
    );
    for (const { points, style } of curves) plot.line(points, style);
    const entries = curves.map(({ name, style }) => [name, stroke(style)]).reverse();
    for (const row of labelers) {
      const style = { class: "labeler", fill: "white", stroke: INK, transform: "scale(1.5)" };
      const point = () => shape(names.indexOf(row.model), style);
      const hint = `${row.model}: precision ${score(row.precision)}, recall ${score(row.recall)}`;
      plot.mark(row.recall, row.precision, point(), hint);
      entries.push([`${row.model} (labeler)`, point()]);
    }
    if (width < side + 200) return stack([plot, legend(entries, width)]);
    const key = stack(
      entries.map((entry) => legend([entry], width - side - 20)),
      0,
    );
    return {
      nodes: [...plot.nodes, moved(side + 20, 10, key.nodes)],
      height: Math.max(plot.height, key.height + 10),
    };
  };
  showFigure("pr-chart", {
    title: `Precision and recall. ${describe(choice)}`,
    remark: label === "macro" ? "A mean of scores has no curve, so this is the micro average." : "",
    draw,
    rows: [
      ["series", "recall", "precision"],
      ...curves.flatMap(({ name, points }) => points.map((point) => [name, ...point])),
      ...labelers.map((row) => [row.model, row.recall, row.precision]),
    ],
  });
}

// The first of two [model, size] minus the second, as a chart's row, or as none if not measured.
function difference(known, title, [model, size], [other_model, other_size]) {
  // The table holds each pair in one direction.
  const [ahead] = where(known, { model, size, other_model, other_size });
  const [behind] = where(known, {
    model: other_model,
    size: other_size,
    other_model: model,
    other_size: size,
  });
  if ((ahead ?? behind)?.difference == null) return [];
  const [value, low, high] = ahead
    ? [ahead.difference, ahead.low, ahead.high]
    : [behind.difference, behind.high, behind.low].map((each) => (each === null ? null : -each));
  const [text, remark] = [withInterval(value, low, high, finelySigned), noiseVerdict(low, high)];
  return [{ title, value, low, high, text, remark, hollow: !beyondNoise(low, high) }];
}

function drawDifferences({ test_set, model, label }) {
  const average = label === "macro" ? "macro" : "micro";
  const known = where(data.differences, { test_set, label: average });
  const chart = (id, title, rows) => {
    if (!rows.length) return show(id, note("There is nothing to compare."));
    const ends = rows.flatMap((row) => [row.value, row.low ?? 0, row.high ?? 0]);
    const axis = linearAxis(Math.min(0, ...ends), Math.max(0, ...ends));
    showFigure(id, {
      title: `${title}. ${describe({ test_set, model, label: average })}`,
      remark:
        `Differences in AUC-PR, with 95% intervals. Beyond noise: ${rows.filter((row) => !row.hollow).length} of ${rows.length}.` +
        (average === label ? "" : " Differences are measured for the averages only."),
      draw: (width) => rangeChart(rows, axis, width),
      rows: [
        ["comparison", "difference", "low", "high", "verdict"],
        ...rows.map((row) => [row.title, row.value, row.low, row.high, row.remark]),
      ],
    });
  };
  const growth = (from, to) =>
    difference(
      known,
      `${whole(from.n)} to ${whole(to.n)} reports`,
      [model, to.name],
      [model, from.name],
    );
  const smaller = data.sizes.slice(0, -1);
  const [size] = where(data.sizes, { name: byId("size").value });
  const others = data.models.map(({ name }) => name).filter((name) => name !== model);
  const rival = (other) =>
    difference(known, `${model} minus ${other}`, [model, size.name], [other, size.name]);
  chart(
    "step-chart",
    "Each step up in labelled reports",
    smaller.flatMap((from, at) => growth(from, data.sizes[at + 1])),
  );
  chart(
    "largest-chart",
    "From each sample to the largest",
    smaller.flatMap((from) => growth(from, data.sizes.at(-1))),
  );
  chart(
    "model-chart",
    `Against the other models at ${whole(size.n)} reports`,
    others.flatMap(rival),
  );
}
