"use strict";
// The report's list of gaps.

const setFilters = element("div", {});
let current = { set: undefined, filters: [] };

function chooseGaps(state) {
  const set = data.sets.find(({ name }) => name === state.get("set")) ?? data.sets[0];
  if (set !== current.set) {
    current = { set, filters: filtersOf(set) };
    setFilters.replaceChildren(...controls(set, current.filters));
  }
  const knows = (key, value) => (key === "set" ? value === set.name : current.filters.some((one) => one.key === key && one.options.has(value)));
  form.elements.set.value = set.name;
  form.elements.words.value = state.get("words") ?? "";
  for (const { key } of current.filters) form.elements.namedItem(key).value = knows(key, state.get(key)) ? state.get(key) : "";
  const { gaps, words } = select(set, current.filters, state);
  const among = set.gaps.length < set.total ? `the first ${set.gaps.length}` : set.total;
  const where = data.sets.length > 1 ? ` in ${set.name}` : "";
  const summary = `${gaps.length} of ${among} gaps${where}${words.length > 0 ? ": " : ""}${words.join("; ")}`;
  return { items: gaps, article: (gap) => example(set, gap), summary, knows };
}

const sets = element("select", { name: "set" }, ...data.sets.map(({ name }) => new Option(name, name)));
start(chooseGaps, [element("label", {}, "file", sets), setFilters], () => `${new URLSearchParams({ set: current.set.name })}`);
