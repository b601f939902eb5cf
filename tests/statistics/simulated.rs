//! Task files and systems whose true scores are known.

use pronomix::combine::{self, Dev, Tuned, Tuning};
use pronomix::compare::{By, Comparison, Entry, Options, Resampling};
use pronomix::task::{Class, Gaps, Pair, Posteriors, Scores, TaskFile};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub const CLASSES: usize = 5;

pub struct File {
    pub pair: Pair,
    pub file: TaskFile,
    _on_disk: tempfile::NamedTempFile,
    pub gaps: Gaps,
    pub gold: Vec<Class>,
    per_document: usize,
    rng: ChaCha8Rng,
}

impl File {
    /// One gap a line. The classes have the shares 9:7:5:3:1, in expectation.
    pub fn new(seed: u64, documents: usize, per_document: usize) -> Self {
        Self::with_classes(CLASSES, seed, documents, per_document)
    }

    /// The same with only the first few classes.
    pub fn with_classes(classes: usize, seed: u64, documents: usize, per_document: usize) -> Self {
        Self::with_chains(1, classes, seed, documents, per_document)
    }

    /// The same where each class is repeated for `chain` gaps.
    pub fn with_chains(
        chain: usize,
        classes: usize,
        seed: u64,
        documents: usize,
        per_document: usize,
    ) -> Self {
        let (pair, mut rng) = (Pair::builtin("en-de").unwrap(), ChaCha8Rng::seed_from_u64(seed));
        let gold: Vec<_> = (0..documents * per_document / chain)
            .map(|_| Class(rng.random_range(0..classes).min(rng.random_range(0..classes))))
            .flat_map(|class| vec![class; chain])
            .collect();
        let line = |(at, &class)| {
            format!("{}\t\tit\tREPLACE_0\t\t{}\n", pair.class_name(class), at / per_document)
        };
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, gold.iter().enumerate().map(line).collect::<String>()).unwrap();
        let opened = TaskFile::open(&file).unwrap();
        Self {
            gaps: Gaps::read(&opened, &pair).unwrap(),
            file: opened,
            _on_disk: file,
            pair,
            gold,
            per_document,
            rng,
        }
    }

    pub fn table(
        &mut self,
        mut weight: impl FnMut(&mut ChaCha8Rng, usize, usize, bool) -> f64,
    ) -> Posteriors {
        let mut table = Posteriors::new(CLASSES);
        for (gap, (&id, gold)) in self.gaps.ids().iter().zip(&self.gold).enumerate() {
            table.push(
                id,
                &(0..CLASSES)
                    .map(|class| weight(&mut self.rng, gap, class, class == gold.0))
                    .collect::<Vec<_>>(),
            );
        }
        table
    }

    /// A system that gives the gold class `skill` more log probability, under noise.
    pub fn noisy(&mut self, skill: f64) -> Posteriors {
        self.table(|rng, _, _, is_gold| {
            (3.0 * rng.random::<f64>() + skill * f64::from(is_gold)).exp()
        })
    }

    /// A system that is right with a chance of 0.6 ± `spread`, which is drawn for each document.
    pub fn streaky(&mut self, spread: f64) -> Entry {
        let chances: Vec<_> = (0..self.gold.len() / self.per_document)
            .map(|_| 0.6 + spread * self.rng.random_range(-1.0..1.0))
            .collect();
        let right: Vec<_> = (0..self.gold.len())
            .map(|gap| self.rng.random_bool(chances[gap / self.per_document]))
            .collect();
        Entry::new(
            "system",
            self.table(
                |rng, gap, _, is_gold| {
                    if is_gold { 9.0 * f64::from(right[gap]) } else { rng.random() }
                },
            ),
        )
    }

    pub fn tune(&self, tables: &[Posteriors], tuning: Tuning) -> Tuned {
        self.cross_validate(tables, tuning, 1)
    }

    pub fn cross_validate(&self, tables: &[Posteriors], tuning: Tuning, repeats: usize) -> Tuned {
        let names: Vec<_> = (0..tables.len()).map(|system| system.to_string()).collect();
        combine::tune(
            Dev { pair: &self.pair, gaps: &self.gaps, names: &names, tables, class_counts: None },
            &Tuning { repeats: (tuning.folds > 0).then_some(repeats), ..tuning },
        )
        .unwrap()
    }

    pub fn compare(&self, entries: &[Entry], by: By, resamples: u32) -> Comparison {
        Comparison::new(
            &self.pair,
            &self.gaps,
            entries,
            &Options { resampling: Resampling { by, resamples, seed: 1 }, ..Options::default() },
        )
        .unwrap()
    }

    pub fn recall(&self, table: &Posteriors) -> f64 {
        Scores::new(&self.pair, &self.gold, &table.decide()).macro_recall
    }
}
