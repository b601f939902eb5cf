//! Finding source noun phrases without a parser, by projecting target tags through the alignment.
//!
//! A source word is a noun if it is aligned to one. Adjacent nouns form a compound, which takes
//! in the modifiers and the determiner before it. Source pronouns are mentions too, so that a
//! chain of them can be followed. In an inflected target, determiners show which words are nouns.

mod parsed;

use std::ops::{Deref, Range};

use pronomix_task::{Class, Head, MentionRules, Noun, Pair, Sentence};

use super::tokens::{NO_WORD, lemma_and_tag};

/// A noun phrase or a pronoun in a source sentence.
#[derive(Clone)]
pub(crate) struct Mention {
    pub span: Range<usize>,
    pub head: usize,
    /// `pronoun`, `name`, `definite`, `indefinite` or `bare`.
    pub kind: &'static str,
    pub gender: &'static str,
    pub number: &'static str,
    /// What only a parse tells.
    pub syntax: Option<Box<Syntax>>,
}

impl Mention {
    /// It is a candidate for the pronouns from this position on. A parsed phrase may hold them.
    pub fn end(&self) -> usize {
        if self.syntax.is_some() { self.head + 1 } else { self.span.end }
    }
}

#[derive(Clone)]
pub(crate) struct Syntax {
    pub label: String,
    /// The lemma of its head's governor.
    pub governor: String,
    /// Its semantic class, such as `person`.
    pub class: String,
    /// The entity that CorefUD's marks give it.
    pub entity: Option<String>,
}

/// A sentence's source words in lower case, and its mentions from left to right.
pub(crate) struct Analysis {
    text: String,
    /// Where each word starts in `text`, and then where the last ends.
    bounds: Vec<u32>,
    pub mentions: Vec<Mention>,
    /// The alignment, sorted by source word.
    links: Vec<(u32, u32)>,
    /// The nouns of an inflected target, in order.
    nouns: Vec<Noun>,
    /// The pronouns that an inflected target has outside its gaps.
    pub target_pronouns: Vec<Class>,
}

/// A sentence with its analysis, which is made once and stays with the sentence.
pub(crate) struct Analysed<'a> {
    pub sentence: &'a Sentence,
    pub(super) analysis: &'a Analysis,
}

impl Deref for Analysed<'_> {
    type Target = Analysis;

    fn deref(&self) -> &Analysis {
        self.analysis
    }
}

/// What the aligned target words say of a source word; the greatest wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Other,
    Modifier,
    Noun,
    Name,
}

fn lists(list: &[String], item: &str) -> bool {
    list.iter().any(|listed| listed == item)
}

impl<'a> Analysed<'a> {
    pub fn new(pair: &Pair, sentence: &'a Sentence) -> Self {
        Self { sentence, analysis: sentence.analysis(|| Analysis::new(pair, sentence)) }
    }

    /// Whether the target word at `position` is a noun.
    pub fn is_noun(&self, pair: &Pair, position: usize) -> bool {
        self.noun(position).is_some()
            || pair.mentions().is_noun(lemma_and_tag(self.sentence.target_token(position)).1)
    }

    /// The target lemmas that are aligned to a mention's head.
    pub fn translation(&self, mention: &Mention) -> impl Iterator<Item = &str> {
        self.aligned(mention.head).map(|target| lemma_and_tag(self.sentence.target_token(target)).0)
    }
}

impl Analysis {
    fn without_mentions(pair: &Pair, sentence: &Sentence) -> Self {
        let (mut text, mut bounds) = (String::new(), vec![0]);
        bounds.extend(sentence.source().map(|word| {
            text += &word.to_lowercase();
            text.len() as u32
        }));
        let mut links: Vec<_> =
            sentence.links().iter().map(|&(from, to)| (from as u32, to as u32)).collect();
        links.sort_by_key(|link| link.0);
        let (mut nouns, mut target_pronouns) = (Vec::new(), Vec::new());
        if let Some(inflection) = pair.inflection() {
            let words = sentence.lower_case_target();
            nouns = inflection.nouns(&words);
            for class in pair.classes().filter(|&class| pair.is_pronoun(class)) {
                let uses = words.iter().filter(|word| *word == pair.class_name(class));
                target_pronouns.extend(uses.map(|_| class));
            }
        }
        Self { text, bounds, mentions: Vec::new(), links, nouns, target_pronouns }
    }

    fn new(pair: &Pair, sentence: &Sentence) -> Self {
        let (rules, mut analysed) = (pair.mentions(), Self::without_mentions(pair, sentence));
        let roles = analysed.roles(pair, sentence);
        let mut at = 0;
        while at < roles.len() {
            let nouns = roles[at..].iter().take_while(|&&role| role >= Role::Noun).count();
            if nouns > 0 {
                analysed.mentions.push(analysed.noun_phrase(rules, &roles, at..at + nouns));
            } else if pair.source_pronoun(analysed.word(at)).is_some() {
                analysed.mentions.push(analysed.pronoun(rules, at));
            }
            at += nouns.max(1);
        }
        analysed
    }

    fn roles(&self, pair: &Pair, sentence: &Sentence) -> Vec<Role> {
        let rules = pair.mentions();
        let mut roles = vec![Role::Other; sentence.source().len()];
        for &(source, target) in sentence.links() {
            let (_, tag) = lemma_and_tag(sentence.target_token(target));
            let by_tags = [
                (&rules.name_tags, Role::Name),
                (&rules.noun_tags, Role::Noun),
                (&rules.modifier_tags, Role::Modifier),
            ];
            let by_tag =
                by_tags.into_iter().find(|(tags, _)| lists(tags, tag)).map(|(_, role)| role);
            let Some(role) = by_tag.or(self.noun(target).map(|_| Role::Noun)) else { continue };
            // Aligners often link function words and punctuation to the noun beside them.
            let word = self.word(source);
            let is_function_word = lists(&rules.definite, word)
                || lists(&rules.indefinite, word)
                || pair.source_pronoun(word).is_some();
            if !is_function_word && word.contains(char::is_alphanumeric) {
                roles[source] = roles[source].max(role);
            }
        }
        roles
    }

    fn noun_phrase(&self, rules: &MentionRules, roles: &[Role], nouns: Range<usize>) -> Mention {
        let head = match rules.head {
            Head::First => nouns.start,
            Head::Last => nouns.end - 1,
        };
        let modifiers =
            roles[..nouns.start].iter().rev().take_while(|&&role| role == Role::Modifier).count();
        let start = nouns.start - modifiers;
        let before = self.word(start.wrapping_sub(1));
        let determiner = [(&rules.definite, "definite"), (&rules.indefinite, "indefinite")]
            .into_iter()
            .find(|(list, _)| lists(list, before));
        let kind = if roles[head] == Role::Name {
            "name"
        } else {
            determiner.map_or("bare", |(_, kind)| kind)
        };
        self.mention(rules, start - usize::from(determiner.is_some())..nouns.end, head, kind)
    }

    /// The mention of the single word at `position`.
    pub fn pronoun(&self, rules: &MentionRules, position: usize) -> Mention {
        let parsed = |mention: &&Mention| mention.head == position && mention.syntax.is_some();
        let parsed = self.mentions.iter().find(parsed).cloned();
        parsed.unwrap_or_else(|| self.mention(rules, position..position + 1, position, "pronoun"))
    }

    /// Gender and number come from the head or the first word, and number else from the ending.
    fn mention(
        &self,
        rules: &MentionRules,
        span: Range<usize>,
        head: usize,
        kind: &'static str,
    ) -> Mention {
        let shown = |lists_by_value: &[(&Vec<String>, &'static str)]| {
            let value = |at: usize| {
                lists_by_value
                    .iter()
                    .find(|(list, _)| lists(list, self.word(at).trim_start_matches('-')))
            };
            value(head).or_else(|| value(span.start)).map(|(_, value)| *value)
        };
        let ends_in =
            |endings: &[String]| endings.iter().any(|ending| self.word(head).ends_with(ending));
        let by_ending = match kind {
            "pronoun" => "unknown",
            _ if ends_in(&rules.plural_endings) && !ends_in(&rules.singular_endings) => "plural",
            _ => "singular",
        };
        let gender = shown(&[
            (&rules.masculine, "masculine"),
            (&rules.feminine, "feminine"),
            (&rules.neuter, "neuter"),
        ]);
        let number = shown(&[(&rules.singular, "singular"), (&rules.plural, "plural")]);
        Mention {
            span,
            head,
            kind,
            gender: gender.unwrap_or("unknown"),
            number: number.unwrap_or(by_ending),
            syntax: None,
        }
    }

    /// The lower-case source word at `position`, which may lie outside the sentence.
    pub fn word(&self, position: usize) -> &str {
        match self.bounds.get(position..) {
            Some(&[start, end, ..]) => &self.text[start as usize..end as usize],
            _ => NO_WORD,
        }
    }

    pub fn words(&self, span: &Range<usize>) -> impl Iterator<Item = &str> {
        span.clone().map(|position| self.word(position))
    }

    /// The noun at a position of an inflected target.
    pub fn noun(&self, position: usize) -> Option<Noun> {
        self.nouns
            .binary_search_by_key(&position, |noun| noun.position)
            .ok()
            .map(|at| self.nouns[at])
    }

    /// The target positions that are aligned to a source word.
    pub fn aligned(&self, source: usize) -> impl Iterator<Item = usize> {
        let links = &self.links[self.links.partition_point(|link| (link.0 as usize) < source)..];
        links.iter().take_while(move |link| link.0 as usize == source).map(|link| link.1 as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compounds_names_and_pronouns_are_projected() {
        let pair = Pair::builtin("en-fr").unwrap();
        let line = "ils\t\tIt has these big fishing lures , a glass and Paris\t\
                    REPLACE_0 avoir|VER ce|DET gros|ADJ leurre|NOM de|PRP pêche|NOM un|DET verre|NOM Paris|NAM\t\
                    0-0 1-1 2-4 3-3 4-6 5-4 5-5 6-6 7-7 8-8 10-9";
        let sentence = Sentence::parse(line, Some(&pair)).unwrap();
        let analysed = Analysed::new(&pair, &sentence);
        let describe = |mention: &Mention| {
            let translation: Vec<_> = analysed.translation(mention).collect();
            let words = analysed.words(&mention.span).collect::<Vec<_>>().join(" ");
            format!(
                "{words}: {} {} {} = {}",
                mention.kind,
                mention.gender,
                mention.number,
                translation.join("+")
            )
        };
        assert_eq!(
            analysed.mentions.iter().map(describe).collect::<Vec<_>>(),
            [
                "it: pronoun neuter singular = a gap",
                "these big fishing lures: definite unknown plural = leurre+de",
                "a glass: indefinite unknown singular = verre",
                "paris: name unknown singular = Paris",
            ]
        );
    }
}
