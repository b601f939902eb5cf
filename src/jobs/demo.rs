//! A small English-French sample, generated from a model-written grammar.
//!
//! It shows the whole job in seconds. It is not real text, so its scores are only illustrative.

use std::path::Path;

use pronomix_task::{Pair, TaskFile, output};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Deserialize;

use crate::Result;
use crate::jobs::run::{Recipe, Run};
use crate::store::RunFolder;

/// The share of gaps in which the translator took the liberty of writing `cela`.
const FREE_TRANSLATIONS: f64 = 0.04;

#[derive(Deserialize)]
struct Grammar {
    masculine: Vec<[String; 3]>,
    feminine: Vec<[String; 3]>,
    introductions: Vec<String>,
    singular: Vec<String>,
    plural: Vec<String>,
    remarks: Vec<String>,
}

/// Writes the sample into the run folder `out`, and returns the paper's recipe on it; in a build
/// without networks, the recipe `ngrams`.
pub fn sample(out: &Path) -> Result<Run> {
    let _folder = RunFolder::claim(out)?;
    let grammar: Grammar =
        toml::from_str(include_str!("demo/sample.toml")).expect("the built-in grammar is valid");
    let mut writer = Writer { grammar: &grammar, rng: ChaCha8Rng::seed_from_u64(2016) };
    let mut file = |set: &str, documents: usize| -> Result<TaskFile> {
        let (mut data, mut ids) = (String::new(), String::new());
        for document in 1..=documents {
            for line in writer.document() {
                data += &line;
                ids += &format!("{set}-{document}\n");
            }
        }
        let path = out.join(format!("sample-{set}.en-fr.data"));
        output::write(&path, data)?;
        output::write(&path.with_extension("doc-ids"), ids)?;
        Ok(TaskFile::open(path)?)
    };
    let pair = Pair::builtin("en-fr").expect("en-fr is built in");
    let recipe = Recipe::load(if cfg!(feature = "networks") { "hardmeier" } else { "ngrams" })?;
    Ok(Run::new(pair, recipe, vec![file("train", 250)?], file("dev", 50)?, file("test", 50)?))
}

struct Writer<'a> {
    grammar: &'a Grammar,
    rng: ChaCha8Rng,
}

#[derive(Clone, Copy)]
struct Noun<'a> {
    english: &'a str,
    lemma: &'a str,
    pronoun: &'static str,
}

impl<'a> Writer<'a> {
    fn pick<T>(&mut self, items: &'a [T]) -> &'a T {
        items.choose(&mut self.rng).expect("the grammar has no empty list")
    }

    fn noun(&mut self, is_plural: bool) -> Noun<'a> {
        let (nouns, pronouns) = match self.rng.random_bool(0.6) {
            true => (&self.grammar.masculine, ["il", "ils"]),
            false => (&self.grammar.feminine, ["elle", "elles"]),
        };
        let forms = self.pick(nouns);
        Noun {
            english: &forms[usize::from(is_plural)],
            lemma: &forms[2],
            pronoun: pronouns[usize::from(is_plural)],
        }
    }

    /// Two topics, each introduced, referred back to and remarked on.
    fn document(&mut self) -> Vec<String> {
        let Grammar { introductions, singular, plural, remarks, .. } = self.grammar;
        let mut lines = Vec::new();
        for _ in 0..2 {
            let is_plural = self.rng.random_bool(0.5);
            let topic = self.noun(is_plural);
            let references = if is_plural { plural } else { singular };
            for templates in [introductions, references, references, remarks] {
                let template = self.pick(templates);
                lines.push(self.line(template, topic));
            }
        }
        lines
    }

    fn line(&mut self, template: &str, topic: Noun<'_>) -> String {
        let other = self.noun(false);
        let phrase = |article: &str, noun: Noun<'_>| {
            format!("{article}|DET {}/{}|NOM", noun.english, noun.lemma)
        };
        let expand = |pair: &str| match pair {
            "N" => phrase("the/le", topic),
            "M" => phrase("one/un", other),
            _ => pair.replace('*', topic.pronoun),
        };
        let expanded = template.split(' ').map(expand).collect::<Vec<_>>().join(" ");
        let [mut classes, mut removed, mut source, mut target, mut links] =
            [const { Vec::<String>::new() }; 5];
        for (english, french) in expanded.split(' ').filter_map(|pair| pair.split_once('/')) {
            if !english.is_empty() && !french.is_empty() {
                links.push(format!("{}-{}", source.len(), target.len()));
            }
            if let Some(word) = french.strip_prefix('=') {
                let word = if self.rng.random_bool(FREE_TRANSLATIONS) { "cela" } else { word };
                let is_other = word == "NONE" || word.contains('|');
                classes.push(if is_other { "OTHER" } else { word }.to_owned());
                removed.push(if is_other { word.to_owned() } else { format!("{word}|PRON") });
                target.push(format!("REPLACE_{}", source.len()));
            } else if !french.is_empty() {
                target.push(french.to_owned());
            }
            if !english.is_empty() {
                source.push(english.to_owned());
            }
        }
        [classes, removed, source, target, links].map(|column| column.join(" ")).join("\t") + "\n"
    }
}
