//! Notes, warnings and progress bars, all on standard error.

use std::fmt::Display;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// Tells the user how a job goes. Bars are drawn only on a terminal.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    notes: bool,
    warnings: bool,
    stop: Option<&'static AtomicBool>,
}

impl Progress {
    /// Says nothing.
    pub fn silent() -> Self {
        Self { notes: false, warnings: false, stop: None }
    }

    /// Gives warnings and, unless `quiet`, notes and bars.
    pub fn standard_error(quiet: bool) -> Self {
        Self { notes: !quiet, warnings: true, stop: None }
    }

    /// The same without warnings.
    pub fn without_warnings(self) -> Self {
        Self { warnings: false, ..self }
    }

    /// The same, but once `stop` is set, the job unwinds when it next reports.
    pub fn stopped_by(self, stop: &'static AtomicBool) -> Self {
        Self { stop: Some(stop), ..self }
    }

    /// Unwinds, without a panic's message, if the job is to stop.
    pub fn stop_if_asked(&self) {
        if self.stop.is_some_and(|stop| stop.load(Ordering::Relaxed)) {
            std::panic::resume_unwind(Box::new(()));
        }
    }

    /// Says what is being done.
    pub fn note(&self, message: impl Display) {
        self.stop_if_asked();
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
    pub fn spinner(&self, label: &str) -> ProgressBar {
        let spinner = self.styled(label, "{spinner} {prefix}, {elapsed}");
        if !spinner.is_hidden() {
            spinner.enable_steady_tick(Duration::from_millis(150));
        }
        spinner
    }

    fn styled(&self, label: &str, template: &str) -> ProgressBar {
        self.stop_if_asked();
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

/// Such as `1 gap` or `2 gaps`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Nobody may be listening any more, which is no reason to stop the job.
fn say(message: impl Display) {
    let _ = std::io::stderr().write_all(format!("{message}\n").as_bytes());
}
