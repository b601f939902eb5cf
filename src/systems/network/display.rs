//! A network's progress as the user sees it.

use indicatif::{HumanDuration, ProgressBar};
use pronomix_models::Event;
use pronomix_models::curve::Check;
use pronomix_models::train::Training;
use pronomix_task::Scores;

use crate::Progress;

/// A bar on a terminal, and a line for each check elsewhere.
pub(super) struct Display<'a> {
    progress: &'a Progress,
    bar: ProgressBar,
    last_dev: String,
}

impl<'a> Display<'a> {
    pub fn new(progress: &'a Progress) -> Self {
        Self { progress, bar: ProgressBar::hidden(), last_dev: String::new() }
    }

    /// Starts a new bar, unless that of `task` is running.
    fn turn_to(&mut self, task: &str, is_new: bool) {
        if is_new || self.bar.prefix() != task {
            self.bar.finish_and_clear();
            self.bar = self.progress.bar(task);
        }
    }

    pub fn show(&mut self, event: Event<'_>) {
        match event {
            Event::Note(note) => self.bar.suspend(|| self.progress.note(note)),
            Event::Working { task, done, total } => {
                self.turn_to(task, done == 0);
                let tenth = |done: u64| 10 * done / total.max(1) as u64;
                let passes_a_tenth = tenth(done as u64) > tenth(self.bar.position());
                self.bar.set_length(total as u64);
                self.bar.set_position(done as u64);
                if done == total {
                    self.bar.finish_and_clear();
                } else if passes_a_tenth && self.bar.is_hidden() && self.bar.elapsed().as_secs() > 5
                {
                    let left = HumanDuration(self.bar.eta());
                    self.progress.note(format!("{task}: {}%, {left:#} left", 100 * done / total));
                }
            }
            Event::Step { done, total, loss } => {
                self.turn_to("training", false);
                // The first step, and the first after early stopping, say nothing of the pace.
                let jumped = self.bar.length().is_none() || done as u64 != self.bar.position() + 1;
                self.bar.set_length(total as u64);
                self.bar.set_position(done as u64);
                if jumped {
                    self.bar.reset_eta();
                }
                self.bar.set_message(format!("loss {loss:.3}{}", self.last_dev));
            }
            Event::Checked(Check { step, epoch, loss, dev, is_best, .. }) => {
                let dev = dev.map(|dev| {
                    format!(
                        "  dev macro-R {:.2}  accuracy {:.2}",
                        100.0 * dev.macro_recall,
                        100.0 * dev.accuracy
                    )
                });
                self.last_dev = dev.unwrap_or_default();
                if self.bar.is_hidden() {
                    let loss = loss.map(|loss| format!("  loss {loss:.3}")).unwrap_or_default();
                    let (best, left) =
                        (if *is_best { "*" } else { " " }, HumanDuration(self.bar.eta()));
                    self.progress.note(format!(
                        "epoch {epoch:>5.2}  step {step:>6}{loss}{} {best} {left:#} left",
                        self.last_dev
                    ));
                }
            }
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
