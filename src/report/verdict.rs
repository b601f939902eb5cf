//! What a comparison has found, in sentences.

use super::contents::Report;
use super::tables::{fixed, one_line};
use super::tuning::lambda;
use crate::evaluate::{Analysis, ClassDifference, Difference, Objective, Point, TunedOn};

fn percent(fraction: f64) -> String {
    fixed(100.0 * fraction, 2)
}

/// Such as `a, b and c`. A long list ends in a count.
fn listed(names: impl IntoIterator<Item = impl ToString>, most: usize) -> String {
    let mut names: Vec<_> = names.into_iter().map(|name| name.to_string()).collect();
    if names.len() > most {
        let others = names.split_off(most - 1).len();
        names.push(format!("{others} others"));
    }
    match names.split_last() {
        Some((last, first @ [_, ..])) => format!("{} and {last}", first.join(", ")),
        _ => names.concat(),
    }
}

impl Report<'_> {
    /// A sentence for each file, which names its best system and says whether its lead is
    /// significant. Then those on the main file's classes, and on its best λ.
    pub fn verdict(&self) -> Vec<String> {
        let sets = if self.apt.is_some() { &[] } else { self.sets };
        let main = sets.last().into_iter().flat_map(|set| [set.on_classes(), set.on_lambda()]);
        let sentences = sets.iter().rev().map(Analysis::verdict).chain(main.flatten());
        sentences.map(|sentence| one_line(&sentence)).collect()
    }
}

impl Analysis {
    fn verdict(&self) -> String {
        let (comparison, measure) = (&self.comparison, self.comparison.measure);
        let best = comparison.best();
        let (name, score) = (&comparison.systems[best].name, comparison.systems[best].by(measure));
        let leads = || comparison.differences.iter().filter(|one| one.systems[0] == best);
        let is_tie = |one: &&Difference| one.estimate.value < 1e-12;
        let [value, low, high] = score.with_ends().map(percent);
        let mut found = match leads().next() {
            None => format!(
                "the {measure} of {name} is {value}%, with a 95% interval from {low} to {high}"
            ),
            Some(next) if is_tie(&next) => {
                let tied = [name].into_iter().chain(leads().filter(is_tie).map(|one| &one.second));
                format!("{} tie for the best {measure}, {value}%", listed(tied, 4))
            }
            Some(next) => format!(
                "{name} has the best {measure}, {value}%; its lead of {} points over {} is {}significant (p = {})",
                percent(next.estimate.value),
                next.second,
                if next.is_significant() { "" } else { "not " },
                fixed(next.p_holm, if next.p_holm < 0.1 { 4 } else { 2 }),
            ),
        };
        let beaten: Vec<_> = leads().filter(|one| one.is_significant()).collect();
        if !beaten.is_empty() && leads().next().is_some_and(|next| !next.is_significant()) {
            let beaten = listed(beaten.iter().map(|one| &one.second), 4);
            found += &format!(", but {name} is significantly better than {beaten}");
        }
        if !self.overlap.is_empty() {
            found += "; an overlap of texts inflates these scores";
        }
        format!("On {}, {found}.", self.short_name())
    }

    /// How the two best single systems differ, class by class.
    fn on_classes(&self) -> Option<String> {
        let mut pairs = self.class_differences.iter();
        let two = pairs.find(|two| self.comparison.are_single(two.systems))?;
        let classes = |test: &dyn Fn(&ClassDifference) -> bool| {
            let names = two.classes.iter().filter(|one| test(one)).flat_map(|one| &one.class);
            Some(listed(names, 12)).filter(|names| !names.is_empty())
        };
        let ahead = classes(&|one| one.f1.value > 1e-12);
        let behind = classes(&|one| one.f1.value < -1e-12);
        let (first, second) = (&two.first, &two.second);
        let found = match (ahead, behind) {
            (Some(ahead), Some(behind)) => {
                format!(
                    "{first} has a higher F than {second} for {ahead}, and a lower one for {behind}"
                )
            }
            (Some(ahead), None) => {
                format!("{first} has a higher F than {second} for {ahead}, and never a lower one")
            }
            (None, Some(behind)) => {
                format!("{first} has a lower F than {second} for {behind}, and never a higher one")
            }
            (None, None) => return None,
        };
        let clear = classes(&|one| one.f1.interval.low > 0.0 || one.f1.interval.high < 0.0);
        let clear = clear.unwrap_or("no class".to_owned());
        Some(format!(
            "On {}, {found}; the 95% interval of the difference excludes zero for {clear}.",
            self.short_name()
        ))
    }

    /// Which λ would have been best, unless the mix was tuned on this file.
    fn on_lambda(&self) -> Option<String> {
        let is_unseen = self.entries.iter().all(|entry| entry.tuned_on == TunedOn::OtherText);
        let curve = &self.curves.last().filter(|_| is_unseen && self.comparison.mix_is_tuned)?.1;
        let (objective, file) = (self.objective, self.short_name());
        let utility = |point: &Point| objective.oriented(point.score);
        let most = curve.iter().map(utility).fold(f64::MIN, f64::max);
        let best: Vec<_> = curve.iter().filter(|point| utility(point) > most - 1e-12).collect();
        let show = |point: &Point| match objective {
            Objective::LogLoss => fixed(point.score, 4),
            _ => percent(point.score) + "%",
        };
        let chosen = curve.iter().find(|point| Some(point.lambda) == self.lambda);
        let (first, score) = (&self.entries[0].name, show(best.first()?));
        let values =
            listed(best.iter().map(|point| lambda(point.lambda)), 4).replace(" and ", " or ");
        Some(match chosen {
            Some(chosen) if best.contains(&chosen) => format!(
                "On {file}, no λ of the grid would have been better than the chosen {}, the weight of {first}.",
                lambda(chosen.lambda)
            ),
            Some(chosen) => format!(
                "On {file}, the best λ (the weight of {first}) would have been {values}, giving {objective} {score} where the chosen {} gives {}.",
                lambda(chosen.lambda),
                show(chosen)
            ),
            None => format!(
                "On {file}, a plain interpolation would have been best with λ = {values} (the weight of {first}), giving {objective} {score}."
            ),
        })
    }
}
