//! The parts that all pages have: templates, and tables and plots with buttons that save them.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use minijinja::Environment;
use minijinja::value::Serde;
use serde::Serialize;
use serde_json::{Value, json};

use super::plots::{About, Plot};
use super::tables::{self, Style, Table, file_part};
use crate::evaluate::Analysis;
use crate::{Error, Result};

const TEMPLATES: [(&str, &str); 4] = [
    ("blocks.html", include_str!("page/blocks.html")),
    ("frame.html", include_str!("page/frame.html")),
    ("page.html", include_str!("page/page.html")),
    ("pronouns.html", include_str!("page/pronouns.html")),
];

/// Fills the template of that name, and gives it the style.
pub(super) fn fill(name: &str, mut context: Value) -> Result<String> {
    context["style"] = include_str!("page/style.css").into();
    let mut templates = Environment::new();
    TEMPLATES
        .iter()
        .try_for_each(|&(name, text)| templates.add_template(name, text))
        .map_err(refuse)?;
    let page = templates.get_template(name).and_then(|template| template.render(Serde(&context)));
    Ok(page.map_err(refuse)? + "\n")
}

/// In JSON, `\u003c` is `<`: so no sentence can close the script element.
pub(super) fn for_script(data: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(data).map_err(refuse)?.replace('<', "\\u003c"))
}

fn refuse(error: impl std::error::Error) -> Error {
    Error::Request(format!("cannot write the report: {error}"))
}

/// Makes the blocks of a template, and keeps what their buttons save.
#[derive(Default)]
pub(super) struct Blocks {
    /// A PDF is in Base64.
    pub downloads: BTreeMap<String, String>,
    pub plots: Vec<(String, Vec<u8>)>,
}

impl Blocks {
    /// With a `set`, its cells lead to the examples.
    pub fn table(&mut self, table: &Table, set: Option<&Analysis>) -> Value {
        // The page names any overlap at its top, and a saved table needs to name it itself.
        let saved = set.map_or_else(|| table.clone(), |set| set.with_file(table.clone()));
        self.linked_table([table, &saved], set.map(|set| set.name.as_str()))
    }

    /// One table is `shown`, and the other is what its buttons save.
    pub fn linked_table(&mut self, [shown, saved]: [&Table; 2], set: Option<&str>) -> Value {
        let parts =
            set.into_iter().filter(|name| !name.is_empty()).chain([saved.name.as_str(), "table"]);
        let stem = parts.map(file_part).collect::<Vec<_>>().join("-");
        let latex =
            self.offer(&stem, "tex", tables::render(std::slice::from_ref(saved), Style::Latex));
        let csv = self.offer(&stem, "csv", tables::to_csv(saved));
        json!({
            "title": shown.title, "table": tables::linked_html(shown, set),
            "downloads": { "LaTeX": latex, "CSV": csv },
        })
    }

    pub fn plot(&mut self, Plot { about, svg, pdf, csv }: Plot) -> Value {
        let About { name, title, .. } = about;
        let downloads = json!({
            "PDF": self.offer(&name, "pdf", BASE64_STANDARD.encode(&pdf)),
            "SVG": self.offer(&name, "svg", svg.clone()),
            "CSV": self.offer(&name, "csv", csv.clone()),
        });
        let block = json!({ "title": title, "plot": svg, "downloads": downloads });
        let files = [("svg", svg.into()), ("pdf", pdf), ("csv", csv.into())];
        self.plots.extend(files.map(|(ending, bytes)| (format!("{name}.{ending}"), bytes)));
        block
    }

    /// Keeps a file for a button, under a name that no other has.
    fn offer(&mut self, stem: &str, ending: &str, contents: String) -> String {
        let mut name = format!("{stem}.{ending}");
        if self.downloads.contains_key(&name) {
            name = format!("{stem}-{}.{ending}", self.downloads.len());
        }
        self.downloads.insert(name.clone(), contents);
        name
    }
}
