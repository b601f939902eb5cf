//! Word alignment by an encoder's states, after SimAlign (Jalili Sabet et al. 2020). It learns
//! nothing from the text, so one sentence is aligned as well as a million.

use pronomix_models::{Event, Precision};
use pronomix_task::extract::Links;

use super::encoders;
use super::links::Aligner;
use super::text::segments;
use crate::Result;
use crate::systems::network::display::Display;

/// What the cosine of two words loses if they are at opposite ends of their sentences.
const DISTORTION: f32 = 0.15;
/// What it gains if both are pronouns: the state of `it` is often nearer to that of a verb.
const PRONOUN_BONUS: f32 = 0.05;
/// The share that it gains of the cosines of the two words before, and of the two after, as
/// phrases keep their order. All three were chosen on the TEDdev of 2015.
const NEIGHBOURS: f32 = 0.2;
/// The number of source sentences in a batch, with their translations.
const BATCH: usize = 32;

impl Aligner<'_> {
    /// For each of the `targets`, the links of each line. A paragraph is aligned sentence by sentence.
    pub fn align(
        &self,
        source: &[Vec<String>],
        targets: &[&[Vec<String>]],
    ) -> Result<Vec<Vec<Links>>> {
        let is_wanted = |words: &[String]| {
            self.aligns_all || words.iter().any(|word| self.pair.source_pronoun(word).is_some())
        };
        let wanted: Vec<_> = (0..source.len()).filter(|&at| is_wanted(&source[at])).collect();
        let mut links = vec![vec![Links::new(); source.len()]; targets.len()];
        if wanted.is_empty() {
            return Ok(links);
        }
        let (device, encoder) =
            (self.context.device()?, encoders::load(self.encoder, self.context)?);
        let mut display = Display::new(&self.context.progress);
        let tokens = wanted.iter().map(|&at| source[at].len() * (1 + targets.len())).sum();
        let device =
            &encoder.choose_device("aligning", tokens, Precision::Int16, device, &mut |event| {
                display.show(event)
            })?;
        let mut show =
            |done| display.show(Event::Working { task: "aligning", done, total: wanted.len() });
        for (index, batch) in wanted.chunks(BATCH).enumerate() {
            show(index * BATCH);
            let mut pairs = Vec::new();
            for (text, at) in
                (0..targets.len()).flat_map(|text| batch.iter().map(move |&at| (text, at)))
            {
                let (source, target) = (&source[at], &targets[text][at]);
                let all = segments(source, target).into_iter();
                let sides =
                    all.map(|[from, to]| ([from.start, to.start], [&source[from], &target[to]]));
                pairs.extend(
                    sides.filter(|(_, sides)| is_wanted(sides[0])).map(|own| (text, at, own)),
                );
            }
            // Systems often translate a sentence alike.
            let mut sentences: Vec<_> =
                pairs.iter().flat_map(|(_, _, (_, sides))| *sides).collect();
            sentences.sort_unstable();
            sentences.dedup();
            let states = encoder.word_states(&sentences, device)?;
            let of = |words: &[String]| &states[sentences.partition_point(|other| *other < words)];
            for (text, at, (starts, [source, target])) in pairs {
                let mut scores = with_neighbours(&of(source).cosines(of(target)));
                self.add_priors(&mut scores, source, target);
                let found = mutual_best(&scores).into_iter();
                links[text][at].extend(found.map(|(from, to)| (starts[0] + from, starts[1] + to)));
            }
        }
        show(wanted.len());
        Ok(links)
    }

    fn add_priors(&self, scores: &mut [Vec<f32>], source: &[String], target: &[String]) {
        let place = |at: usize, words: &[String]| (at as f32 + 0.5) / words.len() as f32;
        let pronouns: Vec<_> = (0..target.len()).map(|at| (self.is_pronoun)(target, at)).collect();
        for (from, row) in scores.iter_mut().enumerate() {
            let is_pronoun = self.pair.source_pronoun(&source[from]).is_some();
            for (to, score) in row.iter_mut().enumerate() {
                *score -= DISTORTION * (place(from, source) - place(to, target)).abs();
                *score += if is_pronoun && pronouns[to] { PRONOUN_BONUS } else { 0.0 };
            }
        }
    }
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
    use pronomix_task::Pair;
    use pronomix_task::extract::class_in;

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
        let is_pronoun = &|words: &[String], at: usize| class_in(&pair, &words[at]).is_some();
        let context = &crate::Context::default();
        let aligner = Aligner { encoder: "", pair: &pair, is_pronoun, aligns_all: true, context };
        aligner.add_priors(&mut scores, &words("It"), &words("pleut Est-il"));
        assert_eq!(mutual_best(&scores), [(0, 1)]);
    }
}
