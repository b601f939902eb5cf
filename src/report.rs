//! One self-contained page about some systems, and its plots as SVG files.

mod examples;
mod heat_map;
mod plots;
mod section;

use std::path::Path;

use pronomix_task::{Error as FileError, Pair, output};
pub use section::Section;

use crate::Result;
use crate::combine::Objective;
use crate::tables::{self, Style, Table, escape_html};

/// What a page shows.
pub struct Report<'a> {
    /// The language pair.
    pub pair: &'a Pair,
    /// One for each file, in order. All have the same systems.
    pub sections: Vec<Section<'a>>,
    /// What the λ curves measure.
    pub objective: Objective,
    /// The λ to mark on them.
    pub lambda: Option<f64>,
    /// How the mix was tuned, if that is known.
    pub tuning: Option<Table>,
}

/// A report, ready to be written.
pub struct Page {
    /// The page, with its plots, styles and script inside.
    pub html: String,
    /// Each plot's file name and SVG.
    pub plots: Vec<(String, String)>,
}

impl Page {
    fn heading(&mut self, text: &str) {
        self.html += &format!("<h2>{}</h2>\n", escape_html(text));
    }

    fn figures(&mut self, plots: impl IntoIterator<Item = (String, String)>) {
        self.html += "<div class=\"figures\">\n";
        for (name, svg) in plots {
            self.html +=
                &format!("<figure data-name=\"{}.svg\">{svg}</figure>\n", escape_html(&name));
            self.plots.push((name + ".svg", svg));
        }
        self.html += "</div>\n";
    }

    /// Writes each plot into `folder`, which is made if need be.
    pub fn save_plots(&self, folder: &Path) -> Result<()> {
        std::fs::create_dir_all(folder).map_err(FileError::writing(folder))?;
        Ok(self.plots.iter().try_for_each(|(name, svg)| output::write(&folder.join(name), svg))?)
    }
}

/// A system's part in a file name: its number, and whatever of its name is safe there.
fn file_part(index: usize, name: &str) -> String {
    let safe: String = name
        .chars()
        .take(40)
        .map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' })
        .collect();
    format!("{}-{}", index + 1, safe.trim_matches('-'))
}

impl Report<'_> {
    /// Draws the plots and writes the page.
    pub fn render(&self) -> Result<Page> {
        let title = format!("Pronoun prediction, {}", escape_html(self.pair.name()));
        let style = include_str!("report/page.css");
        let html = format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width\">\n\
             <title>{title}</title>\n<style>{style}</style>\n<h1>{title} <a href=\"#examples\">examples</a></h1>\n"
        );
        let mut page = Page { html, plots: Vec::new() };
        for Section { name, file, comparison, .. } in self.sections.iter().rev() {
            page.heading(&format!(
                "{name}: {}",
                file.path().file_name().unwrap_or_default().display()
            ));
            let tables = comparison.tables();
            page.html += &tables::render(&tables[..1], Style::Html);
            page.figures([(format!("{name}-f-scores"), plots::f_scores(comparison)?)]);
            page.html += &tables::render(&tables[1..], Style::Html);
            page.html += "<h3>Confusion: gold classes down the side, shaded by their share of the row</h3>\n";
            let maps = comparison.systems.iter().enumerate().map(|(index, system)| {
                Ok((
                    format!("{name}-confusion-{}", file_part(index, &system.name)),
                    heat_map::confusion(&system.name, &system.scores)?,
                ))
            });
            page.figures(maps.collect::<Result<Vec<_>>>()?);
        }
        self.add_tuning(&mut page)?;
        self.add_learning_curves(&mut page)?;

        // In JSON, `\u003c` is `<`: so no sentence can close the script element.
        let data =
            examples::to_json(self.pair, &self.sections)?.to_string().replace('<', "\\u003c");
        page.html += include_str!("report/browser.html");
        page.html += &format!(
            "<script type=\"application/json\" id=\"data\">{data}</script>\n<script>{}</script>\n</html>\n",
            include_str!("report/browser.js")
        );
        Ok(page)
    }

    fn add_tuning(&self, page: &mut Page) -> Result<()> {
        let curves: Vec<_> = self
            .sections
            .iter()
            .filter(|section| !section.curve.is_empty())
            .map(|section| (section.name, section.curve))
            .collect();
        if self.tuning.is_some() || !curves.is_empty() {
            page.heading("The mix");
        }
        page.html += &tables::render(self.tuning.as_slice(), Style::Html);
        if !curves.is_empty() {
            let first = &self.sections[0].entries[0].name;
            page.figures([(
                "lambda".to_owned(),
                plots::lambda(&curves, first, self.objective, self.lambda)?,
            )]);
        }
        Ok(())
    }

    fn add_learning_curves(&self, page: &mut Page) -> Result<()> {
        let entries = self
            .sections
            .first()
            .into_iter()
            .flat_map(|section| section.entries.iter().enumerate());
        let mut figures = Vec::new();
        for (index, entry) in entries.filter(|(_, entry)| !entry.curve.is_empty()) {
            for (figure, svg) in plots::learning(&entry.name, &entry.curve)? {
                figures.push((format!("learning-{figure}-{}", file_part(index, &entry.name)), svg));
            }
        }
        if !figures.is_empty() {
            page.heading("Learning curves");
            page.figures(figures);
        }
        Ok(())
    }
}
