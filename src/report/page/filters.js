"use strict";
// The filters of a set. Each has a key in the URL, and a test of a gap for each of its values.

/** `options` are [value, text, test, any other system that it names]. A test takes a gap's index, and the systems that the filters name. */
function filter(key, label, options, system) {
  return { key, label, system, options: new Map(options.map(([value, text, test, other]) => [value, { text, test, other }])) };
}

function filtersOf(set) {
  const isRight = (system, gap) => system.choices[gap] === set.gaps[gap].gold;
  const classes = (of) => data.classes.map((name, index) => [name, name, (gap) => of(gap) === index]);
  const singles = set.systems.slice(0, set.singles);
  const together = [
    ["all right", (gap) => singles.every((system) => isRight(system, gap))],
    ["some right", (gap) => singles.some((system) => isRight(system, gap))],
    ["none right", (gap) => !singles.some((system) => isRight(system, gap))],
    ["disagree", (gap) => singles.some((system) => system.choices[gap] !== singles[0].choices[gap])],
  ];
  const breakdowns = set.breakdowns.map(({ name, buckets, of }) =>
    filter(`by.${name}`, name, buckets.map((bucket, index) => [bucket, bucket, (gap) => of[gap] === index])),
  );
  const systems = set.systems.flatMap((system, at) => {
    const unlike = set.systems
      .map((other, index) => [`unlike ${index + 1}`, `unlike ${other.name}`, (gap) => other.choices[gap] !== system.choices[gap], other])
      .filter((_, index) => index !== at);
    const verdicts = ["right", "wrong"].map((verdict) => [verdict, verdict, (gap) => isRight(system, gap) === (verdict === "right")]);
    return [
      filter(`verdict${at + 1}`, "is", verdicts, system),
      filter(`choice${at + 1}`, "chooses", [...classes((gap) => system.choices[gap]), ...unlike], system),
    ];
  });
  const either = data.classes.map((name, index) => [
    name,
    name,
    (gap, named) => set.gaps[gap].gold === index || named.some((system) => system.choices[gap] === index),
  ]);
  return [
    filter("gold", "gold class", classes((gap) => set.gaps[gap].gold)),
    filter("class", "gold or chosen", either),
    filter("systems", "single systems", together.map(([text, test]) => [text, text, test])),
    ...breakdowns,
    ...systems,
  ];
}

/** The controls of the filters, those of each system under its name. */
function controls(set, filters) {
  const control = ({ key, label, options }) => {
    const select = element("select", { name: key }, new Option("any", ""));
    options.forEach(({ text }, value) => select.append(new Option(text, value)));
    return element("label", {}, label, select);
  };
  const of = (system) => filters.filter((one) => one.system === system).map(control);
  return [...of(undefined), ...set.systems.map((system) => element("fieldset", {}, element("legend", {}, system.name), ...of(system)))];
}

/** The gaps that match a search: by their line, then by their sentence, and then by those shown before it. */
function search(set, gaps, query) {
  const [match, known] = [matcher(query), []];
  const kindOf = (line) => (known[line] ??= match(line, set.sentences[line]) ?? "none");
  const kinds = gaps.map((gap) => {
    const own = kindOf(set.gaps[gap].line);
    return own === "none" && contextLines(set, gap).some((line) => kindOf(line) === "text") ? "context" : own;
  });
  return ["line", "text", "context"].map((kind) => gaps.filter((_, at) => kinds[at] === kind));
}

/** The gaps that pass the filters as `state` sets them, and those filters in words. */
function select(set, filters, state) {
  const active = filters.flatMap(({ key, label, system, options }) => {
    const option = options.get(state.get(key));
    return option ? [{ ...option, system, words: [system?.name, label, option.text].filter(Boolean).join(" ") }] : [];
  });
  const named = active.flatMap(({ system, other }) => [system, other]).filter(Boolean);
  const gaps = [...set.gaps.keys()].filter((gap) => active.every(({ test }) => test(gap, named.length > 0 ? named : set.systems)));
  const [query, words] = [state.get("words")?.trim(), active.map(({ words }) => words)];
  if (!query) return { gaps, words };
  const found = search(set, gaps, query);
  const earlier = found[2].length > 0 ? `, which the last ${found[2].length} have only in their context` : "";
  return { gaps: found.flat(), words: [...words, `“${query}”${earlier}`] };
}
