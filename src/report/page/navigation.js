"use strict";
// Getting around a page. Its URL holds the filters, and the section that a link has led to. The
// list is drawn from the URL alone, and each step of the history remembers where the focus was.

const [form, count, ignored, list, more] = ["filters", "count", "ignored", "list", "more"].map((id) => document.getElementById(id));
const links = [...document.querySelectorAll('a[href^="#"]')];
const PAGE = 25;
/** What passes the filters, and what draws one of those. */
let listed = { items: [], article: undefined };
/** Whether the last change was a letter in the search box. A word is one step of the history. */
let isTyping = false;
/** The page's own part: given the URL's settings, it sets the controls and gives the list. */
let choose;

const sectionOf = ([key, value]) => (value === "" && document.getElementById(key)?.matches("[data-section]") ? document.getElementById(key) : undefined);
const readSettings = () => [...new URLSearchParams(location.hash.slice(1))];
const readFilters = () => new URLSearchParams(readSettings().filter((setting) => !sectionOf(setting)));

function unfold(target) {
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
}

function showUpTo(total) {
  list.append(...listed.items.slice(list.childElementCount, total).map(listed.article));
  more.hidden = list.childElementCount >= listed.items.length;
}

function draw() {
  const state = readFilters();
  listed = choose(state);
  const unknown = [...state].filter(([key, value]) => !["words", "shown"].includes(key) && !listed.knows(key, value));
  const names = unknown.map(([key, value]) => `“${key}${value && "="}${value}”`).join(" or ");
  ignored.textContent = names && `This page has no filter ${names}, so that part of the address is ignored.`;
  count.textContent = listed.summary;
  list.replaceChildren();
  showUpTo(Math.max(PAGE, Number(state.get("shown")) || 0));
}

/** Goes to the section or the list that the URL names. */
function reveal(scrolls) {
  const section = readSettings().map(sectionOf).find(Boolean);
  const target = section ?? (readSettings().length > 0 ? count : undefined);
  if (!target) return;
  unfold(target);
  if (!scrolls) return;
  target.scrollIntoView();
  (target.querySelector(":scope > summary") ?? target).focus({ preventScroll: true });
}

/** `origin` is the link or the control that Back will return to. */
function go(fragment, origin, replaces = false) {
  if (!replaces) history.replaceState({ link: links.indexOf(origin), control: origin.name }, "");
  history[replaces || `#${fragment}` === location.hash ? "replaceState" : "pushState"]({}, "", `#${fragment}`);
  isTyping = origin.name === "words";
  draw();
}

function followLink(link) {
  const fragment = link.hash.slice(1);
  // A link to a section leaves the filters as they are.
  go(sectionOf([fragment, ""]) ? [fragment, `${readFilters()}`].filter(Boolean).join("&") : fragment, link);
  reveal(true);
}

/** Draws a state that came from the history, or from a URL that was opened or typed. */
function arrive() {
  isTyping = false;
  draw();
  const origin = links[history.state?.link] ?? form.elements.namedItem(history.state?.control ?? "");
  reveal(!origin);
  if (origin) {
    unfold(origin);
    origin.focus({ preventScroll: true });
  }
}

function changeFilter({ target }) {
  go(`${new URLSearchParams([...new FormData(form)].filter(([, value]) => value !== ""))}`, target, target.name === "words" && isTyping);
  if (count.getBoundingClientRect().top < 0) count.scrollIntoView();
}

function showMore() {
  const [state, shown] = [readFilters(), list.childElementCount];
  showUpTo(shown + PAGE);
  state.set("shown", list.childElementCount);
  history.replaceState({}, "", `#${state}`);
  list.children[shown]?.focus({ preventScroll: true });
}

/** `controls` go under the search box, and `cleared` gives the fragment without any filter. */
function start(ownChoose, controls, cleared) {
  choose = ownChoose;
  form.append(
    element("label", {}, "words or line", element("input", { name: "words", type: "search" })),
    ...controls,
    element("button", { type: "button", name: "clear", onclick: ({ target }) => go(cleared(), target) }, "Clear the filters"),
  );
  form.addEventListener("input", changeFilter);
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", showMore);
  document.addEventListener("click", (event) => {
    const link = event.target.closest('a[href^="#"]');
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    followLink(link);
  });
  addEventListener("popstate", arrive);
  arrive();
}
