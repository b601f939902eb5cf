"use strict";
// Translations' pronouns in their sentences. The URL holds the settings of the filters.

const [form, count, list, more, exporter] = ["filters", "count", "list", "more", "export"].map((id) => document.getElementById(id));
const PAGE = 25;
const labels = new Map(data.filters);
let chosen = [];

function sentence({ name, text, note: about, is_wrong: isWrong }) {
  const word = text.word ? [element("span", { className: isWrong ? "gap wrong" : "gap" }, text.word)] : [];
  const previous = text.previous ? [element("span", { className: "previous" }, text.previous), " "] : [];
  const own = element("span", { className: "written" }, text.before, ...word, text.after);
  const shown = element("div", {}, ...previous, own.textContent ? own : "(no translation)", ...(about ? [note(about)] : []));
  return element("div", { className: "translation" }, element("span", { className: "name" }, name), shown);
}

function showUpTo(total) {
  const article = ({ title, rows }) => element("article", { className: "example", tabIndex: -1 }, element("h3", {}, title), ...rows.map(sentence));
  list.append(...chosen.slice(list.childElementCount, total).map(article));
  more.hidden = list.childElementCount >= chosen.length;
}

function search(examples, query) {
  const match = matcher(query);
  return examples.filter((one) => {
    const [source, ...others] = one.rows.map(({ text }) => `${text.previous} ${text.before}${text.word}${text.after}`);
    one.searched ??= { source, target: others.join(" ") };
    return match(one.rows.at(-1).text.line, one.searched);
  });
}

function draw() {
  const state = readState();
  const [query, active] = [state.get("words")?.trim(), [...state].filter(([key]) => key !== "words")];
  for (const control of form.querySelectorAll("[name]")) control.value = state.get(control.name) ?? "";
  chosen = data.examples.filter(({ tags }) => active.every(([key, value]) => tags.some((tag) => tag[0] === key && tag[1] === value)));
  if (query) chosen = search(chosen, query);
  const words = [...active.map(([key, value]) => `${labels.get(key) ?? `there is no filter “${key}” for`} ${value}`), ...(query ? [`“${query}”`] : [])];
  const all = data.examples.length;
  count.textContent = all === 0 ? "There is no pronoun to list." : `${chosen.length} of ${all} pronouns${words.length > 0 ? ": " : ""}${words.join("; ")}`;
  exporter.disabled = chosen.length === 0;
  list.replaceChildren();
  showUpTo(PAGE);
}

function go(state, replaces = false) {
  history[replaces ? "replaceState" : "pushState"]({}, "", `#${state}`);
  draw();
}

function control([key, label]) {
  const values = new Set(data.examples.flatMap(({ tags }) => tags.filter((tag) => tag[0] === key).map((tag) => tag[1])));
  const options = [...values].sort().map((value) => new Option(value, value));
  return values.size > 0 ? [element("label", {}, label, element("select", { name: key }, new Option("any", ""), ...options))] : [];
}

form.append(
  element("label", {}, "words or line", element("input", { name: "words", type: "search" })),
  ...data.filters.flatMap(control),
  element("button", { type: "button", onclick: () => go("") }, "Clear the filters"),
);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => {
  // A word that is typed is one step of the history.
  go(new URLSearchParams([...new FormData(form)].filter(([, value]) => value !== "")), target.name === "words" && readState().has("words"));
});
more.addEventListener("click", () => {
  const shown = list.childElementCount;
  showUpTo(shown + PAGE);
  list.children[shown].focus({ preventScroll: true });
});
exporter.addEventListener("click", () => save("pronouns.csv", data.header + chosen.map(({ csv }) => csv).join("")));
document.addEventListener("click", (event) => {
  const [link, button] = ['a[href^="#"]', "[data-file]"].map((selector) => event.target.closest(selector));
  if (button) save(button.dataset.file, data.downloads[button.dataset.file]);
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.hash.slice(1));
  reveal(count);
});
addEventListener("popstate", draw);
draw();
