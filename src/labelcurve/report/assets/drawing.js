"use strict";
// What all charts are made of. Every name goes in as a text node, never as markup.
// A chart is drawn for a width in pixels, so its text keeps its size on a phone. It is a `part`,
// {nodes, height}, and carries its own styles, so that a saved copy looks the same.

const INK = "#1d2733";
const MUTED = "#56616e";
const GREY = "#7b8590";
const GRID = "#dfe4e9";
const ACCENT = "#0b5c8e";
const FONT = { "font-family": "Helvetica, Arial, sans-serif", "font-size": 13 };
const LINE = 17;
const NARROW = 620;

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const moved = (x, y, nodes) => svg("g", { transform: `translate(${x} ${y})` }, ...nodes);

const ruler = html("canvas").getContext("2d");

function textWidth(text, weight = "normal") {
  ruler.font = `${weight} ${FONT["font-size"]}px ${FONT["font-family"]}`;
  return ruler.measureText(text).width;
}

function wrapped(text, width, weight) {
  const fits = (line) => textWidth(line.trimEnd(), weight) <= width;
  const lines = [""];
  for (const word of text.split(/(?<= )/)) {
    for (const piece of fits(word) ? [word] : word) {
      if (fits(lines.at(-1) + piece)) lines[lines.length - 1] += piece;
      else lines.push(piece);
    }
  }
  return lines;
}

function paragraph(text, width, style = {}) {
  const lines = wrapped(text, width, style["font-weight"]);
  const spans = lines.map((line, at) => svg("tspan", { x: 0, y: 13 + at * LINE }, line));
  return { nodes: [svg("text", style, ...spans)], height: lines.length * LINE };
}

function stack(parts, gap = 6) {
  let height = -gap;
  const nodes = parts.map((part) => {
    height += gap + part.height;
    return moved(0, height - part.height, part.nodes);
  });
  return { nodes, height: Math.max(height, 0) };
}

// Two charts, each a function of its width: side by side where there is room.
function pair(first, second, width) {
  if (width < NARROW) return stack([first(width), second(width)], 12);
  const [left, right] = [first(width / 2 - 8), second(width / 2 - 8)];
  const nodes = [...left.nodes, moved(width / 2 + 8, 0, right.nodes)];
  return { nodes, height: Math.max(left.height, right.height) };
}

// Each entry is [text, ...the marks that stand for it].
function legend(entries, width) {
  let [x, y, bottom] = [0, 0, 0];
  const nodes = entries.map(([text, ...marks]) => {
    const needed = 32 + textWidth(text);
    if (x && x + needed > width) [x, y] = [0, bottom];
    const name = paragraph(text, width - 32);
    const entry = moved(x, y, [moved(13, 9, marks), moved(32, 0, name.nodes)]);
    [x, bottom] = [x + needed + 18, Math.max(bottom, y + name.height + 4)];
    return entry;
  });
  return { nodes, height: bottom };
}

function picture({ nodes, height }, width, attributes = {}) {
  const size = { width, height: Math.ceil(height), viewBox: `0 0 ${width} ${Math.ceil(height)}` };
  return svg("svg", { ...size, ...FONT, fill: INK, ...attributes }, ...nodes);
}
