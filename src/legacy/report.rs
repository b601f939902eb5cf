//! A report of comparisons that have been made already.

use std::path::Path;

use pronomix_task::{Error as FileError, Gaps, Pair, TaskFile, output};

use crate::Result;
use crate::combine::{Objective, Point};
use crate::compare::{Analysis, Comparison, Entry, Options};
use crate::report::Rendered;
use crate::tables::Table;

pub struct Section<'a> {
    pub name: &'a str,
    pub file: &'a TaskFile,
    pub gaps: &'a Gaps,
    pub entries: &'a [Entry],
    pub comparison: &'a Comparison,
    pub curve: &'a [Point],
}

pub struct Report<'a> {
    pub pair: &'a Pair,
    pub sections: Vec<Section<'a>>,
    pub objective: Objective,
    pub lambda: Option<f64>,
    pub tuning: Option<Table>,
}

pub struct Page {
    pub html: String,
    pub plots: Vec<(String, String)>,
}

impl Page {
    pub fn save_plots(&self, folder: &Path) -> Result<()> {
        std::fs::create_dir_all(folder).map_err(FileError::writing(folder))?;
        Ok(self.plots.iter().try_for_each(|(name, svg)| output::write(&folder.join(name), svg))?)
    }
}

impl From<Rendered> for Page {
    fn from(Rendered { html, mut plots }: Rendered) -> Self {
        plots.retain(|(name, _)| name.ends_with(".svg"));
        Self { html, plots }
    }
}

impl Report<'_> {
    pub fn render(&self) -> Result<Page> {
        let analyse = |section: &Section<'_>| {
            let (mut systems, mut options) = (section.entries.to_vec(), Options::default());
            options.mix = systems.pop_if(|_| section.comparison.mix_is_tuned);
            // The section's own comparison takes the place of this one.
            options.resampling.resamples = 0;
            let mut analysis = Analysis::new(
                section.name,
                self.pair,
                section.file,
                section.gaps,
                systems,
                options,
            )?;
            (analysis.comparison, analysis.signature) = (section.comparison.clone(), String::new());
            analysis.curves = vec![(section.name.to_owned(), section.curve.to_vec())];
            analysis.curves.retain(|(_, curve)| !curve.is_empty());
            (analysis.objective, analysis.lambda) = (self.objective, self.lambda);
            Ok(analysis)
        };
        let analyses = self.sections.iter().map(analyse).collect::<Result<Vec<_>>>()?;
        Ok(Rendered::with_tuning(self.pair, &analyses, self.tuning.clone())?.into())
    }
}
