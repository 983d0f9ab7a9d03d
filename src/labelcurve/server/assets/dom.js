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
