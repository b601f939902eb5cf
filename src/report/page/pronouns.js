"use strict";
// Translations' pronouns in their sentences.

const exporter = document.getElementById("export");
const labels = new Map(data.filters);
const hasTag = ({ tags }, key, value) => tags.some((tag) => tag[0] === key && tag[1] === value);

function sentence({ name, text, note: about, is_wrong: isWrong }) {
  const word = text.word ? [element("span", { className: isWrong ? "gap wrong" : "gap" }, text.word)] : [];
  const previous = text.previous ? [element("span", { className: "previous" }, text.previous), " "] : [];
  const own = element("span", { className: "written" }, text.before, ...word, text.after);
  const shown = element("div", {}, ...previous, own.textContent ? own : "(no translation)", ...(about ? [note(about)] : []));
  return element("div", { className: "translation" }, element("span", { className: "name" }, name), shown);
}

function search(examples, query) {
  const match = matcher(query);
  return examples.filter((one) => {
    const [source, ...others] = one.rows.map(({ text }) => `${text.previous} ${text.before}${text.word}${text.after}`);
    one.searched ??= { source, target: others.join(" ") };
    return match(one.rows.at(-1).text.line, one.searched);
  });
}

function choosePronouns(state) {
  const knows = (key, value) => labels.has(key) && data.examples.some((one) => hasTag(one, key, value));
  const [query, active] = [state.get("words")?.trim(), [...state].filter(([key, value]) => knows(key, value))];
  for (const control of form.querySelectorAll("select")) control.value = new Map(active).get(control.name) ?? "";
  form.elements.words.value = state.get("words") ?? "";
  let items = data.examples.filter((one) => active.every(([key, value]) => hasTag(one, key, value)));
  if (query) items = search(items, query);
  const words = [...active.map(([key, value]) => `${labels.get(key)} ${value}`), ...(query ? [`“${query}”`] : [])];
  const all = data.examples.length;
  const summary = all === 0 ? "There is no pronoun to list." : `${items.length} of ${all} pronouns${words.length > 0 ? ": " : ""}${words.join("; ")}`;
  exporter.disabled = items.length === 0;
  const article = ({ title, rows }) => element("article", { className: "example", tabIndex: -1 }, element("h3", {}, title), ...rows.map(sentence));
  return { items, article, summary, knows };
}

function control([key, label]) {
  const values = new Set(data.examples.flatMap(({ tags }) => tags.filter((tag) => tag[0] === key).map((tag) => tag[1])));
  const options = [...values].sort().map((value) => new Option(value, value));
  return values.size > 0 ? [element("label", {}, label, element("select", { name: key }, new Option("any", ""), ...options))] : [];
}

exporter.addEventListener("click", () => save("pronouns.csv", data.header + listed.items.map(({ csv }) => csv).join("")));
start(choosePronouns, data.filters.flatMap(control), () => "");
