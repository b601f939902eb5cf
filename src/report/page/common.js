"use strict";
// What every page needs. Users' text reaches a page only as text nodes, never as markup.

const data = JSON.parse(document.getElementById("data").textContent);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const note = (text) => element("p", { className: "note" }, text);
const readState = () => new URLSearchParams(location.hash.slice(1));

function reveal(target) {
  target.scrollIntoView();
  target.focus({ preventScroll: true });
}

function save(name, contents) {
  const href = URL.createObjectURL(new Blob([contents]));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
