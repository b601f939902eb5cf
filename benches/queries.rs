//! Queries per second on one thread, for `ngram.py`: `queries OUR_MODEL KENLM_MODEL TEXT`.
//!
//! Words are numbered beforehand. KenLM's side is its own loop in C++, with its own states. The
//! caches are flushed before each pass, or a text this short would be answered from them.

use std::collections::{BTreeMap, BTreeSet};
use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use pronomix::lm::lattice::{Lattice, Scoring, Token};
use pronomix::lm::{Batch, LanguageModel, State};
use pronomix::{Progress, ngram};

const GAP: &str = "REPLACE_";
const ROUNDS: usize = 21;
/// About what `lm query` puts in a batch.
const SENTENCES_PER_BATCH: usize = 128;

fn batches(model: &dyn LanguageModel, text: &str) -> Vec<Batch> {
    let batch = |lines: &[&str]| {
        let mut batch = Batch::default();
        for line in lines {
            let words = line.split(' ').map(|word| model.word(word.as_bytes()));
            batch.push([model.begin()].into_iter().chain(words).chain([model.end()]));
        }
        batch
    };
    text.lines().collect::<Vec<_>>().chunks(SENTENCES_PER_BATCH).map(batch).collect()
}

/// The batch's log10 probability.
fn batched(model: &dyn LanguageModel, batch: &Batch) -> f64 {
    model.score_batch(batch).iter().map(|score| f64::from(score.log10)).sum()
}

fn singly(model: &dyn LanguageModel, batch: &Batch) -> f64 {
    let (mut state, mut total) = (State::default(), 0.0);
    for (&word, &continues) in batch.words().iter().zip(batch.continues()) {
        state.length *= usize::from(continues);
        let (score, next) = model.score(&state, word);
        (state, total) = (next, total + f64::from(score.log10));
    }
    total
}

/// The lattice of each sentence with a gap, in which each gap has the classes of all gaps.
fn lattices(model: &dyn LanguageModel, text: &str) -> Vec<Lattice> {
    let classes: BTreeSet<_> =
        text.split_whitespace().filter(|word| word.starts_with(GAP)).collect();
    let choice = |word: &str| Token::Word(model.word(word.as_bytes())).into();
    let lattice = |line: &str| {
        let mut lattice = Lattice::sentence(model);
        for word in line.split(' ').chain(["</s>"]) {
            match word.starts_with(GAP) {
                true => lattice.push(classes.iter().copied().map(choice)),
                false => lattice.push([choice(word)]),
            };
        }
        lattice
    };
    text.lines().filter(|line| line.contains(GAP)).map(lattice).collect()
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [ours, kenlm, text] = &arguments[..] else {
        println!("This is a part of `python3 benches/ngram.py speed`.");
        return Ok(());
    };
    let load = |path: &str| ngram::load(Path::new(path), &Progress::silent());
    let (ours, kenlm, text) = (load(ours)?, load(kenlm)?, std::fs::read_to_string(text)?);
    type Scorer = fn(&dyn LanguageModel, &Batch) -> f64;
    let sides: [(&str, &dyn LanguageModel, Scorer); 3] =
        [("kenlm", &*kenlm, batched), ("batched", &*ours, batched), ("singly", &*ours, singly)];

    let mut flush = vec![0u8; 256 << 20];
    let mut timed = |work: &mut dyn FnMut() -> usize| {
        black_box(&mut flush).iter_mut().step_by(64).for_each(|byte| *byte += 1);
        let start = Instant::now();
        work() as f64 / start.elapsed().as_secs_f64()
    };
    let (mut rates, mut totals) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for _ in 0..ROUNDS {
        for (name, model, score) in sides {
            let batches = batches(model, &text);
            rates.entry(name).or_default().push(timed(&mut || {
                totals.push(batches.iter().map(|batch| score(model, batch)).sum::<f64>());
                batches.iter().map(|batch| batch.words().len()).sum()
            }));
        }
        for (name, model) in [("kenlm lattice", &*kenlm), ("lattice", &*ours)] {
            let lattices = lattices(model, &text);
            let expand = |lattice: &Lattice| {
                black_box(lattice.expand(model, Scoring::default()))
                    .map_or(0, |_| lattice.positions().len())
            };
            rates.entry(name).or_default().push(timed(&mut || lattices.iter().map(expand).sum()));
        }
    }
    ensure!(
        totals.iter().all(|total| (total / totals[0] - 1.0).abs() < 1e-5),
        "the scores differ: {:?}",
        &totals[..3]
    );
    let medians = rates.into_iter().map(|(name, mut rates)| {
        rates.sort_by(f64::total_cmp);
        (name.to_owned(), rates[ROUNDS / 2].into())
    });
    println!("{}", serde_json::Value::Object(medians.collect()));
    Ok(())
}
