// The learning curves, their forecast and the labelling rounds.

const REPORTS_AXIS = "Labelled reports (log scale)";
const SCORE_AXIS = "Score (AUC-PR)";
const scored = (rows, values) => where(rows, values).filter((row) => row.auc_pr !== null);

function drawCurves(choice) {
  const { test_set, label } = choice;
  const [forecast] = where(data.forecasts, choice);
  const statements = forecast?.statements ?? [];
  show(
    "statements",
    ...statements.flatMap(([head, text]) => [html("dt", {}, head), html("dd", {}, text)]),
  );

  const scores = scored(data.scores, { test_set, label });
  // Round 0 is the curve's own last point. A curve of picked reports is drawn from its rounds.
  const rounds = scored(data.rounds, { test_set, label }).filter(
    (row) => !scores.length || (row.round && data.sizes.length),
  );
  const own = where(scores, choice);
  if (!own.length && !rounds.length) return show("curve-chart", note(NO_SCORE));
  const grid = forecast?.grid ?? { n: [], score: [], low: [], high: [] };
  const ahead = grid.n.map((n_labelled, at) => {
    return {
      ...choice,
      n_labelled,
      auc_pr: grid.score[at],
      low: grid.low[at],
      high: grid.high[at],
    };
  });
  const labelers = scored(data.rules, { test_set, label });
  const series = { scores, rounds, ahead, labelers, reliable: forecast?.reliable };
  const draw = (width) => {
    let entries;
    const all = (room) => ({ entries } = curvePlot(room, choice, series));
    // At the scale of the whole curve, the gains that are for sale are too small to see.
    const near = (room) =>
      curvePlot(room, choice, { ...series, scores: own.slice(-3), labelers: [] });
    const titled = (title, plot) => (room) => stack([paragraph(title, room), plot(room)], 0);
    const plots = data.sizes.length
      ? pair(titled("The whole curve", all), titled("Close-up: around today", near), width)
      : all(width);
    return stack([plots, legend(entries, width)]);
  };
  const forecasts = series.reliable ? ahead : [];
  const kinds = { measured: scores, round: rounds, forecast: forecasts, labeler: labelers };
  const points = Object.entries(kinds).flatMap(([kind, rows]) =>
    rows.map((row) => ({ ...row, kind })),
  );
  showFigure("curve-chart", {
    title: `Learning curve. ${describe(choice)}`,
    remark:
      "Measured scores have 95% intervals." +
      (ahead.length ? " The forecast has a 90% interval." : ""),
    draw,
    rows: columnsOf(points, "kind", "model", "n_labelled", "auc_pr", "low", "high"),
  });
}

const line = (rows) => rows.map((row) => [row.n_labelled, row.auc_pr]);
const band = (rows) => rows.map((row) => [row.n_labelled, row.low, row.high]);

function curvePlot(width, choice, { scores, rounds, ahead, labelers, reliable }) {
  const own = where(scores, choice);
  const counts = [...scores, ...rounds, ...ahead].map((row) => row.n_labelled);
  const lows = [...own, ...rounds, ...ahead, ...labelers].map((row) => row.low);
  const yAxis = scoreAxis([
    ...[...scores, ...rounds].map((row) => row.auc_pr),
    ...lows,
    data.target,
  ]);
  // A log scale has no place for the model without labels.
  const [xAxis, xTitle] = counts.includes(0)
    ? [countAxis(Math.max(...counts)), "Labelled reports"]
    : [logAxis(counts), REPORTS_AXIS];
  const plot = new Plot(width, Math.min(340, width * 0.8), xAxis, yAxis, xTitle, SCORE_AXIS);
  const colour = where(data.models, { name: choice.model })[0]?.colour ?? ACCENT;
  plot.band(band(own), colour, 0.2);
  plot.entries = drawModels(plot, scores, choice.model);
  labelers.forEach((row, index) => {
    const ends = [Math.min(...counts), Math.max(...counts)];
    const level = ends.map((n_labelled) => ({ ...row, n_labelled }));
    const dashes = `8 3${" 2 3".repeat(index + 1)}`;
    const style = { class: "baseline", stroke: INK, "stroke-dasharray": dashes };
    plot.band(band(level), GREY, 0.15);
    plot.line(line(level), style);
    plot.entries.push([`${row.model} (labeler)`, stroke(style)]);
  });
  if (ahead.length) {
    const hue = reliable ? colour : GREY;
    const style = {
      class: "forecast",
      stroke: hue,
      "stroke-width": 2.2,
      "stroke-dasharray": "6 4",
    };
    plot.band(band(ahead), hue, 0.12);
    plot.line(line(ahead), style);
    plot.entries.push([reliable ? "forecast" : "forecast, not reliable", stroke(style)]);
  }
  if (data.target !== null) {
    const style = { stroke: INK, "stroke-dasharray": "1 3" };
    plot.line(
      [Math.min(...counts), Math.max(...counts)].map((n) => [n, data.target]),
      style,
    );
    plot.entries.push([`target of ${data.target}`, stroke(style)]);
  }
  if (!scores.length) plot.line(line(rounds), { stroke: colour, "stroke-width": 2 });
  const star = () => svg("path", { class: "round", d: STAR, fill: "white", stroke: INK });
  for (const { n_labelled, auc_pr, low, high, round } of rounds) {
    plot.line(
      [low, high].map((end) => [n_labelled, end ?? auc_pr]),
      { stroke: INK },
    );
    plot.mark(n_labelled, auc_pr, star(), `Round ${round}: ${withInterval(auc_pr, low, high)}`);
  }
  if (rounds.length) plot.entries.push([`labelling round (${rounds[0].model})`, star()]);
  return plot;
}

// A line for each model. Gives the legend's entries.
function drawModels(plot, scores, chosenModel) {
  return data.models.map(({ name, colour }, index) => {
    const opacity = name === chosenModel ? 1 : 0.55;
    const style = { stroke: colour, "stroke-width": opacity === 1 ? 2.8 : 1.1, opacity };
    const dot = () => shape(index, { fill: colour, opacity });
    const rows = where(scores, { model: name });
    plot.line(line(rows), style);
    for (const row of rows) {
      const hint = `${name} at ${whole(row.n_labelled)}: ${withInterval(row.auc_pr, row.low, row.high)}`;
      plot.mark(row.n_labelled, row.auc_pr, dot(), hint);
    }
    return [name, stroke(style), dot()];
  });
}

// The paper's Figure 7, for one model. The chosen finding stands out, or else the lowest.
function drawPositives({ test_set, model, label }) {
  const rows = scored(data.scores, { test_set, model }).filter(
    (row) => row.n_positive >= 1 && !["micro", "macro"].includes(row.label),
  );
  if (!rows.length) return show("positives-chart");
  const curves = [...new Set(rows.map((row) => row.label))].map((name) =>
    where(rows, { label: name }),
  );
  curves.sort((a, b) => a.at(-1).auc_pr - b.at(-1).auc_pr);
  const marked = curves.find(([row]) => row.label === label) ?? curves[0];
  const draw = (width) => {
    const axes = [
      logAxis(rows.map((row) => row.n_positive)),
      scoreAxis(rows.map((row) => row.auc_pr)),
    ];
    const plot = new Plot(
      width,
      Math.min(320, width * 0.8),
      ...axes,
      "Positive examples (log scale)",
      SCORE_AXIS,
    );
    const [plain, strong] = [{ stroke: GREY }, { stroke: ACCENT, "stroke-width": 2.8 }];
    for (const curve of [...curves.filter((each) => each !== marked), marked]) {
      const style = curve === marked ? strong : plain;
      plot.line(
        curve.map((row) => [row.n_positive, row.auc_pr]),
        style,
      );
      for (const row of curve) {
        const dot = svg("circle", { r: 2.5, fill: style.stroke });
        plot.mark(
          row.n_positive,
          row.auc_pr,
          dot,
          `${labelTitle(row.label)}: ${score(row.auc_pr)}`,
        );
      }
    }
    const entries = [
      [labelTitle(marked[0].label), stroke(strong)],
      ["the other findings", stroke(plain)],
    ];
    return stack([plot, legend(entries.slice(0, curves.length), width)]);
  };
  showFigure("positives-chart", {
    title: `Each finding's score against its positive examples: the ${model} model, tested on ${test_set}`,
    remark: "Means over repeats. Samples that average under one positive are left out.",
    draw,
    rows: columnsOf(rows, "label", "n_labelled", "n_positive", "auc_pr", "low", "high"),
  });
}

function drawRounds({ test_set, label }) {
  const rounds = where(data.rounds, { test_set, label }).filter((row) => row.round);
  if (!rounds.length) return show("rounds");
  const rows = rounds.map((row) => [
    ...[row.round, row.n_labelled, row.n_picked].map(whole),
    withInterval(row.auc_pr, row.low, row.high),
    withInterval(row.gain, row.gain_low, row.gain_high, finelySigned),
    row.gain === null ? "–" : noiseVerdict(row.gain_low, row.gain_high),
  ]);
  const header = ["Round", "Labelled reports", "Of them picked", "Score", "Paired gain", "Verdict"];
  const title = `Labelling rounds. ${describe({ test_set, label, model: rounds[0].model })}`;
  const remark =
    "Gains are over the model before the first round, on the same test reports, with 95% intervals.";
  show("rounds", tableBlock(title, header, rows, remark));
}
