//! Every system's scores in each bucket of gaps.

use pronomix_task::{Class, ClassScore, Groups, Measure, Pair, Scores, Unit};
use rayon::prelude::*;
use serde::Serialize;

use super::buckets::Division;
use super::statistics::{Answers, Estimate, Replicates, Statistic};

/// One system's scores in one bucket, as fractions.
#[derive(Clone, Debug, Serialize)]
pub struct BucketScores {
    /// The system.
    pub name: String,
    /// The gaps that it gets right.
    pub correct: usize,
    /// Their share.
    pub accuracy: Estimate,
    /// The mean recall of the classes that the bucket has gaps of.
    pub macro_recall: Estimate,
    /// Their mean F-score.
    pub macro_f1: Estimate,
    /// Each class, in the pair's order.
    pub classes: Vec<ClassScore>,
}

impl BucketScores {
    /// One of its scores.
    pub fn by(&self, measure: Measure) -> Estimate {
        [self.accuracy, self.macro_recall, self.macro_f1][position(measure)]
    }
}

/// Where a measure stands among a bucket's statistics.
fn position(measure: Measure) -> usize {
    match measure {
        Measure::Accuracy => 0,
        Measure::MacroRecall => 1,
        Measure::MacroF => 2,
    }
}

/// Two systems in one bucket.
#[derive(Clone, Debug, Serialize)]
pub struct BucketDifference {
    /// The system that is ahead on the whole file.
    pub first: String,
    /// The other.
    pub second: String,
    /// The first's official score less the second's.
    #[serde(flatten)]
    pub estimate: Estimate,
    /// The gaps for which they choose different classes.
    pub disagreements: usize,
    #[serde(skip)]
    pub(crate) systems: [usize; 2],
}

/// The systems' names, and the pairs of them that are compared.
type Systems<'a> = (&'a [&'a str], &'a [[usize; 2]]);

/// Gaps that are alike in one way.
#[derive(Clone, Debug, Serialize)]
pub struct Bucket {
    /// What they share.
    pub name: String,
    /// Their number.
    pub gaps: usize,
    /// Each system's scores.
    pub systems: Vec<BucketScores>,
    /// The differences between them.
    pub differences: Vec<BucketDifference>,
}

/// The scores by one property of the gaps.
#[derive(Clone, Debug, Serialize)]
pub struct Breakdown {
    /// The property, such as `pronoun`.
    pub name: String,
    /// One for each of its values.
    pub buckets: Vec<Bucket>,
}

impl Breakdown {
    /// Scores the `most` largest buckets.
    pub(super) fn new(
        division: &Division,
        most: usize,
        pair: &Pair,
        systems: Systems<'_>,
        answers: Answers<'_>,
    ) -> Self {
        let mut members = vec![Vec::new(); division.buckets.len()];
        division.of_gap.iter().enumerate().for_each(|(gap, &bucket)| members[bucket].push(gap));
        let mut kept: Vec<_> = (0..members.len()).collect();
        kept.sort_by_key(|&bucket| std::cmp::Reverse(members[bucket].len()));
        kept.truncate(most);
        kept.sort_unstable();
        let bucket = |bucket: usize| {
            score(&division.buckets[bucket], &members[bucket], pair, systems, answers)
        };
        Self { name: division.name.clone(), buckets: kept.into_par_iter().map(bucket).collect() }
    }
}

fn score(
    name: &str,
    gaps: &[usize],
    pair: &Pair,
    (names, pairs): Systems<'_>,
    all: Answers<'_>,
) -> Bucket {
    let pick = |classes: &[Class]| gaps.iter().map(|&gap| classes[gap]).collect::<Vec<_>>();
    let (gold, decisions): (_, Vec<_>) =
        (pick(all.gold), all.decisions.iter().map(|one| pick(one)).collect());
    let keys: Vec<_> = gaps.iter().map(|&gap| all.groups.of_gap[gap]).collect();
    let groups = Some(Groups::from_keys(all.groups.unit, &keys))
        .filter(Groups::are_enough)
        .unwrap_or_else(|| Groups::from_keys(Unit::Gap, gaps));
    let present: Vec<_> = pair.classes().filter(|class| gold.contains(class)).collect();
    let statistics =
        [Statistic::Accuracy, Statistic::Recall(present.clone()), Statistic::F(present)];
    let answers = Answers { gold: &gold, decisions: &decisions, groups: &groups, ..all };
    let replicates = Replicates::jackknife(answers, &statistics);
    let system = |(system, name): (usize, &&str)| {
        let Scores { correct, classes, .. } = Scores::new(pair, &gold, &decisions[system]);
        let [accuracy, macro_recall, macro_f1] =
            [0, 1, 2].map(|at| replicates.estimate(system, at));
        BucketScores {
            name: (*name).to_owned(),
            correct,
            accuracy,
            macro_recall,
            macro_f1,
            classes,
        }
    };
    let difference = |&systems: &[usize; 2]| {
        let [first, second] = systems.map(|system| names[system].to_owned());
        let choices = decisions[systems[0]].iter().zip(&decisions[systems[1]]);
        let estimate = replicates.difference(systems, position(pair.measure()));
        let disagreements = choices.filter(|(one, other)| one != other).count();
        BucketDifference { first, second, estimate, disagreements, systems }
    };
    Bucket {
        name: name.to_owned(),
        gaps: gaps.len(),
        systems: names.iter().enumerate().map(system).collect(),
        differences: pairs.iter().map(difference).collect(),
    }
}
