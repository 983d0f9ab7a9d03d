// Axes, and a chart of lines and points.

function linearAxis(low, high) {
  const span = Math.max(high - low, 0.004);
  const step = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2].find((s) => span / s <= 6) ?? 0.5;
  const first = Math.floor(low / step + 1e-9);
  const last = Math.max(Math.ceil(high / step - 1e-9), first + 1);
  const digits = Math.ceil(-Math.log10(step) - 1e-9);
  return {
    ticks: Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step),
    share: (value) => (value / step - first) / (last - first),
    text: (value) => (value ? value.toFixed(digits) : "0").replace("-", "−"),
  };
}

// An axis of scores from just under the lowest of `values` up to 1.
const scoreAxis = (values) => linearAxis(Math.min(0.98, ...values.filter((v) => v !== null)), 1);

function countAxis(most) {
  const steps = Array.from({ length: 9 }, (_, power) =>
    [1, 2, 5].map((step) => step * 10 ** power),
  );
  const step = steps.flat().find((each) => most / each <= 5);
  const last = Math.max(Math.ceil(most / step), 1);
  return {
    ticks: Array.from({ length: last + 1 }, (_, index) => index * step),
    share: (value) => value / (last * step),
    text: whole,
  };
}

function logAxis(counts) {
  const [low, high] = [Math.min(...counts) / 1.15, Math.max(...counts) * 1.15];
  const ticksAt = (steps) =>
    Array.from({ length: 9 }, (_, power) => steps.map((step) => step * 10 ** power))
      .flat()
      .filter((tick) => low <= tick && tick <= high);
  const ticks =
    [
      [1, 2, 5],
      [1, 3],
    ]
      .map(ticksAt)
      .find(({ length }) => length <= 6) ?? ticksAt([1]);
  return {
    ticks: ticks.length > 1 ? ticks : [...new Set([Math.min(...counts), Math.max(...counts)])],
    share: (value) => Math.log(value / low) / Math.log(high / low),
    text: whole,
  };
}

class Plot {
  constructor(width, height, xAxis, yAxis, xTitle, yTitle) {
    const [left, right, top, bottom] = [58, width - 16, 10, height - 46];
    this.x = (value) => left + xAxis.share(value) * (right - left);
    this.y = (value) => bottom - yAxis.share(value) * (bottom - top);
    this.height = height;
    this.nodes = [svg("g", { role: "img", "aria-label": `${yTitle} against ${xTitle}` })];
    const centred = { "text-anchor": "middle", fill: MUTED };
    for (const tick of xAxis.ticks) {
      const x = this.x(tick);
      this.add("line", { stroke: GRID, x1: x, x2: x, y1: top, y2: bottom });
      this.add("text", { x, y: bottom + 18, ...centred }, xAxis.text(tick));
    }
    for (const tick of yAxis.ticks) {
      const y = this.y(tick);
      this.add("line", { stroke: GRID, x1: left, x2: right, y1: y, y2: y });
      this.add(
        "text",
        { x: left - 6, y: y + 4, "text-anchor": "end", fill: MUTED },
        yAxis.text(tick),
      );
    }
    this.add("text", { x: (left + right) / 2, y: height - 6, ...centred }, xTitle);
    const upright = `translate(12 ${(top + bottom) / 2}) rotate(-90)`;
    this.add("text", { transform: upright, ...centred }, yTitle);
  }

  add(tag, attributes, ...children) {
    this.nodes[0].append(svg(tag, attributes, ...children));
  }

  pixels(points) {
    return points.map(([x, y]) => `${this.x(x).toFixed(1)},${this.y(y).toFixed(1)}`).join(" ");
  }

  line(points, style) {
    this.add("polyline", { points: this.pixels(points), fill: "none", ...style });
  }

  // Each row is [x, low, high]. The outline keeps a band of one row in sight.
  band(rows, colour, opacity) {
    const known = rows.filter((row) => !row.includes(null));
    const edge = (column) => known.map((row) => [row[0], row[column]]);
    const points = this.pixels([...edge(1), ...edge(2).reverse()]);
    const outline = { stroke: colour, "stroke-width": known.length === 1 ? 8 : 0 };
    this.add("polygon", { points, fill: colour, opacity, ...outline });
  }

  mark(x, y, shape, hint) {
    const transform = `translate(${this.x(x)} ${this.y(y)})`;
    this.add("g", { transform }, shape, svg("title", {}, hint));
  }
}

const SHAPES = [
  "M-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
  "M-3-3h6v6h-6z",
  "M0-4.5L4.5 0L0 4.5L-4.5 0z",
  "M0-4.5L4.5 3.5H-4.5z",
  "M0 4.5L4.5-3.5H-4.5z",
  "M-1.5-4.5h3v3h3v3h-3v3h-3v-3h-3v-3h3z",
];
const STAR = "M0-8L2.2-2.8L7.6-2.5L3.4 1.2L4.7 6.5L0 3.6L-4.7 6.5L-3.4 1.2L-7.6-2.5L-2.2-2.8z";

const shape = (index, style) => svg("path", { d: SHAPES[index % SHAPES.length], ...style });
const stroke = (style) => svg("line", { x1: -13, x2: 13, ...style });
