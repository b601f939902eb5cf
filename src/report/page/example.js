"use strict";
// One gap in its context.

/** The sentences shown before a gap, and those that a click adds. */
const BEFORE = 3;
const EARLIER = 5;

const percent = (thousandths) => (thousandths / 10).toFixed(1);
const sourceWords = (set, line) => set.sentences[line]?.source.split(" ") ?? [];

function isInAntecedent({ antecedent: [line, words] = [] }, place) {
  return place[0] === line && Boolean(words) && words[0] <= place[1] && place[1] <= words[1];
}

/** Shades a word by its weight beside that of the best of the candidates. */
function weighted(node, [, , weight], candidates) {
  node.classList.add("weighted");
  node.style.setProperty("--shade", weight / (candidates[0][2] || 1));
  return node;
}

/** A sentence and its translation. The words of `candidates` are shaded by their weight. */
function sentenceRow(set, gap, line, candidates) {
  const source = sourceWords(set, line).map((word, position) => {
    const span = element("span", {}, word);
    span.classList.toggle("pronoun", line === gap.line && position === gap.source);
    span.classList.toggle("antecedent", isInAntecedent(gap, [line, position]));
    const candidate = candidates.find((place) => place[0] === line && place[1] === position);
    return candidate ? weighted(span, candidate, candidates) : span.className ? span : word;
  });
  const { target, gaps = [] } = set.sentences[line];
  const lemmas = target.split(" ").map((lemma, position) => {
    if (line === gap.line && position === gap.target) return element("span", { className: "gap" }, `[${lemma}]`);
    return gaps.includes(position) ? `[${lemma}]` : lemma;
  });
  const side = (className, words) => element("div", { className }, ...words.flatMap((word) => [word, " "]));
  const row = element("div", { className: line === gap.line ? "sentence own" : "sentence" });
  row.append(element("span", { className: "line" }, `${line}`), side("source", source), side("target", lemmas));
  return row;
}

/** The sentences from `wanted` to the gap, in order, and that of its antecedent wherever it is. */
function context(set, gap, candidates, wanted) {
  let first = gap.line;
  const canGoBack = () => !set.sentences[first].starts && first - 1 in set.sentences;
  while (first > wanted && canGoBack()) first -= 1;
  const lines = Array.from({ length: gap.line - first + 1 }, (_, step) => first + step);
  const all = [...new Set([...lines, gap.antecedent?.[0] ?? first])].sort((a, b) => a - b);

  const shown = element("div", { className: "context", tabIndex: -1 });
  if (canGoBack()) {
    const onclick = () => {
      const longer = context(set, gap, candidates, first - EARLIER);
      shown.replaceWith(longer);
      (longer.querySelector("button") ?? longer).focus();
    };
    shown.append(element("button", { type: "button", className: "earlier", onclick }, "Earlier sentences"));
  }
  all.forEach((line, index) => {
    const skipped = index > 0 ? line - all[index - 1] - 1 : 0;
    if (skipped > 0) shown.append(note(`… ${skipped} ${skipped === 1 ? "sentence" : "sentences"} left out …`));
    if (set.sentences[line].starts) shown.append(note("The document starts here."));
    shown.append(sentenceRow(set, gap, line, candidates));
  });
  return shown;
}

function goldAntecedent(set, gap) {
  const [line, words] = gap.antecedent;
  const text = words ? sourceWords(set, line).slice(words[0], words[1] + 1).join(" ") : "";
  return element("p", {}, "Gold antecedent: ", element("span", { className: "antecedent" }, text), ` in line ${line}`);
}

function rankedCandidates(set, gap, name, candidates) {
  const items = candidates.map((candidate, rank) => {
    const [line, position, weight] = candidate;
    const word = weighted(element("span", {}, sourceWords(set, line)[position] ?? ""), candidate, candidates);
    const isGold = isInAntecedent(gap, candidate);
    word.classList.toggle("antecedent", isGold);
    const about = element("small", {}, `(line ${line}${isGold ? ", gold" : ""})`);
    return element("li", {}, `${rank + 1}. `, word, ` ${weight}% `, about);
  });
  return [note(`The candidates of ${name}, by weight:`), element("ol", { className: "candidates", role: "list" }, ...items)];
}

function probabilities(set, index) {
  const { gold, line } = set.gaps[index];
  const column = (text, className = "") => element("th", { scope: "col", className }, text);
  const classes = data.classes.map((name, at) => column(name, at === gold ? "gold" : ""));
  const rows = set.systems.map(({ name, choices, probabilities }) => {
    const verdict = choices[index] === gold ? "right" : "wrong";
    const cells = data.classes.map((_, at) =>
      element("td", { className: at === choices[index] ? verdict : "" }, percent(probabilities[index * classes.length + at])),
    );
    const choice = element("td", { className: "stub choice" }, `${data.classes[choices[index]]}, ${verdict}`);
    return element("tr", {}, element("th", { scope: "row", className: "stub" }, name), choice, ...cells);
  });
  const header = element("tr", {}, column("system", "stub"), column("choice", "stub"), ...classes);
  const ariaLabel = `Probabilities in percent for the gap in line ${line}`;
  const table = element("table", { ariaLabel }, element("thead", {}, header), element("tbody", {}, ...rows));
  return element("div", { className: "wide", role: "group", ariaLabel, tabIndex: 0 }, table);
}

/** All that is known of the gap with this index in a set. */
function example(set, index) {
  const gap = set.gaps[index];
  const ranking = set.systems.filter((system) => system.candidates[index]?.length > 0);
  const shading = ranking[0]?.candidates[index] ?? [];
  const telling = shading.filter(([, , weight], rank) => rank === 0 || weight >= 10).map(([line]) => line);
  const title = `Line ${gap.line}: ${sourceWords(set, gap.line)[gap.source]} → ${data.classes[gap.gold]}`;
  const buckets = set.breakdowns.map(({ name, buckets, of }) => `${name}: ${buckets[of[index]]}`);
  return element(
    "article",
    { className: "example", tabIndex: -1, ariaLabel: title },
    element("h3", {}, title),
    note(buckets.join(" · ")),
    context(set, gap, shading, Math.min(gap.line - BEFORE, ...telling)),
    ...(gap.antecedent ? [goldAntecedent(set, gap)] : []),
    ...ranking.flatMap((system) => rankedCandidates(set, gap, system.name, system.candidates[index])),
    probabilities(set, index),
  );
}
