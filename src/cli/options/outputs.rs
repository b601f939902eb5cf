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
    /// Predictions leave standard output to the table, if that is sent there.
    fn predictions(&self) -> Option<&Path> {
        let standard = Path::new("-");
        self.out.as_deref().or((self.posteriors.as_deref() != Some(standard)).then_some(standard))
    }

    pub fn check<'a>(&self, inputs: impl IntoIterator<Item = &'a PathBuf> + Clone) -> Result<()> {
        let (out, posteriors) = (self.predictions(), self.posteriors.as_deref());
        output::check_distinct(out, posteriors, "--out and --posteriors")?;
        Ok(out
            .iter()
            .chain(&posteriors)
            .try_for_each(|path| output::check(path, inputs.clone()))?)
    }

    pub fn write(&self, pair: &Pair, gaps: &Gaps, table: &Posteriors) -> Result<()> {
        let csv = self.posteriors.as_deref().map(|path| (path, table.to_csv(pair)));
        let classes = self
            .predictions()
            .map(|path| (path, predictions::format(pair, gaps, &table.decide()).into_bytes()));
        let outputs: Vec<_> = csv.into_iter().chain(classes).collect();
        Ok(output::write_each(&outputs, |out, bytes| {
            out.write_all(bytes).map_err(FileError::writing(out.path()))
        })?)
    }
}
