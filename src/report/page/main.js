"use strict";
// The URL holds the state. The filters and the list are drawn from it alone, so they always agree.

const [form, count, list, more] = ["filters", "count", "list", "more"].map((id) => document.getElementById(id));
const PAGE = 25;
const setFilters = element("div", {});
let current = { set: undefined, filters: [], gaps: [] };
/** Whether the last change was a letter in the search box. A word is one step of the history. */
let isTyping = false;

function showUpTo(total) {
  list.append(...current.gaps.slice(list.childElementCount, total).map((gap) => example(current.set, gap)));
  more.hidden = list.childElementCount >= current.gaps.length;
}

function draw() {
  const state = readState();
  const set = data.sets.find(({ name }) => name === state.get("set")) ?? data.sets[0];
  if (set !== current.set) {
    current = { set, filters: filtersOf(set) };
    setFilters.replaceChildren(...controls(set, current.filters));
  }
  form.elements.set.value = set.name;
  form.elements.words.value = state.get("words") ?? "";
  for (const { key, options } of current.filters) {
    form.elements.namedItem(key).value = options.has(state.get(key)) ? state.get(key) : "";
  }
  const { gaps, words } = select(set, current.filters, state);
  const among = set.gaps.length < set.total ? `the first ${set.gaps.length}` : set.total;
  const where = data.sets.length > 1 ? ` in ${set.name}` : "";
  count.textContent = `${gaps.length} of ${among} gaps${where}${words.length > 0 ? ": " : ""}${words.join("; ")}`;
  current.gaps = gaps;
  list.replaceChildren();
  showUpTo(Math.max(PAGE, Number(state.get("shown")) || 0));
}

function go(state, replaces = false) {
  history[replaces ? "replaceState" : "pushState"]({}, "", `#${state}`);
  draw();
}

function changeFilter({ target }) {
  const isWords = target.name === "words";
  go(new URLSearchParams([...new FormData(form)].filter(([, value]) => value !== "")), isWords && isTyping);
  isTyping = isWords;
  if (count.getBoundingClientRect().top < 0) count.scrollIntoView();
}

function showMore() {
  const [state, shown] = [readState(), list.childElementCount];
  showUpTo(shown + PAGE);
  state.set("shown", list.childElementCount);
  history.replaceState({}, "", `#${state}`);
  list.children[shown]?.focus({ preventScroll: true });
}

function followLink(event, link) {
  event.preventDefault();
  // A link to a section leaves the filters as they are.
  const section = document.getElementById(link.hash.slice(1));
  if (!section) go(link.hash.slice(1));
  reveal(section ?? count);
  isTyping = false;
}

/** Draws a state that came from the history, or from a URL that was opened or typed. */
function arrive() {
  isTyping = false;
  draw();
  if (history.state === null && location.hash.includes("=")) reveal(count);
  history.replaceState({}, "");
}

function start() {
  const sets = element("select", { name: "set" }, ...data.sets.map(({ name }) => new Option(name, name)));
  const clear = () => go(new URLSearchParams({ set: current.set.name }));
  form.append(
    element("label", {}, "file", sets),
    element("label", {}, "words or line", element("input", { name: "words", type: "search" })),
    setFilters,
    element("button", { type: "button", onclick: clear }, "Clear the filters"),
  );
  form.addEventListener("input", changeFilter);
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", showMore);
  addEventListener("popstate", arrive);
  arrive();
}

document.addEventListener("click", (event) => {
  const [link, button] = ['a[href^="#"]', "[data-file]"].map((selector) => event.target.closest(selector));
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) followLink(event, link);
  if (button) save(button.dataset.file, data.downloads[button.dataset.file]);
});

// What is folded away is printed too.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("details:not([open])")];
  unfolded.forEach((details) => (details.open = true));
});
addEventListener("afterprint", () => unfolded.forEach((details) => (details.open = false)));

if (data.sets.length > 0) start();
