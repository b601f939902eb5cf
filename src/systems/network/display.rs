//! A network's progress as the user sees it.

use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar};
use pronomix_models::Event;
use pronomix_models::curve::Check;
use pronomix_models::train::Training;
use pronomix_task::Scores;

use crate::Progress;

/// Where no bar can be drawn, as in a log, a line takes its place at most this often.
const BETWEEN_LINES: Duration = Duration::from_secs(20);

/// A bar while a job runs, and a summary once training has ended.
pub(crate) struct Display<'a> {
    progress: &'a Progress,
    bar: ProgressBar,
    /// When the bar started or last gave a line, and the tenths that were done by then.
    last_line: (Instant, usize),
    last_dev: String,
    training_start: Option<Instant>,
    last_check: Option<Check>,
}

impl<'a> Display<'a> {
    pub fn new(progress: &'a Progress) -> Self {
        let (bar, last_line) = (ProgressBar::hidden(), (Instant::now(), 0));
        Self {
            progress,
            bar,
            last_line,
            last_dev: String::new(),
            training_start: None,
            last_check: None,
        }
    }

    /// Moves the bar of `task`, which starts anew unless it is running.
    fn advance(&mut self, task: &str, done: usize, total: usize) {
        if done == 0 || self.bar.prefix() != task {
            self.bar.finish_and_clear();
            (self.bar, self.last_line) = (self.progress.bar(task), (Instant::now(), 0));
        }
        self.bar.set_length(total as u64);
        self.bar.set_position(done as u64);
        let ((then, earlier), tenths) = (self.last_line, 10 * done / total.max(1));
        if self.bar.is_hidden()
            && tenths > earlier
            && done < total
            && then.elapsed() > BETWEEN_LINES
        {
            let (percent, left) = (100 * done / total, HumanDuration(self.bar.eta()));
            let line = format!("{task}: {percent}%, {left:#} left  {}", self.bar.message());
            self.progress.note(line.trim_end());
            self.last_line = (Instant::now(), tenths);
        }
    }

    pub fn show(&mut self, event: Event<'_>) {
        self.progress.stop_if_asked();
        if matches!(event, Event::Step { .. } | Event::Checked(_)) {
            self.training_start.get_or_insert_with(Instant::now);
        }
        match event {
            Event::Note(note) => self.bar.suspend(|| self.progress.note(note)),
            Event::Working { task, done, total } => {
                self.advance(task, done, total);
                if done == total {
                    self.bar.finish_and_clear();
                }
            }
            Event::Step { done, total, loss } => {
                // The first step, and the first after early stopping, say nothing of the pace.
                let jumped =
                    self.bar.prefix() != "training" || done as u64 != self.bar.position() + 1;
                self.advance("training", done, total);
                if jumped {
                    self.bar.reset_eta();
                }
                self.bar.set_message(format!("loss {loss:.3}{}", self.last_dev));
            }
            Event::Checked(check) => {
                let dev = check.dev.map(|dev| {
                    let [recall, accuracy] = [dev.macro_recall, dev.accuracy].map(|x| 100.0 * x);
                    format!("  dev macro-R {recall:.2}  accuracy {accuracy:.2}")
                });
                self.last_dev = dev.unwrap_or_default();
                self.last_check = Some(check.clone());
            }
        }
    }
}

impl Drop for Display<'_> {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
        if let (Some(start), Some(Check { step, epoch, loss, .. })) =
            (self.training_start, &self.last_check)
            && !std::thread::panicking()
        {
            let loss = loss.map(|loss| format!(", loss {loss:.3}")).unwrap_or_default();
            let seconds = start.elapsed().as_secs_f64();
            self.progress.note(format!(
                "trained for {seconds:.1} s, to epoch {epoch:.1}, step {step}{loss}"
            ));
        }
    }
}

/// Each seed's dev scores and, for several, their mean and sample standard deviation.
pub(super) fn report_members(scores: &[Scores], training: &Training, progress: &Progress) {
    let figures: Vec<_> = scores
        .iter()
        .map(|scores| [100.0 * scores.macro_recall, 100.0 * scores.accuracy])
        .collect();
    for ([recall, accuracy], member) in figures.iter().zip(0..) {
        progress.note(format!(
            "seed {}: dev macro-R {recall:.2}, accuracy {accuracy:.2}",
            training.seed.wrapping_add(member)
        ));
    }
    if figures.len() > 1 {
        let count = figures.len() as f64;
        let [recall, accuracy] = [0, 1].map(|column| {
            let mean = figures.iter().map(|row| row[column]).sum::<f64>() / count;
            let variance =
                figures.iter().map(|row| (row[column] - mean).powi(2)).sum::<f64>() / (count - 1.0);
            format!("{mean:.2} ± {:.2}", variance.sqrt())
        });
        progress.note(format!(
            "mean ± deviation over {count} seeds: dev macro-R {recall}, accuracy {accuracy}"
        ));
    }
}
