//! Notes, warnings and progress bars, all on standard error.

use std::fmt::Display;
use std::io::Write;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// Tells the user how a job goes. Bars are drawn only on a terminal.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    notes: bool,
    warnings: bool,
}

impl Progress {
    /// Says nothing.
    pub fn silent() -> Self {
        Self { notes: false, warnings: false }
    }

    /// Gives warnings and, unless `quiet`, notes and bars.
    pub fn standard_error(quiet: bool) -> Self {
        Self { notes: !quiet, warnings: true }
    }

    /// The same without warnings.
    #[doc(hidden)]
    pub fn without_warnings(self) -> Self {
        Self { warnings: false, ..self }
    }

    /// Says what is being done.
    pub fn note(&self, message: impl Display) {
        if self.notes {
            say(message);
        }
    }

    /// Says what may make a result other than the user expects.
    pub fn warn(&self, message: impl Display) {
        if self.warnings {
            say(format_args!("warning: {message}"));
        }
    }

    /// Says so if a file has no document ids.
    #[doc(hidden)]
    pub fn note_missing_documents(&self, gaps: &pronomix_task::Gaps) {
        if !gaps.has_document_ids() {
            self.note(format!(
                "{} has no document ids (--doc-ids): it counts as one document",
                gaps.path().display()
            ));
        }
    }

    /// A bar for work of a known length; it vanishes when dropped.
    #[cfg(feature = "networks")]
    pub(crate) fn bar(&self, label: &str) -> ProgressBar {
        self.styled(label, "{prefix} [{bar:24}] {percent:>3}%, {eta} left  {wide_msg}")
    }

    /// A spinner for work of unknown length; it vanishes when dropped.
    #[doc(hidden)]
    pub fn spinner(&self, label: &str) -> ProgressBar {
        let spinner = self.styled(label, "{spinner} {prefix}, {elapsed}");
        if !spinner.is_hidden() {
            spinner.enable_steady_tick(Duration::from_millis(150));
        }
        spinner
    }

    fn styled(&self, label: &str, template: &str) -> ProgressBar {
        let target =
            if self.notes { ProgressDrawTarget::stderr() } else { ProgressDrawTarget::hidden() };
        let style = ProgressStyle::with_template(template)
            .expect("the templates are valid")
            .progress_chars("=> ");
        ProgressBar::with_draw_target(None, target)
            .with_style(style)
            .with_prefix(label.to_owned())
            .with_finish(ProgressFinish::AndClear)
    }
}

/// Nobody may be listening any more, which is no reason to stop the job.
fn say(message: impl Display) {
    let _ = std::io::stderr().write_all(format!("{message}\n").as_bytes());
}
