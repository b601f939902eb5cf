//! The scores of runs that differ only in their seeds.

use pronomix_task::{Measure, Overlap, Scores};
use toml::Value;

use super::analysis::Analysis;
use super::entry::TunedOn;

/// One system's scores on one set, in each repeat.
pub(crate) struct Repeated {
    pub system: String,
    pub set: String,
    pub scores: Vec<Scores>,
    pub tuned_on: TunedOn,
}

impl Repeated {
    /// The mean, and the sample's standard deviation if there are several repeats.
    pub fn summary(&self, measure: Measure) -> (f64, Option<f64>) {
        let (figures, count) = (self.scores.iter().map(|one| one.by(measure)), self.scores.len());
        let mean = figures.clone().sum::<f64>() / count as f64;
        let squares: f64 = figures.map(|figure| (figure - mean).powi(2)).sum();
        (mean, (count > 1).then(|| (squares / (count - 1) as f64).sqrt()))
    }
}

/// The runs that have the same settings.
pub(crate) struct Variant {
    pub values: Vec<Value>,
    pub folders: Vec<String>,
    pub figures: Vec<Repeated>,
    pub overlap: Vec<Overlap>,
}

impl Variant {
    pub fn new(values: Vec<Value>) -> Self {
        Self { values, folders: Vec::new(), figures: Vec::new(), overlap: Vec::new() }
    }

    pub fn add(&mut self, folder: &str, names: &[String], sets: &[Analysis]) {
        self.folders.push(folder.to_owned());
        self.overlap = sets.iter().flat_map(|set| set.overlap.clone()).collect();
        for (index, system) in names.iter().enumerate() {
            for set in sets {
                // On dev, the mix held out comes last, after the mix as it was tuned.
                let all = &set.comparison.systems;
                let is_last = index + 1 == names.len();
                let own = &all[if is_last { all.len() - 1 } else { index }];
                let (scores, tuned_on) = (own.scores.clone(), own.tuned_on);
                let (system, set) = (system.clone(), set.name.clone());
                match self.figures.iter_mut().find(|one| (&one.system, &one.set) == (&system, &set))
                {
                    Some(repeated) => repeated.scores.push(scores),
                    None => {
                        self.figures.push(Repeated { system, set, scores: vec![scores], tuned_on })
                    }
                }
            }
        }
    }

    pub fn systems(&self) -> impl Iterator<Item = &[Repeated]> {
        self.figures.chunk_by(|a, b| a.system == b.system)
    }
}
