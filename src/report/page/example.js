"use strict";
// One gap in its context.

/** The sentences shown before a gap, and those that a click adds. */
const BEFORE = 3;
const EARLIER = 5;
/** In percent: the least weight of an antecedent that was chosen, and that of one that stands out. */
const CHOSEN = 10;
const HIGH = 50;

const percent = (thousandths) => (thousandths / 10).toFixed(1);
const sourceWords = (set, line) => set.sentences[line]?.source.split(" ") ?? [];

function isInAntecedent({ antecedent: [line, words] = [] }, place) {
  return place[0] === line && Boolean(words) && words[0] <= place[1] && place[1] <= words[1];
}

/** Shades a word by its weight, which is in percent. */
function weighted(node, [, , weight]) {
  node.classList.add("weighted");
  node.style.setProperty("--shade", weight / 100);
  return node;
}

/** The candidates that are shaded in a gap's context: those of the first system that has any. */
const shaded = (set, index) => set.systems.map((system) => system.candidates[index] ?? []).find((own) => own.length > 0) ?? [];

const followsOn = (set, line) => !set.sentences[line].starts && line - 1 in set.sentences;

/** The lines from `wanted` to a gap, and that of its antecedent. By default they reach any chosen candidate. */
function contextLines(set, index, wanted) {
  const gap = set.gaps[index];
  wanted ??= Math.min(gap.line - BEFORE, ...shaded(set, index).flatMap(([line, , weight]) => (weight >= CHOSEN ? [line] : [])));
  const lines = [gap.line];
  while (lines[0] > wanted && followsOn(set, lines[0])) lines.unshift(lines[0] - 1);
  return Object.assign([...new Set([...lines, gap.antecedent?.[0] ?? gap.line])].sort((a, b) => a - b), { first: lines[0] });
}

/** A sentence and its translation. The words of `candidates` are shaded by their weight. */
function sentenceRow(set, gap, line, candidates) {
  const source = sourceWords(set, line).map((word, position) => {
    const span = element("span", {}, word);
    span.classList.toggle("pronoun", line === gap.line && position === gap.source);
    span.classList.toggle("antecedent", isInAntecedent(gap, [line, position]));
    const candidate = candidates.find((place) => place[0] === line && place[1] === position);
    return candidate ? weighted(span, candidate) : span.className ? span : word;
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

function context(set, index, wanted) {
  const [gap, candidates, all] = [set.gaps[index], shaded(set, index), contextLines(set, index, wanted)];
  const shown = element("div", { className: "context", tabIndex: -1 });
  if (followsOn(set, all.first)) {
    const onclick = () => {
      const longer = context(set, index, all.first - EARLIER);
      shown.replaceWith(longer);
      (longer.querySelector("button") ?? longer).focus();
    };
    shown.append(element("button", { type: "button", className: "earlier", onclick }, "Earlier sentences"));
  }
  all.forEach((line, at) => {
    const skipped = at > 0 ? line - all[at - 1] - 1 : 0;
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

/** What a system's weights mean, and whether they pick an antecedent. */
function explanation({ name, shares }, candidates) {
  if (candidates.length === 0) return `${name} had no candidate, and so chose no antecedent.`;
  const meaning = shares
    ? `${name} shares a weight of 100% among its candidates.`
    : `${name} gives each candidate a weight of its own, from 0 to 100%, so these need not sum to 100%.`;
  const high = candidates.filter(([, , weight]) => weight > HIGH).length;
  if (candidates[0][2] < CHOSEN) return `${meaning} It chose no antecedent: no weight reaches ${CHOSEN}%.`;
  if (high > 1) return `${meaning} It chose no single antecedent: ${high} have over ${HIGH}%.`;
  return `${meaning} Darker words weigh more.`;
}

function rankedCandidates(set, index, system) {
  const [gap, candidates] = [set.gaps[index], system.candidates[index]];
  const items = candidates.map((candidate, rank) => {
    const [line, position, weight] = candidate;
    const word = weighted(element("span", {}, sourceWords(set, line)[position] ?? ""), candidate);
    const isGold = isInAntecedent(gap, candidate);
    word.classList.toggle("antecedent", isGold);
    const about = element("small", {}, `(line ${line}${isGold ? ", gold" : ""})`);
    return element("li", {}, `${rank + 1}. `, word, ` ${weight}% `, about);
  });
  return [note(explanation(system, candidates)), element("ol", { className: "candidates", role: "list" }, ...items)];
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
    return element("tr", {}, element("th", { scope: "row", className: "stub stub-1" }, name), choice, ...cells);
  });
  const header = element("tr", {}, column("system", "stub stub-1"), column("choice", "stub"), ...classes);
  const ariaLabel = `Probabilities in percent for the gap in line ${line}`;
  const table = element("table", { ariaLabel }, element("thead", {}, header), element("tbody", {}, ...rows));
  return element("div", { className: "wide", role: "group", ariaLabel, tabIndex: 0 }, table);
}

/** All that is known of the gap with this index in a set. */
function example(set, index) {
  const gap = set.gaps[index];
  const title = `Line ${gap.line}: ${sourceWords(set, gap.line)[gap.source]} → ${data.classes[gap.gold]}`;
  const buckets = set.breakdowns.map(({ name, buckets, of }) => `${name}: ${buckets[of[index]]}`);
  return element(
    "article",
    { className: "example", tabIndex: -1, ariaLabel: title },
    element("h3", {}, title),
    note(buckets.join(" · ")),
    context(set, index),
    ...(gap.antecedent ? [goldAntecedent(set, gap)] : []),
    ...set.systems.flatMap((system) => (system.candidates[index] ? rankedCandidates(set, index, system) : [])),
    probabilities(set, index),
  );
}
