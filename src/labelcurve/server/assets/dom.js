// Strings only ever become text nodes, so a report cannot add markup to the page.
export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function write(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

export const spaced = (name) => name.replaceAll("_", " ");

export const button = (text, onclick, properties) => element("button", { type: "button", onclick, ...properties }, text);

const drawn = {};

// Only when the data have changed, and then with the focus where it was.
export function draw(id, data, children) {
  const state = JSON.stringify(data);
  if (drawn[id] === state) return;
  drawn[id] = state;
  const focused = byId(id).contains(document.activeElement) && document.activeElement.id;
  byId(id).replaceChildren(...children());
  if (focused) byId(focused)?.focus();
}

export function table(id, header, data, cells, otherwise) {
  const row = (tag, values) => element("tr", {}, ...values.map((value) => element(tag, {}, value)));
  const whole = () => element("table", {}, row("th", header), ...data.map((each) => row("td", cells(each))));
  draw(id, [data, otherwise], () => [data.length ? whole() : otherwise]);
}
