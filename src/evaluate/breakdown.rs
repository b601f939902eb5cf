//! Every system's scores in each bucket of gaps.

use pronomix_task::{Class, ClassScore, Groups, Pair, Scores, Unit};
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

/// Gaps that are alike in one way.
#[derive(Clone, Debug, Serialize)]
pub struct Bucket {
    /// What they share.
    pub name: String,
    /// Their number.
    pub gaps: usize,
    /// Each system's scores.
    pub systems: Vec<BucketScores>,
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
    /// Scores the `most` largest buckets, for the systems called `names`.
    pub(super) fn new(
        division: &Division,
        most: usize,
        pair: &Pair,
        names: &[&str],
        answers: Answers<'_>,
    ) -> Self {
        let mut members = vec![Vec::new(); division.buckets.len()];
        division.of_gap.iter().enumerate().for_each(|(gap, &bucket)| members[bucket].push(gap));
        let mut kept: Vec<_> = (0..members.len()).collect();
        kept.sort_by_key(|&bucket| std::cmp::Reverse(members[bucket].len()));
        kept.truncate(most);
        kept.sort_unstable();
        let bucket = |bucket: usize| Bucket {
            name: division.buckets[bucket].clone(),
            gaps: members[bucket].len(),
            systems: score(&members[bucket], pair, names, answers),
        };
        Self { name: division.name.clone(), buckets: kept.into_par_iter().map(bucket).collect() }
    }
}

fn score(gaps: &[usize], pair: &Pair, names: &[&str], all: Answers<'_>) -> Vec<BucketScores> {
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
    names.iter().enumerate().map(system).collect()
}
