//! The three counts for each class from which every score follows.

use crate::Class;

/// Counts of gaps by class. Unlike [`crate::Scores`], it is cheap to build and to change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tally {
    /// The gaps whose gold class this is.
    pub support: Vec<usize>,
    /// The gaps predicted as this class.
    pub predicted: Vec<usize>,
    /// The gaps that are both.
    pub correct: Vec<usize>,
}

fn ratio(part: usize, whole: usize) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}

impl Tally {
    /// Counts pairs of a gold and a predicted class.
    pub fn new(classes: usize, gaps: impl IntoIterator<Item = (Class, Class)>) -> Self {
        let mut tally = Self {
            support: vec![0; classes],
            predicted: vec![0; classes],
            correct: vec![0; classes],
        };
        gaps.into_iter().for_each(|(gold, predicted)| tally.add(gold, predicted, 1));
        tally
    }

    /// How often each class is among `gold`.
    pub fn support_of<'a>(classes: usize, gold: impl IntoIterator<Item = &'a Class>) -> Vec<usize> {
        Self::new(classes, gold.into_iter().map(|&class| (class, class))).support
    }

    /// Counts one gap a number of `times`.
    #[inline]
    pub fn add(&mut self, gold: Class, predicted: Class, times: usize) {
        self.support[gold.0] += times;
        self.predicted[predicted.0] += times;
        self.correct[gold.0] += times * usize::from(gold == predicted);
    }

    /// Takes back one gap that was counted.
    pub fn remove(&mut self, gold: Class, predicted: Class) {
        self.support[gold.0] -= 1;
        self.predicted[predicted.0] -= 1;
        self.correct[gold.0] -= usize::from(gold == predicted);
    }

    /// Becomes the counts of the gaps of `whole` that are not among these.
    pub fn complement(&mut self, whole: &Self) {
        let parts = [&mut self.support, &mut self.predicted, &mut self.correct];
        for (part, whole) in
            parts.into_iter().zip([&whole.support, &whole.predicted, &whole.correct])
        {
            part.iter_mut().zip(whole).for_each(|(part, whole)| *part = whole - *part);
        }
    }

    /// Zero for a class that is never predicted.
    pub fn precision(&self, class: Class) -> f64 {
        ratio(self.correct[class.0], self.predicted[class.0])
    }

    /// Zero for a class that the gold file lacks.
    pub fn recall(&self, class: Class) -> f64 {
        ratio(self.correct[class.0], self.support[class.0])
    }

    /// The harmonic mean of precision and recall.
    pub fn f1(&self, class: Class) -> f64 {
        ratio(2 * self.correct[class.0], self.support[class.0] + self.predicted[class.0])
    }

    /// The fraction of gaps that are right.
    pub fn accuracy(&self) -> f64 {
        ratio(self.correct.iter().sum(), self.support.iter().sum())
    }

    /// The mean of a score, such as [`Tally::recall`], over all classes.
    pub fn mean(&self, score: impl Fn(&Self, Class) -> f64) -> f64 {
        (0..self.support.len()).map(|class| score(self, Class(class))).sum::<f64>()
            / self.support.len() as f64
    }
}
