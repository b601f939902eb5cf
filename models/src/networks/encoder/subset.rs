//! Choosing the training gaps that are worth encoding.

use std::collections::BTreeMap;

use pronomix_task::Class;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// One item of each list in turn, until all have run out.
fn in_turn(lists: impl IntoIterator<Item = Vec<usize>>) -> Vec<usize> {
    let mut ranked: Vec<_> =
        lists.into_iter().flat_map(|list| list.into_iter().enumerate()).collect();
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, item)| item).collect()
}

/// Whether each gap, given as its class and its file, is among the `budget` chosen ones.
///
/// The classes get equal shares as far as their gaps go, and so do the files within a class. A
/// larger budget only adds gaps, and no seed changes them, so the cached states stay of use.
pub(super) fn choose(gaps: &[(Option<Class>, usize)], budget: usize) -> Vec<bool> {
    let mut classes = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
    for (index, &(class, file)) in gaps.iter().enumerate() {
        classes.entry(class).or_default().entry(file).or_default().push(index);
    }
    let shuffled = |mut members: Vec<usize>| {
        members.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
        members
    };
    let order =
        in_turn(classes.into_values().map(|files| in_turn(files.into_values().map(shuffled))));
    let mut chosen = vec![false; gaps.len()];
    order.into_iter().take(budget).for_each(|index| chosen[index] = true);
    chosen
}

/// The same for fine-tuning, which also needs the common classes' variety. A gap is drawn in
/// proportion to `(its class's gaps · its file's gaps)^−0.7`, by the keys of Efraimidis and
/// Spirakis (2006).
pub(super) fn draw(gaps: &[(Option<Class>, usize)], budget: usize) -> Vec<bool> {
    let (mut classes, mut files) = (BTreeMap::<_, f64>::new(), BTreeMap::<_, f64>::new());
    for (class, file) in gaps {
        *classes.entry(class).or_default() += 1.0;
        *files.entry(file).or_default() += 1.0;
    }
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let key =
        |(class, file): &_| -rng.random::<f64>().ln() * (classes[class] * files[file]).powf(0.7);
    let mut order: Vec<_> = gaps.iter().map(key).enumerate().collect();
    order.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut chosen = vec![false; gaps.len()];
    order.into_iter().take(budget).for_each(|(index, _)| chosen[index] = true);
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_and_files_share_the_budget_and_a_larger_one_only_adds() {
        let kinds = [(0, 0, 900), (0, 1, 90), (1, 0, 50), (2, 1, 4)];
        let gaps: Vec<_> = kinds
            .iter()
            .flat_map(|&(class, file, count)| vec![(Some(Class(class)), file); count])
            .collect();
        let (small, large) = (choose(&gaps, 44), choose(&gaps, 254));
        let counts = |chosen: &[bool]| {
            kinds.map(|(class, file, _)| {
                gaps.iter()
                    .zip(chosen)
                    .filter(|&(gap, &chosen)| chosen && *gap == (Some(Class(class)), file))
                    .count()
            })
        };
        assert_eq!((counts(&small), counts(&large)), ([10, 10, 20, 4], [110, 90, 50, 4]));
        assert!(small.iter().zip(&large).all(|(small, large)| small <= large));
    }

    #[test]
    fn a_class_32_times_as_common_is_drawn_under_three_times_as_often() {
        let gaps = [vec![(Some(Class(0)), 0); 96_000], vec![(Some(Class(1)), 0); 3000]].concat();
        let chosen = draw(&gaps, 600);
        let [common, rare] = [&chosen[..96_000], &chosen[96_000..]]
            .map(|part| part.iter().filter(|&&chosen| chosen).count());
        assert!(common + rare == 600 && rare.abs_diff(157) < 30, "{rare}");
    }
}
