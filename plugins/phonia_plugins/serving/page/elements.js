// Strings become text nodes, so a label or a file's name is never read as markup.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

export const byId = (id) => document.getElementById(id);

// Each row's first cell names it. `numbers` lists the columns to align right.
export function table(header, rows, numbers = []) {
  const cell = (tag, scope, content, column) =>
    element(tag, { scope, className: numbers.includes(column) ? "number" : "" }, content);
  const line = (cells) => element("tr", {}, ...cells);
  return element(
    "table",
    {},
    element("thead", {}, line(header.map((name, column) => cell("th", "col", name, column)))),
    element("tbody", {}, ...rows.map((row) => line(row.map((c, n) => cell(n ? "td" : "th", "row", c, n))))),
  );
}

export function pairs(className, entries) {
  const pair = ([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value));
  return element("dl", { className }, ...entries.map(pair));
}
