// What the report's scripts share: its data, building elements, and saving files.
"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const clusters = new Map(data.clusters.map((cluster, place) => [cluster.id, { ...cluster, place }]));
const largest = [...clusters.values()].sort((a, b) => a.mixed - b.mixed || b.size - a.size);
const counted = (count) => `${count.toLocaleString("en")} ${count === 1 ? "text" : "texts"}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function themeLink(cluster) {
  return element("a", { href: `#theme-${cluster.id}`, dir: "auto" }, cluster.name);
}

function saveFile(name, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(URL.revokeObjectURL, 60000, href);
}

// As in the command's tables, a cell that a spreadsheet would run gets an apostrophe.
function saveTable(name, rows) {
  const cell = (value) => (typeof value === "string" ? `"${value.replace(/^(?='*[=+\-@\t\r])/, "'").replaceAll('"', '""')}"` : value);
  saveFile(`${name}.csv`, new Blob(["\ufeff", ...rows.map((row) => `${row.map(cell).join(",")}\r\n`)], { type: "text/csv" }));
}
