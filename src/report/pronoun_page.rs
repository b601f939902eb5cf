//! The page of `audit` and of `score-mt`: some tables, and pronouns in their sentences.

use serde::Serialize;
use serde_json::json;

use super::blocks::{Blocks, fill, for_script};
use super::tables::{Filter, Table};
use crate::Result;
use crate::translations::Excerpt;

/// One text's sentence.
#[derive(Serialize)]
pub(super) struct Row<'a> {
    pub name: &'a str,
    pub text: &'a Excerpt,
    /// What is said of its pronoun.
    pub note: String,
    pub is_wrong: bool,
}

/// One pronoun.
#[derive(Serialize)]
pub(super) struct Example<'a> {
    pub title: String,
    pub rows: Vec<Row<'a>>,
    /// The settings of the filters that it passes.
    pub tags: Vec<(String, String)>,
    /// Its rows in the file that the page saves.
    pub csv: String,
}

#[derive(Default)]
pub(super) struct PronounPage<'a> {
    pub title: String,
    /// The paragraphs under the title.
    pub introduction: Vec<String>,
    pub tables: Vec<Table>,
    /// Each filter's key in the URL, and its label. Its options are the values of the tags.
    pub filters: Vec<(String, String)>,
    pub examples: Vec<Example<'a>>,
    /// The first line of the file that the page saves.
    pub csv_header: String,
}

impl PronounPage<'_> {
    pub fn render(mut self) -> Result<String> {
        let is_empty = |filter: &Filter| {
            !self.examples.iter().any(|one| filter.0.iter().all(|tag| one.tags.contains(tag)))
        };
        self.tables.iter_mut().for_each(|table| table.unlink(is_empty));
        let mut blocks = Blocks::default();
        let tables = self.tables.iter().filter(|table| !table.is_empty());
        let tables: Vec<_> =
            tables.map(|table| blocks.linked_table([table; 2], Some(""))).collect();
        let data = json!({
            "filters": self.filters, "examples": self.examples, "header": self.csv_header, "downloads": blocks.downloads,
        });
        let context = json!({
            "title": self.title, "introduction": self.introduction, "tables": tables, "data": for_script(&data)?,
            "scripts": [include_str!("page/common.js"), include_str!("page/search.js"), include_str!("page/navigation.js"), include_str!("page/pronouns.js")],
        });
        fill("pronouns.html", context)
    }
}
