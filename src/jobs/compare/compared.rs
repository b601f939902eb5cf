//! The result of `compare` or `score-mt`, and writing its files.

use std::fs;
use std::path::{Path, PathBuf};

use pronomix_task::{Error as FileError, output};

use crate::error::ensure;
use crate::evaluate::Analysis;
use crate::report::Report;
use crate::store::{Files, Outputs, StalePlots};
use crate::translations::apt::Apt;
use crate::{Progress, Result};

/// The files that a comparison may write.
#[derive(Clone, Debug, Default)]
pub struct ReportFiles {
    /// A CSV file with a row for each gap.
    pub gaps: Option<PathBuf>,
    /// The page.
    pub html: Option<PathBuf>,
    /// The folder for the plots and their numbers; by default one beside the page.
    pub plots: Option<PathBuf>,
}

impl ReportFiles {
    /// Adds those whose names are known before the work, and checks them against the inputs.
    pub(crate) fn declare(&self, files: &mut Files) -> Result<()> {
        files.write("--html", &self.html).write("--gaps", &self.gaps).check()
    }
}

/// A comparison whose files are not written yet.
pub struct Compared {
    /// The systems' scores and differences.
    pub analysis: Analysis,
    /// What the job reads and writes.
    pub(crate) files: Files,
    pub(crate) apt: Option<Apt>,
    pub(crate) outputs: ReportFiles,
}

impl Compared {
    /// Its tables and its page.
    pub fn report(&self) -> Report<'_> {
        Report { sets: std::slice::from_ref(&self.analysis), tuned: None, apt: self.apt.as_ref() }
    }

    /// The files that it was made from.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.files.inputs
    }

    /// Writes all its files and prints `text`, or does none of it.
    pub fn write(&self, text: String, progress: Progress) -> Result<()> {
        let (ReportFiles { gaps, html, plots: chosen }, mut outputs) =
            (&self.outputs, Outputs::default());
        if let Some(path) = gaps {
            outputs.add(path, self.analysis.gaps_to_csv(false)?);
        }
        // `score-mt` writes only the page.
        let beside = html.as_ref().filter(|html| !output::is_stream(html) && self.apt.is_none());
        let beside = beside.filter(|_| chosen.is_none());
        let folder = chosen.clone().or(beside.map(|html| plots_beside(html)).transpose()?);
        let mut plots = Vec::new();
        if html.is_some() || folder.is_some() {
            let page = self.report().page()?;
            html.iter().for_each(|path| outputs.add(path, page.html.as_str()));
            plots = page.plots;
        }
        let Some(folder) = folder else {
            outputs.print(text);
            return outputs.write();
        };
        let paths: Vec<_> = plots.iter().map(|(name, _)| folder.join(name)).collect();
        let uses = self.files.inputs.iter().chain(gaps).chain(html).chain(&paths);
        let stale = StalePlots::find(&folder, &uses.cloned().collect::<Vec<_>>());
        let is_new = !folder.exists();
        paths.iter().zip(plots).for_each(|(path, (_, contents))| outputs.add(path, contents));
        outputs.print(text);
        fs::create_dir_all(&folder).map_err(FileError::writing(&folder))?;
        let written =
            self.files.clone().write("--plots", paths).check().and_then(|()| outputs.write());
        match &written {
            Err(error) if !output::is_closed_pipe(error) => {
                // This removes only a folder that was left empty.
                drop(is_new.then(|| fs::remove_dir(&folder)))
            }
            _ => stale.clear(chosen.is_some(), progress)?,
        }
        written
    }
}

/// `NAME.plots` for the page `NAME.html`, and also for the page `NAME`, unless both exist.
fn plots_beside(page: &Path) -> Result<PathBuf> {
    let has_ending = page.extension().is_some_and(|ending| ending == "html");
    let bare = if has_ending { page.with_extension("") } else { page.to_owned() };
    let twin = if has_ending { bare.clone() } else { bare.with_added_extension("html") };
    let folder = bare.with_added_extension("plots");
    let is_page =
        || twin.is_file() && fs::read(&twin).is_ok_and(|text| text.starts_with(b"<!doctype html>"));
    ensure!(
        !(folder.exists() && is_page()),
        "{} holds the plots of {}; choose another --html, or give --plots",
        folder.display(),
        twin.display()
    );
    Ok(folder)
}
