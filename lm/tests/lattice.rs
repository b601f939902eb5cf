//! The decoder against the enumeration of all paths.

mod common;

use std::collections::BTreeMap;

use common::{Table, back_off, estimate, random_text, rng, table};
use pronomix_lm::lattice::{Choice, Lattice, Posterior, Scoring, Token};
use pronomix_lm::{LanguageModel, MappedModel, WordId, arpa};
use rand::RngExt;

struct Case {
    table: Table,
    model: MappedModel,
    lattice: Lattice,
    scoring: Scoring,
}

/// One path: its choices, its score, and the model's state after each position.
type Walked = (Vec<usize>, f64, Vec<Vec<String>>);

impl Case {
    fn new(seed: u64) -> Self {
        let mut rng = rng(seed);
        let order = rng.random_range(1..=5);
        let trie = estimate(&random_text(&mut rng, 60, 5), order, &[]).trie;
        let model = MappedModel::from_trie(&trie).unwrap();
        let mut lattice = Lattice::sentence(&model);
        for _ in 0..rng.random_range(0..7) {
            let choices = rng.random_range(1..=3);
            lattice.push((0..choices).map(|_| {
                let token = match rng.random_range(0..10) {
                    0 => Token::Empty,
                    1 => Token::OutOfVocabulary(-2.0),
                    _ => {
                        Token::Word(model.word(format!("w{}", rng.random_range(1..=6)).as_bytes()))
                    }
                };
                Choice { token, weight: -rng.random::<f64>() }
            }));
        }
        lattice.push([Token::Word(model.end()).into()]);
        let scoring = Scoring {
            order: rng.random_range(1..=order),
            lm_weight: rng.random_range(0.5..1.5),
            ..Scoring::default()
        };
        Self { table: table(&trie), model, lattice, scoring }
    }

    fn walk(&self, choices: Vec<usize>) -> Walked {
        let spell = |word: WordId| {
            String::from_utf8_lossy(self.model.vocabulary().spelling(word)).into_owned()
        };
        let last =
            |words: &[String], count: usize| words[words.len().saturating_sub(count)..].to_vec();
        let (mut words, mut score, mut states) = (Vec::new(), 0.0, Vec::new());
        for (position, &index) in self.lattice.positions().iter().zip(&choices) {
            let log10 = match position[index].token {
                Token::Word(word) => {
                    words.push(spell(word));
                    back_off(&self.table, &last(&words, self.scoring.order))
                }
                Token::Context(word) => {
                    words.push(spell(word));
                    0.0
                }
                Token::OutOfVocabulary(log10) => {
                    words.clear();
                    log10.into()
                }
                Token::Empty => 0.0,
            };
            score += self.scoring.lm_weight * log10 + position[index].weight;
            let mut suffixes = (1..self.scoring.order).rev().map(|count| last(&words, count));
            states
                .push(suffixes.find(|suffix| self.table.contains_key(suffix)).unwrap_or_default());
        }
        (choices, score, states)
    }

    /// Best first.
    fn all_paths(&self) -> Vec<Walked> {
        let mut paths = vec![Vec::new()];
        for position in self.lattice.positions() {
            let longer = |path: &Vec<usize>| {
                (0..position.len()).map(|at| [&path[..], &[at]].concat()).collect::<Vec<_>>()
            };
            paths = paths.iter().flat_map(longer).collect();
        }
        let mut walked: Vec<_> = paths.into_iter().map(|choices| self.walk(choices)).collect();
        walked.sort_by(|a, b| b.1.total_cmp(&a.1));
        walked
    }
}

#[test]
fn best_paths_and_the_total_match_enumeration() {
    for case in (0..200).map(Case::new) {
        let (all, trellis) =
            (case.all_paths(), case.lattice.expand(&case.model, case.scoring).unwrap());
        let best = trellis.n_best(5);
        assert_eq!((best.len(), &trellis.best()), (all.len().min(5), &best[0]));
        for (found, expected) in best.iter().zip(&all) {
            assert_eq!(found.choices, expected.0);
            assert!((found.score - expected.1).abs() < 1e-5);
        }
        assert!(
            (trellis.total() - all.iter().map(|path| 10f64.powf(path.1)).sum::<f64>().log10())
                .abs()
                < 1e-5
        );
    }
}

#[test]
fn each_kind_of_posterior_matches_its_definition() {
    let mut kinds_differ = false;
    for case in (0..200).map(Case::new) {
        let (all, trellis) =
            (case.all_paths(), case.lattice.expand(&case.model, case.scoring).unwrap());
        let kinds = [Posterior::Exact, Posterior::Approximate, Posterior::BestPath];
        let found = kinds.map(|kind| trellis.posteriors(kind));
        for (at, position) in case.lattice.positions().iter().enumerate() {
            let mut expected = [(); 3].map(|()| vec![0.0f64; position.len()]);
            let mut states = BTreeMap::new();
            for (choices, score, path_states) in &all {
                let (choice, probability) = (choices[at], 10f64.powf(*score));
                expected[0][choice] += probability;
                if states.insert((choice, &path_states[at]), ()).is_none() {
                    expected[1][choice] += probability;
                }
                expected[2][choice] = expected[2][choice].max(probability);
            }
            for (found, expected) in found.iter().zip(&expected) {
                let total: f64 = expected.iter().sum();
                assert!(found[at].iter().zip(expected).all(|(a, b)| (a - b / total).abs() < 1e-5));
            }
            let apart = |a: usize, b: usize| (found[a][at][0] - found[b][at][0]).abs() > 0.01;
            kinds_differ |= apart(0, 1) && apart(1, 2);
        }
    }
    assert!(kinds_differ);
}

#[test]
fn shortest_states_change_no_score_whatever_a_model_leaves_out() {
    let mut fewer = 0;
    for seed in 0..200 {
        let (case, mut rng) = (Case::new(seed), rng(seed));
        let mut sections = vec![String::new(); case.model.order()];
        let vocabulary = case.model.vocabulary();
        let unigrams = vocabulary
            .ids()
            .map(|id| vec![String::from_utf8_lossy(vocabulary.spelling(id)).into_owned()]);
        let longer = case.table.keys().filter(|words| words.len() > 1).cloned();
        for words in unigrams.chain(longer) {
            let weights = case.table[&words];
            let backoff = if rng.random() { weights.backoff.to_string() } else { String::new() };
            if words.len() == 1 || rng.random() {
                sections[words.len() - 1] +=
                    &format!("{} {} {backoff}\n", weights.probability, words.join(" "));
            }
        }
        let (mut header, mut body) = ("\\data\\\n".to_owned(), String::new());
        for (section, order) in sections.iter().zip(1..) {
            header += &format!("ngram {order}={}\n", section.lines().count());
            body += &format!("\\{order}-grams:\n{section}");
        }
        let text = header + &body + "\\end\\\n";
        let (trie, _) = arpa::read(text.as_bytes(), "pruned", Default::default()).unwrap();
        let model = MappedModel::from_trie(&trie).unwrap();
        let [long, short] = [false, true].map(|shortest_states| {
            case.lattice.expand(&model, Scoring { shortest_states, ..case.scoring }).unwrap()
        });
        assert!((long.total() - short.total()).abs() < 1e-9, "seed {seed}");
        fewer += usize::from(short.states() < long.states());
    }
    assert!(fewer > 10, "{fewer}");
}

#[test]
fn work_grows_linearly_with_the_gaps() {
    let model =
        MappedModel::from_trie(&estimate(&random_text(&mut rng(0), 500, 8), 6, &[]).trie).unwrap();
    let transitions = |gaps: usize| {
        let mut lattice = Lattice::sentence(&model);
        for _ in 0..gaps {
            lattice.push(
                (1..=8).map(|word| Token::Word(model.word(format!("w{word}").as_bytes())).into()),
            );
        }
        let trellis = lattice.expand(&model, Scoring::default()).unwrap();
        assert!(
            (trellis.posteriors(Posterior::Exact)[gaps].iter().sum::<f64>() - 1.0).abs() < 1e-9
        );
        trellis.transitions()
    };
    assert_eq!(transitions(30) - transitions(20), transitions(20) - transitions(10));
}
