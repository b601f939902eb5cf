//! Classes with so few gaps that one of them moves the official score by over a point.

use pronomix_task::{Measure, Pair, Scores};

/// One gap moves macro-recall by 100 / (classes · support) points, and macro-F by about as much.
/// To accuracy, all gaps are alike.
pub(super) fn is_well_supported(pair: &Pair, support: usize) -> bool {
    pair.measure() == Measure::Accuracy || pair.class_count() * support >= 100
}

pub(super) fn warnings(pair: &Pair, scores: &Scores) -> Vec<String> {
    let thin = scores.classes.iter().filter(|class| !is_well_supported(pair, class.support));
    let points = |support: usize| 100.0 / (pair.class_count() * support) as f64;
    let measure = pair.measure();
    let about = if measure == Measure::MacroF { "about " } else { "" };
    thin.map(|class| match class.support {
        0 => format!(
            "the class `{}` has no gap, so it adds 0 and {measure} cannot pass {:.1}",
            class.class,
            100.0 - points(1)
        ),
        support => format!(
            "the class `{}` has few gaps ({support}): each moves {measure} by {about}{:.1} points",
            class.class,
            points(support)
        ),
    })
    .collect()
}
