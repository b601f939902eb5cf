"use strict";
// Users' text reaches the page only as text nodes, never as markup.
const data = JSON.parse(document.getElementById("data").textContent);
const [form, list, more] = ["filters", "list", "more"].map((id) => document.getElementById(id));
const PAGE = 25;
let matches = [];

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function addFilter(name, label, options) {
  const select = element("select", { name }, ...options.map(([value, text]) => element("option", { value }, text)));
  form.append(element("label", {}, label, select));
}

function sourceWords(set, gap, line, weights) {
  return set.sentences[line].source.flatMap((word, position) => {
    const span = element("span", { className: line === gap.line && position === gap.source ? "pronoun" : "" }, word);
    const weight = weights.get(`${line} ${position}`);
    if (weight !== undefined) {
      span.style.background = `rgba(230, 159, 0, ${weight})`;
      span.title = `weight ${weight}`;
    }
    return [span, " "];
  });
}

function row(role, words) {
  return element("p", {}, element("span", { className: "role" }, role), ...words);
}

// The sentences from the first in which a word has a weight worth seeing.
function focusRow(set, gap, name, focus) {
  const weights = new Map(focus.map(([line, word, weight]) => [`${line} ${word}`, weight]));
  const first = Math.min(gap.line, ...focus.filter(([, , weight]) => weight >= 0.05).map(([line]) => line));
  const lines = Array.from({ length: gap.line - first + 1 }, (_, step) => first + step);
  return row(name, lines.filter((line) => line in set.sentences).flatMap((line) => sourceWords(set, gap, line, weights)));
}

function probabilities(gap) {
  const header = data.classes.map((name, index) => element("th", { className: index === gap.gold ? "gold" : "" }, name));
  const rows = gap.answers.map((answer, system) => {
    const verdict = answer.class === gap.gold ? "right" : "wrong";
    const cells = answer.p.map((p, index) => element("td", { className: index === answer.class ? verdict : "" }, p.toFixed(2)));
    return element("tr", {}, element("th", {}, `${verdict === "right" ? "✓" : "✗"} ${data.systems[system]}`), ...cells);
  });
  const table = element("table", {}, element("tr", {}, element("th", {}, `line ${gap.line}`), ...header), ...rows);
  return element("div", { className: "wide" }, table);
}

function example(set, gap) {
  const target = set.sentences[gap.line].target.flatMap((lemma, position) => [
    position === gap.target ? element("span", { className: "gap" }, data.classes[gap.gold]) : (lemma ?? "___"),
    " ",
  ]);
  const focus = gap.answers.flatMap((answer, system) =>
    answer.focus.length > 0 ? [focusRow(set, gap, data.systems[system], answer.focus)] : [],
  );
  const source = row("source", sourceWords(set, gap, gap.line, new Map()));
  return element("div", { className: "example" }, source, row("target", target), ...focus, probabilities(gap));
}

function showMore() {
  const set = data.sets[form.elements.set.value];
  const shown = list.childElementCount;
  list.append(...matches.slice(shown, shown + PAGE).map((gap) => example(set, gap)));
  more.hidden = list.childElementCount >= matches.length;
}

function applyFilters() {
  const set = data.sets[form.elements.set.value];
  const [gold, words] = [form.elements.gold.value, form.elements.words.value.toLowerCase()];
  const wanted = data.systems.map((_, system) => form.elements[`system${system}`].value);
  const text = ({ source, target }) => `${source.join(" ")}\n${target.join(" ")}`.toLowerCase();
  matches = set.gaps.filter(
    (gap) =>
      (gold === "" || gap.gold === Number(gold)) &&
      gap.answers.every((answer, system) => wanted[system] === "" || (answer.class === gap.gold) === (wanted[system] === "right")) &&
      text(set.sentences[gap.line]).includes(words),
  );
  const among = set.gaps.length < set.total ? `the first ${set.gaps.length}` : set.total;
  document.getElementById("count").textContent = `${matches.length} of ${among} gaps.`;
  list.replaceChildren();
  showMore();
}

addFilter("set", "File", data.sets.map((set, index) => [index, set.name]));
addFilter("gold", "Gold class", [["", "any"], ...data.classes.map((name, index) => [index, name])]);
data.systems.forEach((name, system) => addFilter(`system${system}`, name, [["", "either"], ["right", "right"], ["wrong", "wrong"]]));
form.append(element("label", {}, "Words", element("input", { name: "words", type: "search" })));
form.addEventListener("input", applyFilters);
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", showMore);
applyFilters();

for (const figure of document.querySelectorAll("figure")) {
  const svg = new Blob([new XMLSerializer().serializeToString(figure.firstElementChild)], { type: "image/svg+xml" });
  figure.append(element("a", { href: URL.createObjectURL(svg), download: figure.dataset.name }, "Save as SVG"));
}
