//! Mentions from a dependency parse, with the labels of spaCy or of Universal Dependencies.
//!
//! A noun phrase is a noun with all that depends on it. A number or an adjective heads one where
//! it is a subject or an object, as in *two of them* and *the poor*.

use std::ops::Range;

use pronomix_task::{Entity, Pair, Parse, Sentence, Word};

use super::{Analysis, Mention, Syntax, lists};

/// A word with one of these labels is part of another's name.
const PARTS: [&str; 4] = ["compound", "flat", "fixed", "amod"];
const ARGUMENTS: [&str; 8] = ["nsubj", "nsubjpass", "obj", "dobj", "iobj", "obl", "pobj", "attr"];

fn relation(word: &Word) -> &str {
    word.label.split(':').next().unwrap_or_default()
}

fn heads_phrase(word: &Word) -> bool {
    let is_argument = ARGUMENTS.contains(&relation(word));
    match word.upos.as_str() {
        "NUM" | "ADJ" => is_argument,
        "PRON" => is_argument && word.attribute("PronType") == Some("Ind"),
        _ => word.is_noun() && !PARTS.contains(&relation(word)),
    }
}

/// The positions from the first to the last word that depends on each word.
fn subtrees(words: &[Word]) -> Vec<Range<usize>> {
    let mut spans: Vec<_> = (0..words.len()).map(|at| at..at + 1).collect();
    for at in (0..words.len()).filter(|&at| words[at].upos != "PUNCT") {
        for above in std::iter::successors(words[at].governor(), |&above| words[above].governor()) {
            spans[above] = spans[above].start.min(at)..spans[above].end.max(at + 1);
        }
    }
    spans
}

/// The word of a marked mention whose governor lies outside it.
fn head_of(entity: &Entity, words: &[Word]) -> usize {
    let is_top =
        |&at: &usize| words[at].governor().is_none_or(|above| !entity.span.contains(&above));
    entity.span.clone().find(is_top).unwrap_or(entity.span.start)
}

impl Analysis {
    pub fn of_parse(pair: &Pair, sentence: &Sentence, parse: &Parse) -> Self {
        let (mut analysis, words) = (Self::without_mentions(pair, sentence), &parse.words);
        let mut marks = vec![None; words.len()];
        for entity in &parse.entities {
            marks[head_of(entity, words)].get_or_insert(entity);
        }
        let mut is_conjoined = vec![false; words.len()];
        for first in words.iter().filter(|word| relation(word) == "conj").filter_map(Word::governor)
        {
            is_conjoined[first] = true;
        }
        for (head, span) in subtrees(words).into_iter().enumerate() {
            let (word, entity) = (&words[head], marks[head]);
            if heads_phrase(word) || entity.is_some() || pair.source_pronoun(&word.form).is_some() {
                let span = entity.map_or(span, |entity| entity.span.clone());
                let mut mention = analysis.phrase(pair, words, span, head, entity);
                if is_conjoined[head] && mention.number == "singular" {
                    mention.number = "conjoined";
                }
                analysis.mentions.push(mention);
            }
        }
        analysis
    }

    /// The parser's number and gender come before those of the pair's word lists.
    fn phrase(
        &self,
        pair: &Pair,
        words: &[Word],
        span: Range<usize>,
        head: usize,
        entity: Option<&Entity>,
    ) -> Mention {
        let (rules, word, first) = (pair.mentions(), &words[head], self.word(span.start));
        let is_personal = word.upos == "PRON" && word.attribute("PronType") != Some("Ind");
        let kind = match word.upos.as_str() {
            _ if is_personal || pair.source_pronoun(&word.form).is_some() => "pronoun",
            "PROPN" => "name",
            _ if lists(&rules.definite, first) => "definite",
            _ if lists(&rules.indefinite, first) => "indefinite",
            _ => "bare",
        };
        let listed = self.mention(rules, span, head, kind);
        let number = match word.attribute("Number") {
            _ if lists(&rules.plural, self.word(head)) => "plural",
            Some("Sing") => "singular",
            Some("Plur") => "plural",
            _ if word.upos == "NUM" => "unknown",
            _ => listed.number,
        };
        let gender = match word.attribute("Gender") {
            Some("Masc") => "masculine",
            Some("Fem") => "feminine",
            Some("Neut") => "neuter",
            _ => listed.gender,
        };
        let marked = entity.map(|entity| entity.class.as_str()).filter(|class| !class.is_empty());
        let named =
            word.attribute("NER").and_then(|tag| tag.rsplit('-').next()).filter(|tag| *tag != "O");
        let unmarked = if word.upos == "NUM" { "number" } else { "unknown" };
        let syntax = Syntax {
            label: word.label.clone(),
            governor: word
                .governor()
                .map_or(String::new(), |above| words[above].lemma.to_lowercase()),
            class: marked.or(named).unwrap_or(unmarked).to_lowercase(),
            entity: entity.map(|entity| entity.id.clone()),
        };
        Mention { number, gender, syntax: Some(syntax.into()), ..listed }
    }
}
