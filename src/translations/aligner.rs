//! Word alignment by an encoder's states, after SimAlign (Jalili Sabet et al. 2020). It learns
//! nothing from the text, so one sentence is aligned as well as a million.

use pronomix_models::Event;
use pronomix_models::pretrained::Pretrained;
use pronomix_task::Pair;
use pronomix_task::extract::class_in;

use crate::systems::network::display::Display;
use crate::{Context, Result};

/// What the cosine of two words loses if they are at opposite ends of their sentences.
const DISTORTION: f32 = 0.15;
/// What it gains if both are pronouns: the state of `it` is often nearer to that of a verb.
const PRONOUN_BONUS: f32 = 0.05;
/// The share that it gains of the cosines of the two words before, and of the two after, as
/// phrases keep their order. All three were chosen on the TEDdev of 2015.
const NEIGHBOURS: f32 = 0.2;
/// The number of source sentences in a batch, with their translations.
const BATCH: usize = 32;

/// For each of the `targets`, a line of links for each source sentence. Those of the sentences
/// that are not `wanted` are empty.
pub(super) fn align(
    encoder: &str,
    pair: &Pair,
    source: &[Vec<String>],
    targets: &[&[Vec<String>]],
    wanted: &[usize],
    context: &Context,
) -> Result<Vec<Vec<String>>> {
    let mut links = vec![vec![String::new(); source.len()]; targets.len()];
    if wanted.is_empty() {
        return Ok(links);
    }
    let (device, mut display) = (context.device()?, Display::new(&context.progress));
    let encoder = Pretrained::load(encoder, &mut |event| display.show(event))?;
    let mut show =
        |done| display.show(Event::Working { task: "aligning", done, total: wanted.len() });
    for (index, batch) in wanted.chunks(BATCH).enumerate() {
        show(index * BATCH);
        // Systems often translate a sentence alike.
        let sides = [source].into_iter().chain(targets.iter().copied());
        let mut sentences: Vec<_> =
            sides.flat_map(|side| batch.iter().map(|&at| &side[at][..])).collect();
        sentences.sort_unstable();
        sentences.dedup();
        let states = encoder.word_states(&sentences, device)?;
        let of = |words: &[String]| &states[sentences.partition_point(|other| *other < words)];
        for (target, lines) in targets.iter().zip(&mut links) {
            for &at in batch {
                let mut scores = with_neighbours(&of(&source[at]).cosines(of(&target[at])));
                add_priors(&mut scores, pair, &source[at], &target[at]);
                let found =
                    mutual_best(&scores).into_iter().map(|(from, to)| format!("{from}-{to}"));
                lines[at] = found.collect::<Vec<_>>().join(" ");
            }
        }
    }
    show(wanted.len());
    Ok(links)
}

/// A neighbour counts by how far it is above the mean, so that the sentences' ends lose nothing.
fn with_neighbours(cosines: &[Vec<f32>]) -> Vec<Vec<f32>> {
    let all = cosines.iter().flatten();
    let (mean, mut scores) = (all.clone().sum::<f32>() / all.count() as f32, cosines.to_vec());
    for from in 1..cosines.len() {
        for to in 1..cosines[from].len() {
            scores[from][to] += NEIGHBOURS * (cosines[from - 1][to - 1] - mean);
            scores[from - 1][to - 1] += NEIGHBOURS * (cosines[from][to] - mean);
        }
    }
    scores
}

fn add_priors(scores: &mut [Vec<f32>], pair: &Pair, source: &[String], target: &[String]) {
    let place = |at: usize, words: &[String]| (at as f32 + 0.5) / words.len() as f32;
    let pronouns: Vec<_> = target.iter().map(|word| class_in(pair, word).is_some()).collect();
    for (from, row) in scores.iter_mut().enumerate() {
        let is_pronoun = pair.source_pronoun(&source[from]).is_some();
        for (to, score) in row.iter_mut().enumerate() {
            *score -= DISTORTION * (place(from, source) - place(to, target)).abs();
            *score += if is_pronoun && pronouns[to] { PRONOUN_BONUS } else { 0.0 };
        }
    }
}

/// Links the words that are each other's best, and then once more among those that are left.
fn mutual_best(scores: &[Vec<f32>]) -> Vec<(usize, usize)> {
    let mut rows: Vec<_> = (0..scores.len()).collect();
    let mut columns: Vec<_> = (0..scores.first().map_or(0, Vec::len)).collect();
    let best = |among: &[usize], score: &dyn Fn(usize) -> f32| {
        among.iter().copied().rev().max_by(|&a, &b| score(a).total_cmp(&score(b)))
    };
    let mut links = Vec::new();
    for _ in 0..2 {
        links.extend(rows.iter().filter_map(|&row| {
            let column = best(&columns, &|column| scores[row][column])?;
            (best(&rows, &|other| scores[other][column]) == Some(row)).then_some((row, column))
        }));
        rows.retain(|&row| links.iter().all(|link| link.0 != row));
        columns.retain(|&column| links.iter().all(|link| link.1 != column));
    }
    links.sort_unstable();
    links
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_second_round_links_what_the_first_has_left_and_there_is_no_third() {
        let scores = [vec![0.9, 0.8, 0.1], vec![0.85, 0.5, 0.4], vec![0.7, 0.45, 0.3]];
        assert_eq!(mutual_best(&scores), [(0, 0), (1, 1)]);
        assert_eq!(mutual_best(&[vec![], vec![]]), []);
    }

    #[test]
    fn of_two_words_that_are_as_near_the_one_with_like_neighbours_is_taken() {
        let cosines = [vec![0.8, 0.1, 0.8, 0.1], vec![0.1, 0.1, 0.1, 0.9]];
        assert_eq!(mutual_best(&cosines), [(0, 0), (1, 3)]);
        assert_eq!(mutual_best(&with_neighbours(&cosines)), [(0, 2), (1, 3)]);
    }

    #[test]
    fn of_two_words_that_are_as_near_a_pronoun_takes_the_pronoun() {
        let words = |text: &str| text.split(' ').map(str::to_owned).collect::<Vec<_>>();
        let (mut scores, pair) = (vec![vec![0.9; 2]], Pair::builtin("en-fr").unwrap());
        add_priors(&mut scores, &pair, &words("It"), &words("pleut Est-il"));
        assert_eq!(mutual_best(&scores), [(0, 1)]);
    }
}
