// Figures and tables on the page, and saving them as files.

const SAVED_WIDTH = 860;
const PNG_SCALE = 3; // over 300 dots an inch across a printed page
const MOST_PNG_SIDE = 16000; // a browser's canvas holds little more

function download(title, extension, content) {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["results"];
  const href = URL.createObjectURL(content);
  html("a", { href, download: `${words.join("-").slice(0, 100)}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

// `formats` has a function for each extension, which gives the file's content.
function saveButtons(title, formats) {
  const buttons = Object.entries(formats).map(([extension, content]) => {
    const name = extension.toUpperCase();
    const label = `Save as ${name}: ${title}`;
    const button = html("button", { type: "button", "aria-label": label }, name);
    button.addEventListener("click", async () => download(title, extension, await content()));
    return button;
  });
  return html("p", { class: "save" }, "Save as ", ...buttons);
}

// A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first.
function csvCell(value) {
  let text = String(value ?? "");
  if (/^\s*[=@+-]/.test(text) && !/^[+-]?[\d.]+(e-\d+)?$/.test(text)) text = `'${text}`;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

// Without the byte order mark, Excel misreads UTF-8.
const csvFile = (rows) =>
  new Blob(["\ufeff", ...rows.map((row) => `${row.map(csvCell).join(",")}\r\n`)], {
    type: "text/csv",
  });

// An estimate, the ends of its interval and any count each get a column, so that they stay numbers.
function numberColumns(title, cells) {
  const plain = (text) =>
    text
      .replace(/^–$/, "")
      .replace("−", "-")
      .replace(/(?<=\d),(?=\d)/g, "");
  const parts = cells.map((cell) => {
    const [, ...found] = cell.match(/^(.+?) \((.+?) to ([^;]+)(?:; (.+))?\)$/) ?? [cell, cell];
    return found.map((text) => plain(text ?? ""));
  });
  return [title, `${title} low`, `${title} high`, `${title} count`]
    .map((heading, at) => [heading, ...parts.map((found) => found[at] ?? "")])
    .filter((column, at) => at === 0 || column.slice(1).some(Boolean));
}

function tableRows(table) {
  const [header, ...body] = [...table.rows].map((row) => [...row.cells]);
  const columns = header.flatMap((heading, at) => {
    const cells = body.map((row) => (row[at].querySelector("span") ?? row[at]).textContent);
    const title = heading.textContent;
    return heading.matches(".number") ? numberColumns(title, cells) : [[title, ...cells]];
  });
  return columns[0].map((_, at) => columns.map((column) => column[at]));
}

function offerTable(block) {
  const csv = () => csvFile(tableRows(block.querySelector("table")));
  block.append(saveButtons(block.querySelector("h3").textContent, { csv }));
  return block;
}

// As the template's tables are, for one that follows the controls. Numbers follow the first column.
function tableBlock(title, header, rows, remark) {
  const kind = (at) => (at ? { class: "number" } : {});
  const cell = (text, at) => (at ? html("td", kind(at), text) : html("th", { scope: "row" }, text));
  const headings = header.map((text, at) => html("th", { scope: "col", ...kind(at) }, text));
  const body = html("tbody", {}, ...rows.map((row) => html("tr", {}, ...row.map(cell))));
  const table = html("table", {}, html("thead", {}, html("tr", {}, ...headings)), body);
  const scroll = { class: "scroll", tabindex: 0, role: "group", "aria-label": title };
  const parts = [html("h3", {}, title), html("div", scroll, table), note(remark)];
  return offerTable(html("div", { class: "table" }, ...parts));
}

// With its title and note, and of one size on any screen.
function savedPicture({ title, remark, draw }) {
  const [margin, width] = [16, SAVED_WIDTH - 32];
  const heading = paragraph(title, width, { "font-weight": "bold" });
  const all = stack([heading, draw(width), paragraph(remark, width, { fill: MUTED })], 10);
  const paper = svg("rect", { width: "100%", height: "100%", fill: "white" });
  const nodes = [svg("title", {}, title), paper, moved(margin, margin, all.nodes)];
  const node = picture({ nodes, height: all.height + 2 * margin }, SAVED_WIDTH);
  // XML allows no control characters, which a name may hold.
  return new XMLSerializer().serializeToString(node).replace(/[\0-\x08\x0b\x0c\x0e-\x1f]/g, "");
}

async function pngFile(source) {
  const image = html("img", { src: `data:image/svg+xml,${encodeURIComponent(source)}` });
  await image.decode();
  const scale = Math.min(PNG_SCALE, MOST_PNG_SIDE / image.height);
  const [width, height] = [image.width, image.height].map((side) => Math.round(side * scale));
  const canvas = html("canvas", { width, height });
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/png"));
}

// A figure is {title, remark, draw, rows}: `draw` takes a width, and `rows` are its numbers.
function showFigure(id, figure) {
  const { title, remark, draw, rows } = figure;
  const width = Math.max(document.querySelector("main").clientWidth, 240);
  const buttons = saveButtons(title, {
    svg: () => new Blob([savedPicture(figure)], { type: "image/svg+xml" }),
    png: () => pngFile(savedPicture(figure)),
    csv: () => csvFile(rows),
  });
  const chart = picture(draw(width), width, { class: "chart" });
  show(id, html("figcaption", {}, title), chart, note(remark), buttons);
}
