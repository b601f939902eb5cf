//! An audit as text, as rows, as JSON and as a page.

use serde_json::{Value, json};

use super::comparison::named_differences;
use super::json::differences_in;
use super::pronoun_page::{Example, PronounPage, Row};
use super::tables::{
    Cell, Filter, Marked, Style, Table, csv_of, for_spreadsheet, one_line, render,
};
use crate::Result;
use crate::evaluate::Difference;
use crate::translations::Name;
use crate::translations::audit::{Audit, Audited, Finding};

const COLUMNS: [&str; 12] = [
    "line",
    "doubt",
    "pronoun",
    "written",
    "suggestion",
    "source",
    "translation",
    "previous",
    "start",
    "end",
    "antecedent",
    "system",
];
const DOUBT: &str = "A pronoun's doubt is the probability that it is wrong. Each pronoun was hidden from a multilingual encoder, \
    which compared it with its rivals and looked for its antecedent. A reference, other translations and a trained model count too, \
    where they were given. The weights of this evidence were fitted to the errors that professional raters marked in German.";

impl Finding {
    fn headline(&self) -> String {
        format!("{} → {}? (doubt {:.2})", self.translation.word, self.suggestion, self.doubt)
    }

    fn antecedent_in_words(&self) -> Option<String> {
        self.antecedent
            .as_ref()
            .map(|noun| format!("{} ({}, line {})", noun.word, noun.gender, noun.line))
    }

    fn row(&self, system: &str) -> Vec<Cell> {
        let Self { source, translation: own, .. } = self;
        let texts = [
            &source.word,
            &own.word,
            &self.suggestion,
            &source.sentence(),
            &own.sentence(),
            &own.previous,
        ];
        let mut row = vec![Cell::count(own.line), Cell::Number(self.doubt, 8)];
        row.extend(texts.map(Cell::text).into_iter().chain([own.start, own.end].map(Cell::count)));
        row.extend(
            [self.antecedent.as_ref().map_or("", |noun| &noun.word), system].map(Cell::text),
        );
        row
    }
}

impl Audit {
    /// How many pronouns are listed, of how many.
    pub fn summary(&self) -> String {
        let checked: usize = self.systems.iter().map(|system| system.pronouns).sum();
        format!(
            "Pronouns with a doubt of {} or more: {} of {checked}.",
            self.threshold,
            self.findings.len()
        )
    }

    /// Each translation's expected errors, and the differences between them.
    pub fn tables(&self) -> Vec<Table> {
        self.tables_by(|name| &name.full)
    }

    fn tables_by(&self, name: fn(&Name) -> &String) -> Vec<Table> {
        let title = format!(
            "Expected errors per 100 of the {} source pronouns",
            self.rates.source_pronouns
        );
        let mut rates =
            Table::new(&title, ["system", "errors", "low", "high", "checked", "listed"])
                .named("errors");
        for (at, (system, rate)) in self.systems.iter().zip(&self.rates.errors).enumerate() {
            let [value, low, high] = rate.with_ends().map(Cell::percent);
            let [low, high] =
                if self.rates.has_intervals { [low, high] } else { [Cell::Empty, Cell::Empty] };
            let listed = Cell::count(self.findings.iter().filter(|one| one.system == at).count());
            let cells =
                [Cell::text(name(&system.name)), value, low, high, Cell::count(system.pronouns)]
                    .map(Marked::from);
            rates.push_marked(
                cells
                    .into_iter()
                    .chain([listed.opening(Filter::default().with("system", &system.name.stem))]),
            );
        }
        rates.note(format!("These are sums of doubts. Low and high bound 95% intervals, from the jackknife over {}.", self.rates.groups));
        let describe = |one: &Difference| {
            let text =
                one.systems.map(|system| name(&self.systems[system].name).as_str()).join(" vs ");
            (text.clone(), Filter::default().with("differ", &text))
        };
        let tested = if self.rates.has_intervals { &self.rates.differences[..] } else { &[] };
        let differences = named_differences("expected errors", tested, describe);
        let files: Vec<_> = self.systems.iter().map(|system| &*system.name.full).collect();
        let tables = [rates, differences].into_iter().filter(|table| !table.is_empty());
        tables.map(|table| table.on("audit", &files.join(", "))).collect()
    }

    /// Each finding starts with `file:line:`, which editors can jump to. Several translations are compared.
    pub fn to_text(&self) -> String {
        let show = |one: &Finding| {
            let (own, file) = (&one.translation, &self.systems[one.system].file);
            let mut lines =
                vec![format!("{file}:{}:{}: {}", own.line, own.start + 1, one.headline())];
            lines.extend(
                (!own.previous.is_empty()).then(|| format!("    before       {}", own.previous)),
            );
            lines.push(format!("    source       {}", one.source.marked()));
            lines.push(format!("    translation  {}", own.marked()));
            lines.extend(one.antecedent_in_words().map(|noun| format!("    antecedent   {noun}")));
            lines.iter().map(|line| one_line(line) + "\n").collect::<String>() + "\n"
        };
        let tables = if self.systems.len() > 1 {
            render(&self.tables(), Style::Text) + "\n"
        } else {
            String::new()
        };
        self.findings.iter().map(show).collect::<String>() + &tables + &self.summary() + "\n"
    }

    fn rows(&self) -> impl Iterator<Item = Vec<Cell>> {
        let findings = self.findings.iter().map(|one| one.row(&self.systems[one.system].name.full));
        [COLUMNS.map(Cell::text).into()].into_iter().chain(findings)
    }

    /// A row for each finding.
    pub fn to_csv(&self) -> String {
        csv_of(self.rows())
    }

    /// The same with tabs. No cell is quoted, so none may start with a quote.
    pub fn to_tsv(&self) -> String {
        let text = |text: &str| {
            if text.starts_with('"') {
                format!("'{}", one_line(text))
            } else {
                for_spreadsheet(text)
            }
        };
        self.rows()
            .map(|row| row.iter().map(|cell| cell.show(text)).collect::<Vec<_>>().join("\t") + "\n")
            .collect()
    }

    /// All the figures and the findings, each with its evidence.
    pub fn to_json(&self) -> Value {
        let system = |(at, own): (usize, &Audited)| {
            json!({
                "name": own.name.full, "file": own.file, "pronouns": own.pronouns, "expected_errors": own.expected_errors,
                "errors_per_source_pronoun": self.rates.errors.get(at),
            })
        };
        let finding = |one: &Finding| {
            let mut all = json!({ "system": self.systems[one.system].name.full, "line": one.translation.line });
            json!(one)
                .as_object()
                .into_iter()
                .flatten()
                .for_each(|(key, value)| all[key] = value.clone());
            all
        };
        json!({
            "threshold": self.threshold, "source_pronouns": self.rates.source_pronouns,
            "systems": self.systems.iter().enumerate().map(system).collect::<Value>(),
            "differences": differences_in("errors_per_source_pronoun", &self.rates.differences),
            "findings": self.findings.iter().map(finding).collect::<Value>(),
        })
    }

    fn example<'a>(&'a self, one: &'a Finding) -> Example<'a> {
        let name = &self.systems[one.system].name.stem;
        let percent = |(form, p): (&String, &Value)| {
            format!("{form} {:.0}%", 100.0 * p.as_f64().unwrap_or_default())
        };
        let forms = one.probabilities.iter().map(percent).collect::<Vec<_>>().join(", ");
        let noun = one
            .antecedent_in_words()
            .map_or("No antecedent was found".to_owned(), |noun| format!("Antecedent: {noun}"));
        let tags =
            Filter::default().with("system", name).with("pronoun", &one.source.word.to_lowercase());
        let tags = tags
            .with("written", &one.evidence.forms[one.evidence.written])
            .with("suggestion", &one.suggestion.to_lowercase());
        Example {
            title: format!(
                "Line {}, from character {}: {}",
                one.translation.line,
                one.translation.start + 1,
                one.headline()
            ),
            rows: vec![
                Row { name: "source", text: &one.source, note: String::new(), is_wrong: false },
                Row {
                    name,
                    text: &one.translation,
                    note: format!("{noun}. The evidence gives {forms}."),
                    is_wrong: one.doubt >= 0.5,
                },
            ],
            tags: tags.0,
            csv: csv_of([one.row(name)]),
        }
    }

    /// A self-contained page.
    pub fn to_html(&self) -> Result<String> {
        let names: Vec<_> = self.systems.iter().map(|system| &*system.name.stem).collect();
        let filters = [
            ("system", "system"),
            ("pronoun", "source pronoun"),
            ("written", "written"),
            ("suggestion", "suggestion"),
        ];
        PronounPage {
            title: format!(
                "Doubtful pronouns in {}",
                if names.len() > 3 {
                    format!("{} translations", names.len())
                } else {
                    names.join(", ")
                }
            ),
            introduction: vec![
                self.summary() + " The most doubtful comes first.",
                DOUBT.to_owned(),
            ],
            tables: self.tables_by(|name| &name.stem),
            filters: filters.map(|(key, label)| (key.to_owned(), label.to_owned())).into(),
            examples: self.findings.iter().map(|one| self.example(one)).collect(),
            csv_header: csv_of([COLUMNS.map(Cell::text).into()]),
        }
        .render()
    }
}
