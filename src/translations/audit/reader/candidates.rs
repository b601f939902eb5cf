//! Finding the words of a translation that may translate a source pronoun.

use crate::translations::Parallel;
use crate::translations::language::{Language, Paradigm, is_acronym};
use crate::translations::text::{Segment, Word};

/// The most words from the first pronoun of a group to its last.
const WIDEST: usize = 40;

/// A pronoun of the source.
pub(super) struct SourcePronoun<'a> {
    pub word: usize,
    pub is_plural: bool,
    pub is_possessive: bool,
    /// For one that is not checked, such as *you*, the gender of its translation.
    pub other: Option<&'a String>,
}

/// A word of the translation that has the form of a pronoun.
pub(super) struct Candidate<'a> {
    pub word: usize,
    pub form: String,
    pub paradigms: Vec<&'a Paradigm>,
}

impl<'a> Candidate<'a> {
    /// The paradigms in which it could translate a source pronoun.
    pub fn paradigms_for(
        &self,
        source: &SourcePronoun<'_>,
        language: &Language,
    ) -> Vec<&'a Paradigm> {
        let fits = |paradigm: &&Paradigm| {
            let mut forms = language.genders().zip(&paradigm.forms);
            paradigm.possessive == source.is_possessive
                && source.other.is_none_or(|other| forms.any(|own| own == (other, &self.form)))
        };
        self.paradigms.iter().copied().filter(fits).collect()
    }
}

/// The pronouns of one sentence, which are masked together so that a wrong one misleads no other.
pub(super) struct Group<'a> {
    pub target: usize,
    pub line: usize,
    pub segment: Segment,
    pub sources: Vec<SourcePronoun<'a>>,
    pub candidates: Vec<Candidate<'a>>,
    /// The first word that is hidden because it may agree with the last candidate.
    pub agreement: Option<usize>,
    /// Whether the source's number leaves no choice, as between *they* and *sie*.
    pub is_settled: bool,
}

/// Whether a word has a capital in the middle of its sentence, as the polite *Sie* has.
fn is_polite(words: &[Word], at: usize) -> bool {
    let is_capitalised = words[at].form.starts_with(char::is_uppercase)
        && words[at].form.contains(char::is_lowercase);
    is_capitalised && at > 0 && (words[at - 1].is_alphanumeric() || words[at - 1].form == ",")
}

/// The word after the first copula that follows a pronoun, or after the pronoun in *est-il*.
fn agreement(
    words: &[Word],
    from_pronoun: std::ops::Range<usize>,
    language: &Language,
) -> Option<usize> {
    let is_copula = |at: &usize| language.copulas.contains(&words[*at].lower_case());
    let first = from_pronoun.start;
    let inverted =
        (first.saturating_sub(4)..first).rfind(|&at| !["-", "t"].contains(&&*words[at].form));
    let is_inverted = inverted.is_some_and(|at| at + 1 < first && is_copula(&at));
    is_inverted.then_some(first).or(from_pronoun.into_iter().find(is_copula)).map(|at| at + 1)
}

impl<'a> Group<'a> {
    pub fn all_in(texts: &'a Parallel, target: usize, line: usize) -> Vec<Self> {
        let (known, language) = (&texts.languages.source.source, &texts.languages.target);
        let [source, words] =
            [&texts.source, &texts.targets[target]].map(|text| &text.lines[line].words);
        let source_pronoun = |word: usize| {
            let form = source[word].lower_case();
            let (is_plural, other) = (known.plural.contains(&form), known.others.get(&form));
            let is_pronoun = (is_plural || other.is_some() || known.singular.contains(&form))
                && !is_acronym(source, word);
            is_pronoun.then(|| SourcePronoun {
                word,
                is_plural,
                is_possessive: known.possessive.contains(&form),
                other,
            })
        };
        let mut groups = Vec::new();
        if (0..source.len()).filter_map(source_pronoun).all(|one| one.other.is_some()) {
            return groups;
        }
        for segment in texts.segments(target, line) {
            let sources = || segment[0].clone().filter_map(source_pronoun);
            let checked: Vec<_> = sources().filter(|one| one.other.is_none()).collect();
            let candidate = |word: usize| {
                let own = Candidate {
                    word,
                    form: words[word].lower_case(),
                    paradigms: language.paradigms_at(words, word),
                };
                let is_possible =
                    checked.iter().any(|one| !own.paradigms_for(one, language).is_empty());
                (is_possible && !is_polite(words, word)).then_some(own)
            };
            let mut all = segment[1].clone().filter_map(candidate).peekable();
            while let Some(first) = all.peek().map(|one| one.word) {
                let agreement = agreement(words, first..segment[1].end, language);
                let end = agreement.unwrap_or(usize::MAX).min(first + WIDEST);
                let candidates: Vec<_> =
                    std::iter::from_fn(|| all.next_if(|one| one.word < end)).collect();
                let is_only_plural = |one: &Candidate<'_>| {
                    let is_it = |own: &&Paradigm| {
                        own.forms[language.singular.len()..].iter().all(|form| *form == one.form)
                    };
                    one.paradigms.iter().any(is_it)
                };
                let is_settled = !language.plural.is_empty()
                    && checked.iter().all(|one| one.is_plural)
                    && candidates.iter().all(is_only_plural);
                groups.push(Self {
                    target,
                    line,
                    segment: segment.clone(),
                    sources: sources().collect(),
                    candidates,
                    agreement,
                    is_settled,
                });
            }
        }
        groups
    }
}
