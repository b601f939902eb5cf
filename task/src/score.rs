//! The official scorer's figures.

use serde::Serialize;

use crate::{Class, Pair};

/// The figures of one class, as fractions.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClassScore {
    /// The class's name.
    pub class: String,
    /// Zero for a class that is never predicted.
    pub precision: f64,
    /// Zero for a class that the gold file lacks.
    pub recall: f64,
    /// The harmonic mean of precision and recall.
    pub f1: f64,
    /// The gaps of this class in the gold file.
    pub support: usize,
    /// The gaps predicted as this class.
    pub predicted: usize,
    /// The gaps rightly predicted as this class.
    pub correct: usize,
}

/// The figures of one system on one file, as fractions.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scores {
    /// The official score: mean recall over all the pair's classes.
    pub macro_recall: f64,
    /// The mean of the classes' precision.
    pub macro_precision: f64,
    /// The mean of the classes' F-scores.
    pub macro_f1: f64,
    /// The share of gaps that are right.
    pub accuracy: f64,
    /// The number of gaps.
    pub gaps: usize,
    /// The number of gaps that are right.
    pub correct: usize,
    /// Each class, in the pair's order.
    pub classes: Vec<ClassScore>,
    /// Counts of gaps, as `confusion[gold][predicted]`.
    pub confusion: Vec<Vec<usize>>,
}

impl Scores {
    /// Scores `predicted` against `gold`.
    ///
    /// # Panics
    /// If they differ in length.
    pub fn new(pair: &Pair, gold: &[Class], predicted: &[Class]) -> Self {
        assert_eq!(gold.len(), predicted.len(), "one prediction for each gap");
        let mut confusion = vec![vec![0; pair.class_count()]; pair.class_count()];
        for (gold, predicted) in gold.iter().zip(predicted) {
            confusion[gold.0][predicted.0] += 1;
        }
        let score_class = |class: Class| {
            let support = confusion[class.0].iter().sum();
            let predicted = confusion.iter().map(|row| row[class.0]).sum();
            let correct = confusion[class.0][class.0];
            ClassScore {
                class: pair.class_name(class).to_owned(),
                precision: share(correct, predicted),
                recall: share(correct, support),
                f1: share(2 * correct, support + predicted),
                support,
                predicted,
                correct,
            }
        };
        let classes: Vec<_> = pair.classes().map(score_class).collect();
        let mean = |figure: fn(&ClassScore) -> f64| {
            classes.iter().map(figure).sum::<f64>() / classes.len() as f64
        };
        let correct = classes.iter().map(|class| class.correct).sum();
        Self {
            macro_recall: mean(|class| class.recall),
            macro_precision: mean(|class| class.precision),
            macro_f1: mean(|class| class.f1),
            accuracy: share(correct, gold.len()),
            gaps: gold.len(),
            correct,
            classes,
            confusion,
        }
    }
}

fn share(part: usize, whole: usize) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}
