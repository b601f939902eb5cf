//! Several systems' scores on one file, their intervals and the tests of their differences.

use pronomix_task::{Class, Gaps, Measure, Pair, Scores, Tally};

use super::contributions::{Contribution, contributions};
use super::entry::{Entry, TunedOn};
use super::options::Options;
use super::statistics::{self, Answers, Difference, Estimate, Interval, Replicates, Statistic};
use super::support::{is_well_supported, warnings};
use crate::Result;
use crate::error::ensure;

/// The intervals of one system's scores.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Intervals {
    /// That of macro-recall.
    pub macro_recall: Interval,
    /// That of macro-F.
    pub macro_f1: Interval,
    /// That of accuracy.
    pub accuracy: Interval,
    /// That of each class's F-score.
    pub f1: Vec<Interval>,
}

/// One system's scores, as fractions.
#[derive(Clone, Debug)]
pub struct SystemScores {
    /// Its name.
    pub name: String,
    /// The official scorer's figures.
    pub scores: Scores,
    /// Their 95% intervals.
    pub intervals: Intervals,
    /// The [second mean](Comparison::second_mean); `None` if that leaves out all classes.
    pub supported: Option<Estimate>,
    /// Whether it has seen the gold classes.
    pub tuned_on: TunedOn,
}

impl SystemScores {
    /// One of its scores, with the interval.
    pub fn by(&self, measure: Measure) -> Estimate {
        let interval = match measure {
            Measure::MacroRecall => self.intervals.macro_recall,
            Measure::MacroF => self.intervals.macro_f1,
            Measure::Accuracy => self.intervals.accuracy,
        };
        Estimate { value: self.scores.by(measure), interval }
    }
}

/// Several systems on one file.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The pair's official score, which the differences and the contributions are in.
    pub measure: Measure,
    /// The mean that is also given without some classes: macro-F if that is official, or macro-R.
    pub second_mean: Measure,
    /// What was resampled, how often and with what seed, in words.
    pub method: String,
    /// Each system, then their mix if there is one, and then the mix held out.
    pub systems: Vec<SystemScores>,
    /// Each pair of systems, the better one first. The first pair has the best two.
    pub differences: Vec<Difference>,
    /// The scores if each gap that any system gets right were right: the most that choosing
    /// among their answers could give. `None` for one system.
    pub oracle: Option<Scores>,
    /// Whether the contributions are to a tuned mix, rather than to the plain mean.
    pub mix_is_tuned: bool,
    /// Each system's.
    pub contributions: Vec<Contribution>,
    /// The classes that the second mean leaves out: by default those in which one gap moves the
    /// official score by over a point.
    pub left_out: Vec<String>,
    /// One for each class with too few gaps.
    pub warnings: Vec<String>,
    /// The number of systems that are no mix.
    pub(crate) singles: usize,
}

impl Comparison {
    /// Compares some single systems, and the mix in `options`.
    pub fn new(pair: &Pair, gaps: &Gaps, singles: &[Entry], options: &Options) -> Result<Self> {
        let (gold, classes) = (gaps.gold()?, pair.class_count());
        let entries: Vec<_> = singles.iter().chain(&options.mixes).collect();
        let fits = |entry: &&Entry| {
            entry.table.ids() == gaps.ids() && entry.table.class_count() == classes
        };
        ensure!(
            !singles.is_empty() && entries.iter().all(fits),
            "give systems that have one row for each gap of the gold file"
        );
        let support = Tally::support_of(classes, gold);
        let (kept, left_out): (Vec<_>, Vec<_>) =
            pair.classes().partition(|class| match &options.without[..] {
                [] => is_well_supported(pair, support[class.0]),
                without => !without.contains(class),
            });
        let (resampling, groups) = (options.resampling, options.resampling.groups(gaps));
        let decisions: Vec<_> = entries.iter().map(|entry| entry.table.decide()).collect();
        let measure = pair.measure();
        let second_mean = if measure == Measure::MacroF { measure } else { Measure::MacroRecall };
        let all = [Measure::MacroRecall, Measure::MacroF, Measure::Accuracy, measure];
        let mut statistics =
            Vec::from(all.map(|one| Statistic::new(one, pair.classes().collect())));
        statistics.push(Statistic::new(second_mean, kept.clone()));
        statistics.extend(pair.classes().map(|class| Statistic::F(vec![class])));
        let answers = Answers { classes, gold, decisions: &decisions, groups: &groups };
        let replicates = Replicates::bootstrap(answers, &statistics, resampling);

        let score = |(system, entry): (usize, &&Entry)| {
            let interval = |at| replicates.estimate(system, at).interval;
            let [macro_recall, macro_f1, accuracy] = [0, 1, 2].map(interval);
            let f1 = (5..5 + classes).map(interval).collect();
            SystemScores {
                name: entry.name.clone(),
                scores: Scores::new(pair, gold, &decisions[system]),
                intervals: Intervals { macro_recall, macro_f1, accuracy, f1 },
                supported: (!kept.is_empty()).then(|| replicates.estimate(system, 4)),
                tuned_on: entry.tuned_on,
            }
        };
        let systems: Vec<_> = entries.iter().enumerate().map(score).collect();
        let tested =
            entries.iter().enumerate().filter(|(_, one)| one.tuned_on != TunedOn::ThisFile);
        let differences = Difference::of(tested.map(|(at, one)| (at, one.name.as_str())), |two| {
            (replicates.difference(two, 3), statistics::p_value(measure, answers, two, resampling))
        });
        let differences = Difference::ranked(differences, |at| systems[at].scores.by(measure));

        let best = |(gap, &gold): (usize, &Class)| {
            let is_found = decisions[..singles.len()].iter().any(|system| system[gap] == gold);
            if is_found { gold } else { decisions[0][gap] }
        };
        let oracle: Vec<_> = gold.iter().enumerate().map(best).collect();
        let weights = options.weights.as_ref();
        let parts = weights.map_or(usize::MAX, |weights| weights.names().len()).min(singles.len());
        Ok(Self {
            measure,
            second_mean,
            method: resampling.describe(&groups),
            oracle: (singles.len() > 1).then(|| Scores::new(pair, gold, &oracle)),
            mix_is_tuned: weights.is_some(),
            contributions: contributions(pair, gaps, &singles[..parts], weights)?,
            left_out: left_out.iter().map(|&class| pair.class_name(class).to_owned()).collect(),
            warnings: warnings(pair, &systems[0].scores),
            singles: singles.len(),
            differences,
            systems,
        })
    }

    /// The index of the system with the best official score, of those that are tested.
    pub fn best(&self) -> usize {
        let only = || self.systems.iter().position(|one| one.tuned_on != TunedOn::ThisFile);
        self.differences.first().map(|lead| lead.systems[0]).or_else(only).unwrap_or(0)
    }

    /// Whether neither of two systems is a mix.
    pub(crate) fn are_single(&self, systems: [usize; 2]) -> bool {
        systems.iter().all(|&system| system < self.singles)
    }
}
