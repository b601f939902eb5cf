//! The flags that say where predictions go.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use pronomix_task::{Error as FileError, Gaps, Pair, Posteriors, output, predictions};

#[derive(Args)]
pub struct PredictionOutputs {
    /// Where to write the predictions [default: standard output]
    #[arg(long, value_name = "PREDICTIONS")]
    out: Option<PathBuf>,
    /// Where to write the posterior table
    #[arg(long, value_name = "CSV")]
    posteriors: Option<PathBuf>,
}

impl PredictionOutputs {
    /// Predictions leave standard output to a table, if one is sent there.
    fn predictions(&self, more: Option<&Path>) -> Option<&Path> {
        let standard = Path::new("-");
        let is_free = ![self.posteriors.as_deref(), more].contains(&Some(standard));
        self.out.as_deref().or(is_free.then_some(standard))
    }

    pub fn check<'a>(&self, inputs: impl IntoIterator<Item = &'a PathBuf> + Clone) -> Result<()> {
        self.check_with(None, inputs)
    }

    /// The same beside a table of antecedents.
    pub fn check_with<'a>(
        &self,
        antecedents: Option<&Path>,
        inputs: impl IntoIterator<Item = &'a PathBuf> + Clone,
    ) -> Result<()> {
        let (out, posteriors) = (self.predictions(antecedents), self.posteriors.as_deref());
        output::check_distinct(out, antecedents, "--out and --antecedents")?;
        output::check_distinct(posteriors, antecedents, "--posteriors and --antecedents")?;
        output::check_distinct(out, posteriors, "--out and --posteriors")?;
        Ok(out
            .iter()
            .chain(&posteriors)
            .chain(&antecedents)
            .try_for_each(|path| output::check(path, inputs.clone()))?)
    }

    pub fn write(&self, pair: &Pair, gaps: &Gaps, table: &Posteriors) -> Result<()> {
        self.write_with(None, pair, gaps, table)
    }

    /// The same, and one more file.
    pub fn write_with(
        &self,
        more: Option<(&Path, Vec<u8>)>,
        pair: &Pair,
        gaps: &Gaps,
        table: &Posteriors,
    ) -> Result<()> {
        let csv = self.posteriors.as_deref().map(|path| (path, table.to_csv(pair)));
        let classes = self
            .predictions(more.as_ref().map(|(path, _)| *path))
            .map(|path| (path, predictions::format(pair, gaps, &table.decide()).into_bytes()));
        let outputs: Vec<_> = csv.into_iter().chain(more).chain(classes).collect();
        Ok(output::write_each(&outputs, |out, bytes| {
            out.write_all(bytes).map_err(FileError::writing(out.path()))
        })?)
    }
}
