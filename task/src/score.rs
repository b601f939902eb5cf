//! The official scorer's scores.

use serde::Serialize;

use crate::{Class, Measure, Pair, Tally};

/// The scores of one class, as fractions.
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

/// The scores of one system on one file, as fractions.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scores {
    /// The mean recall over all the pair's classes.
    pub macro_recall: f64,
    /// The mean of the classes' precision.
    pub macro_precision: f64,
    /// The mean of the classes' F-scores.
    pub macro_f1: f64,
    /// The fraction of gaps that are right.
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
    /// One of the scores, such as that of [`Pair::measure`].
    pub fn by(&self, measure: Measure) -> f64 {
        match measure {
            Measure::MacroRecall => self.macro_recall,
            Measure::MacroF => self.macro_f1,
            Measure::Accuracy => self.accuracy,
        }
    }

    /// Like [`Scores::new`] over the classes of [`Pair::coarse`], if the pair has those.
    pub fn coarse(pair: &Pair, gold: &[Class], predicted: &[Class]) -> Option<Self> {
        let coarse = pair.coarse()?;
        let merge = |classes: &[Class]| -> Option<Vec<_>> {
            classes.iter().map(|&class| coarse.class(pair.class_name(class))).collect()
        };
        Some(Self::new(&coarse, &merge(gold)?, &merge(predicted)?))
    }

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
        let tally =
            Tally::new(pair.class_count(), gold.iter().copied().zip(predicted.iter().copied()));
        let score_class = |class: Class| ClassScore {
            class: pair.class_name(class).to_owned(),
            precision: tally.precision(class),
            recall: tally.recall(class),
            f1: tally.f1(class),
            support: tally.support[class.0],
            predicted: tally.predicted[class.0],
            correct: tally.correct[class.0],
        };
        Self {
            macro_recall: tally.mean(Tally::recall),
            macro_precision: tally.mean(Tally::precision),
            macro_f1: tally.mean(Tally::f1),
            accuracy: tally.accuracy(),
            gaps: gold.len(),
            correct: tally.correct.iter().sum(),
            classes: pair.classes().map(score_class).collect(),
            confusion,
        }
    }
}
