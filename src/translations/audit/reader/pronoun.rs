//! From the encoder's output to each pronoun's source, antecedent and evidence.

use std::collections::{BTreeMap, BTreeSet};

use pronomix_task::Class;

use super::candidates::{Group, SourcePronoun};
use super::fitted::Fitted;
use super::states::Read;
use super::vocabulary::Vocabulary;
use super::window::Place;
use crate::translations::Parallel;
use crate::translations::audit::checked::{Antecedent, Checked};
use crate::translations::audit::evidence::{Evidence, MASKED_WORD};
use crate::translations::language::Paradigm;

/// What the cosine of two pronouns loses if they are at opposite ends of their sentences.
const DISTORTION: f32 = 0.03;
/// What it gains if the source pronoun is one that is checked.
const CHECKED_BONUS: f32 = 0.02;
/// The attention that a noun needs to be as probable an antecedent as none.
const NO_ANTECEDENT: f64 = 0.05;
/// The share of its attention that a noun keeps if its number is not the source pronoun's.
const OTHER_NUMBER: f64 = 0.1;
/// The probability from which a noun is named as the antecedent.
const NAMED: f64 = 0.2;

/// A word of the translation: its place, its tokens, and its probability as a noun of each gender.
type Noun = (Place, Vec<usize>, Vec<f64>);

pub(super) struct Reader<'a> {
    pub texts: &'a Parallel,
    pub vocabulary: &'a Vocabulary<'a>,
    pub fitted: &'a Fitted,
}

impl Reader<'_> {
    /// Adds a group's pronouns to those before it. A settled group has not been `read`.
    pub fn add(&self, group: &Group<'_>, read: Option<&Read<'_>>, pronouns: &mut Vec<Checked>) {
        let language = &self.texts.languages.target;
        let nouns = read.map(|read| self.nouns(group, read)).unwrap_or_default();
        for (mask, (candidate, source)) in
            group.candidates.iter().zip(self.link(group, read)).enumerate()
        {
            let Some(source) = source.filter(|source| source.other.is_none()) else { continue };
            let words = read
                .map(|read| self.vocabulary.probabilities(read.last_state(mask)))
                .unwrap_or_default();
            let total = |paradigm: &&Paradigm| sum_of(&words, &paradigm.forms);
            let paradigms = candidate.paradigms_for(source, language).into_iter().rev();
            let Some(paradigm) = paradigms.max_by(|a, b| total(a).total_cmp(&total(b))) else {
                continue;
            };
            let (mut evidence, mut antecedent) =
                (self.priors(paradigm, &candidate.form, source), None);
            if let Some(read) = read {
                self.add_masked_words(&mut evidence, &words);
                antecedent = self.add_antecedents(&mut evidence, &nouns, source, |tokens| {
                    read.attention(mask, &self.fitted.heads, tokens)
                });
            } else {
                evidence.conditions.push("settled by number".to_owned());
            }
            if evidence.forms.len() > 1 {
                pronouns.push(Checked {
                    line: group.line,
                    word: candidate.word,
                    source: source.word,
                    antecedent,
                    evidence,
                });
            }
        }
    }

    /// The source pronoun of each candidate. The most similar two are linked first. A candidate
    /// that is left over shares its best, unless it is only a possessive, or like one.
    fn link<'g>(
        &self,
        group: &'g Group<'g>,
        read: Option<&Read<'_>>,
    ) -> Vec<Option<&'g SourcePronoun<'g>>> {
        let place = |side: usize, word: usize| {
            (word - group.segment[side].start) as f32 / group.segment[side].len() as f32
        };
        let given = self.texts.links.get(group.target).map(|lines| &lines[group.line]);
        let mut pairs = Vec::new();
        for (mask, candidate) in group.candidates.iter().enumerate() {
            for source in &group.sources {
                let similarity =
                    read.map_or(Some(0.0), |read| read.similarity(mask, (group.line, source.word)));
                let is_given =
                    given.is_some_and(|links| links.contains(&(source.word, candidate.word)));
                let prior = f32::from(is_given) + CHECKED_BONUS * f32::from(source.other.is_none())
                    - DISTORTION * (place(0, source.word) - place(1, candidate.word)).abs();
                let fits =
                    !candidate.paradigms_for(source, &self.texts.languages.target).is_empty();
                // A checked pronoun outside the window comes after all that are in it.
                let similarity =
                    similarity.or(source.other.is_none().then_some(-1.0)).filter(|_| fits);
                pairs.extend(similarity.map(|similarity| (similarity + prior, mask, source)));
            }
        }
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut links: Vec<Option<&SourcePronoun<'_>>> = vec![None; group.candidates.len()];
        for is_shared in [false, true] {
            for &(_, mask, source) in &pairs {
                let is_free = links.iter().flatten().all(|taken| taken.word != source.word);
                if links[mask].is_none() && (is_free || (is_shared && !source.is_possessive)) {
                    links[mask] = Some(source);
                }
            }
        }
        links
    }

    fn is_plural(&self, gender: usize) -> bool {
        gender >= self.texts.languages.target.singular.len()
    }

    /// What is known without the encoder.
    fn priors(&self, paradigm: &Paradigm, written: &str, source: &SourcePronoun<'_>) -> Evidence {
        let (language, mut evidence) =
            (&self.texts.languages.target, Evidence::new(&paradigm.forms, written));
        for form in 0..evidence.forms.len() {
            let gender =
                evidence.genders(form).next().and_then(|first| language.genders().nth(first));
            let has_number =
                evidence.genders(form).any(|gender| self.is_plural(gender) == source.is_plural);
            evidence.add(
                &format!("{} {}", language.code, gender.map_or("", String::as_str)),
                form,
                1.0,
            );
            evidence.add("number", form, f64::from(has_number));
        }
        evidence.conditions.extend(paradigm.possessive.then(|| "possessive".to_owned()));
        evidence
    }

    /// The forms' own probabilities, and those of other words that show their genders.
    fn add_masked_words(&self, evidence: &mut Evidence, words: &BTreeMap<&str, f64>) {
        let own: Vec<_> = evidence.forms.iter().map(|form| sum_of(words, [form])).collect();
        evidence.add_logs(MASKED_WORD, &own);
        for row in &self.texts.languages.target.agreeing {
            let of_form = |form| sum_of(words, evidence.genders(form).map(|gender| &row[gender]));
            let probabilities: Vec<_> = (0..evidence.forms.len()).map(of_form).collect();
            evidence.add_logs(&format!("masked {}", row.join("/")), &probabilities);
        }
    }

    fn nouns(&self, group: &Group<'_>, read: &Read<'_>) -> Vec<Noun> {
        let hidden = || group.candidates.iter().map(|one| one.word).chain(group.agreement);
        let is_shown = |place: Place| hidden().all(|word| (group.line, word) != place);
        let classify = |(place, tokens): (Place, Vec<usize>)| {
            let genders = self.fitted.genders(&read.state(&tokens));
            (place, tokens, genders)
        };
        read.words(1)
            .filter(|word| is_shown(word.0))
            .map(classify)
            .filter(|noun| noun.2.iter().sum::<f64>() > 0.2)
            .collect()
    }

    /// Each noun votes for its gender, by the `attention` that its tokens get. Returns the likeliest.
    fn add_antecedents(
        &self,
        evidence: &mut Evidence,
        nouns: &[Noun],
        source: &SourcePronoun<'_>,
        attention: impl Fn(&[usize]) -> f32,
    ) -> Option<Antecedent> {
        let number =
            |gender| if self.is_plural(gender) == source.is_plural { 1.0 } else { OTHER_NUMBER };
        let weigh = |(_, tokens, genders): &Noun| {
            let attention = f64::from(attention(tokens));
            genders
                .iter()
                .enumerate()
                .map(|(gender, p)| attention * p * number(gender))
                .collect::<Vec<_>>()
        };
        let votes: Vec<_> = nouns.iter().map(weigh).collect();
        let sums: Vec<f64> = votes.iter().map(|own| own.iter().sum()).collect();
        let total = NO_ANTECEDENT + sums.iter().sum::<f64>();
        for (gender, vote) in votes.iter().flat_map(|own| own.iter().enumerate()) {
            evidence.add("antecedent", evidence.form_of_gender[gender], vote / total);
        }
        let best = Class::most_probable(&sums).0;
        let ((line, word), ..) = nouns.get(best).filter(|_| sums[best] / total >= NAMED)?;
        Some(Antecedent {
            line: *line,
            word: *word,
            gender: Class::most_probable(&nouns[best].2).0,
        })
    }
}

/// The probability of any of some words, which may be repeated.
fn sum_of<'a>(
    probabilities: &BTreeMap<&str, f64>,
    words: impl IntoIterator<Item = &'a String>,
) -> f64 {
    words
        .into_iter()
        .collect::<BTreeSet<_>>()
        .into_iter()
        .filter_map(|word| probabilities.get(&**word))
        .sum()
}
