//! An audit as text, as TSV and as a page.

use serde_json::json;

use super::page::fill;
use super::tables::one_line;
use crate::Result;
use crate::translations::audit::{Audit, Finding};

impl Audit {
    pub fn summary(&self) -> String {
        let Self { pronouns, threshold, findings, .. } = self;
        format!("Pronouns with a doubt of {threshold} or more: {} of {pronouns}.", findings.len())
    }

    /// Each finding starts with `file:line:`, which editors can jump to.
    pub fn to_text(&self) -> String {
        let show = |one: &Finding| {
            let Finding { line, doubt, suggestion, source, translation, previous, .. } = one;
            let word = if translation.word.is_empty() { "nothing" } else { &translation.word };
            let mut lines =
                vec![format!("{}:{line}: {word} → {suggestion}? (doubt {doubt:.2})", self.file)];
            lines.extend((!previous.is_empty()).then(|| format!("    before       {previous}")));
            lines.push(format!("    source       {}", source.marked()));
            lines.push(format!("    translation  {}", translation.marked()));
            lines.iter().map(|line| one_line(line) + "\n").collect::<String>() + "\n"
        };
        self.findings.iter().map(show).collect::<String>() + &self.summary() + "\n"
    }

    pub fn to_tsv(&self) -> String {
        // A spreadsheet would run a cell that starts with one of these, and a quote opens a cell.
        let cell = |text: &str| match one_line(text) {
            text if text.starts_with(['=', '+', '-', '@', '"']) => format!("'{text}"),
            text => text,
        };
        let row = |one: &Finding| {
            let Finding { line, doubt, suggestion, source, translation, previous, .. } = one;
            let (whole, translated) = (source.marked(), translation.marked());
            let texts =
                [&source.word, &translation.word, suggestion, &whole, &translated, previous];
            format!("{line}\t{doubt:.4}\t{}\n", texts.map(|text| cell(text)).join("\t"))
        };
        let header = "line\tdoubt\tpronoun\twritten\tsuggestion\tsource\ttranslation\tprevious\n";
        header.to_owned() + &self.findings.iter().map(row).collect::<String>()
    }

    pub fn to_html(&self) -> Result<String> {
        let context = json!({ "audit": self, "summary": self.summary() });
        fill(include_str!("page/audit.html"), context)
    }
}
