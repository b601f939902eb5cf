//! A program that was written for the last release, as it was written.

use std::collections::HashMap;

use pronomix::combine::{self, Dev, Tuning};
use pronomix::compare::{Comparison, Entry, Resampling};
use pronomix::systems::{self, Kind, Prediction, Spec, System, TrainingData};
use pronomix::tables::{self, Style};
use pronomix::task::{Gap, Gaps, Pair, Posteriors, Sentence, TaskFile};
use pronomix::{Context, Result, demo};

/// Counts the classes of each source pronoun and the word after it.
struct NextWord {
    pair: Pair,
    counts: HashMap<String, Vec<f64>>,
}

impl NextWord {
    fn key(sentence: &Sentence, gap: &Gap) -> String {
        let next = sentence.source_word(gap.source + 1).unwrap_or_default();
        format!("{} {next}", sentence.pronoun(gap)).to_lowercase()
    }

    fn train(pair: &Pair, file: &TaskFile) -> Result<Self> {
        let mut counts = HashMap::new();
        for sentence in file.sentences(pair)? {
            let sentence = sentence?;
            for (gap, class) in sentence.gaps().iter().filter_map(|gap| Some((gap, gap.class?))) {
                let row = counts.entry(Self::key(&sentence, gap));
                row.or_insert_with(|| vec![0.5; pair.class_count()])[class.0] += 1.0;
            }
        }
        Ok(Self { pair: pair.clone(), counts })
    }
}

/// This is all that a system needs: one row of weights for each gap.
impl System for NextWord {
    fn pair(&self) -> &Pair {
        &self.pair
    }

    fn predict(&self, file: &TaskFile, _: &Context) -> Result<Prediction> {
        let mut table = Posteriors::new(self.pair.class_count());
        let unseen = vec![1.0; self.pair.class_count()];
        for sentence in file.sentences(&self.pair)? {
            let sentence = sentence?;
            for (gap, id) in sentence.gaps().iter().zip(sentence.gap_ids()) {
                table.push(id, self.counts.get(&Self::key(&sentence, gap)).unwrap_or(&unseen));
            }
        }
        Ok(table.into())
    }
}

fn compare() -> anyhow::Result<Comparison> {
    let (folder, context) = (tempfile::tempdir()?, Context::default());
    let sample = demo::experiment(&folder.path().join("sample"))?;
    let (pair, data) = (&sample.pair, TrainingData::new(&sample.pair, &sample.train));

    let names = ["next word".to_owned(), "lm".to_owned()];
    let systems: [Box<dyn System>; 2] = [
        Box::new(NextWord::train(pair, &sample.train[0])?),
        systems::train(&Spec::default_for(Kind::Lm), data, &folder.path().join("lm"), &context)?,
    ];
    let predict = |file| -> Result<Vec<_>> {
        systems.iter().map(|system| Ok(system.predict(file, &context)?.posteriors)).collect()
    };

    let (gaps, tables) = (&Gaps::read(&sample.dev, pair)?, &predict(&sample.dev)?);
    let dev = Dev { pair, gaps, names: &names, tables, class_counts: None };
    let weights = combine::tune(dev, &Tuning::default())?.weights;

    let (gaps, tables) = (Gaps::read(&sample.test, pair)?, predict(&sample.test)?);
    let mix = Entry::new("mix", weights.apply(&tables)?);
    let parts = names.iter().zip(tables).map(|(name, table)| Entry::new(name, table));
    let entries: Vec<_> = parts.chain([mix]).collect();
    Ok(Comparison::new(pair, &gaps, &entries, Some(&weights), Resampling::default())?)
}

#[test]
fn the_new_system_learns_and_the_mix_is_scored_beside_it() {
    let comparison = compare().unwrap();
    assert!(tables::render(&comparison.tables(), Style::Text).contains("next word"));
    let systems = comparison.systems;
    let names: Vec<_> = systems.iter().map(|system| system.name.as_str()).collect();
    assert_eq!(names, ["next word", "lm", "mix"]);
    assert!(systems.iter().all(|system| system.scores.macro_recall > 0.4), "chance is 0.125");
}
