"use strict";
// What every page needs. Users' text reaches a page only as text nodes, never as markup.

const data = JSON.parse(document.getElementById("data").textContent);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const note = (text) => element("p", { className: "note" }, text);

function save(name, contents) {
  const bytes = name.endsWith(".pdf") ? Uint8Array.from(atob(contents), (byte) => byte.charCodeAt(0)) : contents;
  const href = URL.createObjectURL(new Blob([bytes]));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

for (const button of document.querySelectorAll("[data-file]")) {
  button.addEventListener("click", () => save(button.dataset.file, data.downloads[button.dataset.file]));
}

/** The link that an arrow key leads to from another in its table. */
function neighbour(link, key, all) {
  const step = ["ArrowLeft", "ArrowUp"].includes(key) ? -1 : 1;
  if (["ArrowLeft", "ArrowRight"].includes(key)) return all[all.indexOf(link) + step];
  const rowOf = (one) => one.closest("tr").rowIndex;
  const beyond = all.filter((one) => step * (rowOf(one) - rowOf(link)) > 0).at(step > 0 ? 0 : -1);
  const distance = (one) => Math.abs(one.getBoundingClientRect().right - link.getBoundingClientRect().right);
  return beyond && all.filter((one) => rowOf(one) === rowOf(beyond)).sort((a, b) => distance(a) - distance(b))[0];
}

// Tab stops at only one of a table's links, and the arrow keys reach the others.
for (const table of document.querySelectorAll("table")) {
  const all = [...table.querySelectorAll("a")];
  const stopAt = (stop) => all.forEach((link) => (link.tabIndex = link === stop ? 0 : -1));
  stopAt(all[0]);
  table.addEventListener("focusin", ({ target }) => stopAt(target));
  table.addEventListener("keydown", (event) => {
    const next = event.key.startsWith("Arrow") && !event.altKey && !event.metaKey && neighbour(event.target, event.key, all);
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
}

// What is folded away is printed too.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("details:not([open])")];
  unfolded.forEach((details) => (details.open = true));
});
addEventListener("afterprint", () => unfolded.forEach((details) => (details.open = false)));
