//! Translations' scores against a reference, as tables, as JSON and as a page.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use strum::VariantArray;

use super::comparison::{named_differences, with_interval};
use super::json::differences_in;
use super::pronoun_page::{Example, PronounPage, Row};
use super::tables::{Cell, Filter, Marked, Table, csv_of, one_line};
use crate::Result;
use crate::evaluate::{Analysis, Difference};
use crate::translations::Name;
use crate::translations::apt::{Apt, CASES, Outcome, Pronoun, Verdict};

const COLUMNS: [&str; 9] =
    ["system", "line", "start", "end", "verdict", "written", "reference", "source", "translation"];
/// What stands for the reference's pronoun where it has none.
const NO_PRONOUN: &str = "(no pronoun)";

fn of_system(key: &str, system: usize, value: &str) -> Filter {
    Filter::default().with(&format!("{key}{}", system + 1), value)
}

fn comparison(apt: &Apt, [one, other]: [usize; 2], name: fn(&Name) -> &String) -> String {
    format!("{} vs {}", name(&apt.systems[one].0), name(&apt.systems[other].0))
}

/// By each of the two measures: the scores, what they are made of, and the differences.
pub(super) fn tables(apt: &Apt, analysis: &Analysis, name: fn(&Name) -> &String) -> Vec<Table> {
    let names: Vec<_> = apt.systems.iter().map(|(own, _)| name(own).as_str()).collect();
    let method = format!("Low and high bound 95% intervals, from {}.", analysis.comparison.method);
    let (all, scored) =
        (apt.pronouns.len(), apt.pronouns.iter().filter(|one| one.expected.is_some()).count());

    let title =
        format!("Correct pronouns, of the {scored} that the reference translates by a pronoun");
    let mut correct =
        Table::new(&title, ["system", "correct", "low", "high", "wrong", "no pronoun", "APT"])
            .named("correct");
    for (system, &score) in apt.correct.scores.iter().enumerate() {
        let errors = of_system("verdict", system, "an error");
        let counts = [Verdict::Wrong, Verdict::Missing].map(|verdict| {
            Cell::count(apt.count(system, |own| own.verdict == verdict)).opening(of_system(
                "verdict",
                system,
                verdict.into(),
            ))
        });
        let beside = Cell::percent(apt.apt.scores[system].value).into();
        let cells = with_interval(score, &errors).into_iter().chain(counts).chain([beside]);
        correct.push_marked([Cell::text(names[system]).into()].into_iter().chain(cells));
    }
    correct.note(&method);
    correct.note(match apt.rules.encoder {
        Some(_) => "A pronoun is correct if it is like the reference's, or agrees with its own antecedent.",
        None => "A pronoun is correct if it is like the reference's. With --encoder, so is one that agrees with its own antecedent.",
    });
    correct.note("Where a system has no pronoun it often has a good paraphrase, so compare the wrong ones too.");
    correct.signature = Some(apt.correct.signature.clone());

    let counts = |key: &str, value: &str, test: &dyn Fn(&Outcome) -> bool| -> Vec<Marked> {
        (0..names.len())
            .map(|system| {
                Cell::count(apt.count(system, test)).opening(of_system(key, system, value))
            })
            .collect()
    };
    let mut verdicts =
        Table::new("Verdicts", ["verdict"].iter().chain(&names).copied()).named("verdicts");
    for verdict in Verdict::VARIANTS {
        let text: &str = verdict.into();
        verdicts.push_marked([Cell::text(text).into()].into_iter().chain(counts(
            "verdict",
            text,
            &|own| own.verdict == *verdict,
        )));
    }
    verdicts.note("Where the reference has no pronoun, a translation's is not scored.");

    let title = format!("APT, the accuracy of pronoun translation, on {all} pronouns");
    let mut scores = Table::new(&title, ["system", "APT", "low", "high"]).named("apt");
    for (system, &score) in apt.apt.scores.iter().enumerate() {
        let cells = with_interval(score, &of_system("case", system, "not identical"));
        scores.push_marked([Cell::text(names[system]).into()].into_iter().chain(cells));
    }
    scores.note(method);
    scores.note("By default even the reference earns nothing where it has no pronoun.");
    scores.signature = Some(apt.apt.signature.clone());

    let mut cases =
        Table::new("Cases", ["case", "weight"].iter().chain(&names).copied()).named("cases");
    for (case, text) in CASES.into_iter().enumerate() {
        let first = [Cell::text(text), Cell::Number(apt.rules.weights[case], 2)].map(Marked::from);
        cases.push_marked(first.into_iter().chain(counts("case", text, &|own| own.case == case)));
    }

    let describe = |one: &Difference| {
        let text = comparison(apt, one.systems, name);
        (text.clone(), Filter::default().with("differ", &text))
    };
    let first = named_differences("correct pronouns", &apt.correct.differences, describe)
        .named("correct-differences");
    let second = named_differences("APT", &apt.apt.differences, describe).named("apt-differences");
    [correct, verdicts, first, scores, cases, second]
        .into_iter()
        .filter(|table| !table.is_empty())
        .collect()
}

fn row(name: &str, pronoun: &Pronoun, own: &Outcome) -> Vec<Cell> {
    let places = [own.text.line, own.text.start, own.text.end].map(Cell::count);
    let texts = [
        <&str>::from(own.verdict),
        &own.text.word,
        &pronoun.reference.word,
        &pronoun.source.sentence(),
        &own.text.sentence(),
    ]
    .map(Cell::text);
    [Cell::text(name)].into_iter().chain(places).chain(texts).collect()
}

pub(super) fn errors(apt: &Apt) -> Table {
    let mut table = Table::new("Errors", COLUMNS).named("errors");
    for (system, pronoun, own) in apt.errors() {
        table.push_marked(
            row(&apt.systems[system].0.full, pronoun, own).into_iter().map(Marked::from),
        );
    }
    table
}

/// Each error starts with `file:line:`, which editors can jump to.
pub(super) fn errors_as_text(apt: &Apt) -> String {
    let show = |(system, pronoun, own): (usize, &Pronoun, &Outcome)| {
        let written = if own.verdict == Verdict::Missing { "no pronoun" } else { &own.text.word };
        let lines = [
            format!(
                "{}:{}: {written}, where the reference has {}",
                apt.systems[system].1, own.text.line, pronoun.reference.word
            ),
            format!("    source       {}", pronoun.source.marked()),
            format!("    translation  {}", own.text.marked()),
        ];
        lines.iter().map(|line| one_line(line) + "\n").collect::<String>() + "\n"
    };
    apt.errors().map(show).collect()
}

pub(super) fn to_json(apt: &Apt, analysis: &Analysis) -> Value {
    let system = |(at, (name, _)): (usize, &(Name, String))| {
        let verdicts = Verdict::VARIANTS.iter().map(|verdict| {
            (
                json!(verdict).as_str().unwrap_or_default().to_owned(),
                apt.count(at, |own| own.verdict == *verdict),
            )
        });
        json!({
            "name": name.full, "correct": apt.correct.scores.get(at), "verdicts": verdicts.collect::<Value>(),
            "apt": apt.apt.scores[at], "cases": (0..CASES.len()).map(|case| apt.count(at, |own| own.case == case)).collect::<Value>(),
        })
    };
    let error = |(system, pronoun, own): (usize, &Pronoun, &Outcome)| {
        json!({
            "system": apt.systems[system].0.full, "verdict": own.verdict,
            "source": pronoun.source, "reference": pronoun.reference, "translation": own.text,
        })
    };
    json!({
        "pronouns": apt.pronouns.len(), "cases": CASES, "weights": apt.rules.weights, "method": analysis.comparison.method,
        "systems": apt.systems.iter().enumerate().map(system).collect::<Value>(),
        "differences": differences_in("apt", &apt.apt.differences), "signature": apt.apt.signature.clone(),
        "correct_differences": differences_in("correct", &apt.correct.differences),
        "correct_signature": apt.correct.signature.clone(),
        "errors": apt.errors().map(error).collect::<Value>(),
    })
}

/// The errors for each of the reference's pronouns.
fn by_pronoun(apt: &Apt) -> Table {
    let header = ["the reference has", "times"]
        .into_iter()
        .chain(apt.systems.iter().map(|(name, _)| &*name.stem));
    let mut table =
        Table::new("Errors by the reference's pronoun", header).named("errors-by-pronoun");
    for word in apt.pronouns.iter().filter_map(|one| one.expected.as_ref()).collect::<BTreeSet<_>>()
    {
        let own = || apt.pronouns.iter().filter(|one| one.expected.as_ref() == Some(word));
        let errors = (0..apt.systems.len()).map(|system| {
            let count =
                Cell::count(own().filter(|one| one.outcomes[system].verdict.is_error()).count());
            count.opening(of_system("verdict", system, "an error").with("reference", word))
        });
        let first = [
            Cell::text(word).into(),
            Cell::count(own().count()).opening(Filter::default().with("reference", word)),
        ];
        table.push_marked(first.into_iter().chain(errors));
    }
    table
}

fn example<'a>(apt: &'a Apt, pronoun: &'a Pronoun) -> Example<'a> {
    let Pronoun { source, reference, expected, outcomes } = pronoun;
    let plain = |name, text| Row { name, text, note: String::new(), is_wrong: false };
    let (mut rows, mut csv) =
        (vec![plain("source", source), plain("reference", reference)], Vec::new());
    let mut tags = Filter::default()
        .with("pronoun", &source.word.to_lowercase())
        .with("reference", expected.as_deref().unwrap_or(NO_PRONOUN))
        .0;
    for (system, (own, (name, _))) in outcomes.iter().zip(&apt.systems).enumerate() {
        let (verdict, case): (&str, _) = (own.verdict.into(), CASES[own.case]);
        rows.push(Row {
            name: &name.stem,
            text: &own.text,
            note: format!("{verdict}; APT: {case}"),
            is_wrong: own.verdict.is_error(),
        });
        csv.push(row(&name.stem, pronoun, own));
        let verdicts = own.verdict.is_error().then_some("an error").into_iter().chain([verdict]);
        tags.extend(verdicts.flat_map(|value| of_system("verdict", system, value).0));
        let cases = (own.case > 0).then_some("not identical").into_iter().chain([case]);
        tags.extend(cases.flat_map(|value| of_system("case", system, value).0));
        let unlike = (0..system).filter(|&other| {
            (outcomes[other].case, outcomes[other].verdict) != (own.case, own.verdict)
        });
        // Each measure's table names the two in its own order.
        let is_listed = |two: &[usize; 2]| {
            [&apt.apt, &apt.correct]
                .iter()
                .flat_map(|by| &by.differences)
                .any(|one| one.systems == *two)
        };
        let pairs = unlike.flat_map(|other| [[system, other], [other, system]]).filter(is_listed);
        tags.extend(
            pairs.map(|two| ("differ".to_owned(), comparison(apt, two, |name| &name.stem))),
        );
    }
    let title = format!(
        "Line {}: {} → {}",
        source.line,
        source.word,
        expected.as_ref().map_or(NO_PRONOUN, |_| &reference.word)
    );
    Example { title, rows, tags, csv: csv_of(csv) }
}

pub(super) fn page(apt: &Apt, analysis: &Analysis) -> Result<String> {
    let mut tables = tables(apt, analysis, |name| &name.stem);
    tables.insert(tables.len().min(2), by_pronoun(apt));
    let shared = [
        ("pronoun", "source pronoun"),
        ("reference", "the reference has"),
        ("differ", "systems differ"),
    ];
    let mut filters = Vec::from(shared.map(|(key, label)| (key.to_owned(), label.to_owned())));
    for (number, (name, _)) in (1..).zip(&apt.systems) {
        filters.push((format!("verdict{number}"), format!("{}: verdict", name.stem)));
        filters.push((format!("case{number}"), format!("{}: APT", name.stem)));
    }
    let introduction = "Each source pronoun is followed into the reference and into every translation. Scores are in percent. \
        Click a count to see those pronouns, a score to see those that lower it, or a difference to see where two systems differ.";
    PronounPage {
        title: format!("Pronouns against a reference, {}", analysis.pair.languages()),
        introduction: vec![introduction.to_owned()],
        examples: apt.pronouns.iter().map(|one| example(apt, one)).collect(),
        csv_header: csv_of([COLUMNS.map(Cell::text).into()]),
        tables: tables.into_iter().map(|table| analysis.with_file(table)).collect(),
        filters,
    }
    .render()
}
