//! Antecedent candidates, and the features of their links to a pronoun.
//!
//! The templates are CORT's. Without a parse they lack the dependency label, the governor and the
//! semantic class, and nesting too, as projected phrases never hold a pronoun.

use super::mentions::{Analysed, Mention};

/// A mention before the pronoun.
pub(crate) struct Candidate<'a> {
    pub sentence: &'a Analysed<'a>,
    pub mention: &'a Mention,
    pub sentences_between: usize,
    pub tokens_between: usize,
}

/// The mentions before the word at `pronoun` of the last sentence, nearest first.
pub(crate) fn candidates<'a>(
    window: &'a [Analysed<'a>],
    pronoun: usize,
) -> impl Iterator<Item = Candidate<'a>> {
    // The pronoun's position, counted from the start of the sentence at hand.
    let mut offset = pronoun;
    window.iter().rev().enumerate().flat_map(move |(sentences_between, sentence)| {
        offset += if sentences_between > 0 { sentence.sentence.source().len() } else { 0 };
        let offset = offset;
        let before = sentence.mentions.partition_point(|mention| mention.end() <= offset);
        sentence.mentions[..before].iter().rev().map(move |mention| Candidate {
            sentence,
            mention,
            sentences_between,
            tokens_between: offset.saturating_sub(mention.span.end),
        })
    })
}

/// Up to `most` candidates that `is_wanted`, nearest first. Where CorefUD's marks name the
/// entity of `anaphor`, its other mentions come before the rest.
pub(crate) fn nearest<'a>(
    window: &'a [Analysed<'a>],
    anaphor: &Mention,
    most: usize,
    is_wanted: impl Fn(&Candidate<'_>) -> bool,
) -> Vec<Candidate<'a>> {
    let all = || candidates(window, anaphor.head).filter(|candidate| is_wanted(candidate));
    let is_marked = anaphor.syntax.as_ref().is_some_and(|syntax| syntax.entity.is_some());
    let same = all().take_while(|_| is_marked).filter(|one| one.corefers_with(anaphor));
    same.chain(all().filter(|one| !one.corefers_with(anaphor))).take(most).collect()
}

/// A count as a word, with everything from `cap` up alike.
pub(crate) fn capped(count: usize, cap: usize) -> &'static str {
    ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10"][count.min(cap)]
}

fn attributes<'a>(
    sentence: &'a Analysed<'_>,
    mention: &'a Mention,
) -> impl Iterator<Item = (&'static str, &'a str)> {
    let span = &mention.span;
    let parsed = mention.syntax.iter().flat_map(|syntax| {
        [("label", &*syntax.label), ("governor", &syntax.governor), ("class", &syntax.class)]
    });
    [
        ("type", mention.kind),
        ("gender", mention.gender),
        ("number", mention.number),
        ("length", capped(span.len(), 10)),
        ("head", sentence.word(mention.head)),
        ("first", sentence.word(span.start)),
        ("last", sentence.word(span.end - 1)),
        ("previous", sentence.word(span.start.wrapping_sub(1))),
        ("next", sentence.word(span.end)),
    ]
    .into_iter()
    .chain(parsed)
}

impl Candidate<'_> {
    /// Whether this is a noun that a pronoun of this number may stand for.
    pub fn is_noun_for(&self, number: &str) -> bool {
        self.mention.kind != "pronoun" && (number == "unknown" || self.mention.number == number)
    }

    /// Whether CorefUD's marks make it the same entity as `anaphor`.
    pub fn corefers_with(&self, anaphor: &Mention) -> bool {
        let [own, theirs] = [self.mention, anaphor].map(|one| one.syntax.as_ref()?.entity.as_ref());
        own.is_some() && own == theirs
    }

    /// Whether its phrase holds `anaphor`.
    pub fn holds(&self, anaphor: &Mention) -> bool {
        self.sentences_between == 0 && self.mention.span.contains(&anaphor.head)
    }

    /// Hands each feature of the link from `anaphor` to `emit`: once as it is, and once conjoined
    /// with the candidate's type. The anaphor's type is always the same.
    pub fn link_features(
        &self,
        sentence: &Analysed<'_>,
        anaphor: &Mention,
        mut emit: impl FnMut(&str),
    ) {
        let mut text = String::new();
        let mut feature = |parts: &[&str]| {
            text.clear();
            text.extend(parts.iter().copied());
            emit(&text);
            text.extend([" & ", self.mention.kind]);
            emit(&text);
        };
        let theirs = attributes(self.sentence, self.mention);
        for ((name, own), (_, their)) in attributes(sentence, anaphor).zip(theirs) {
            feature(&["anaphor ", name, " ", own]);
            feature(&["antecedent ", name, " ", their]);
            feature(&["both ", name, " ", own, " ", their]);
        }
        if sentence.words(&anaphor.span).eq(self.sentence.words(&self.mention.span)) {
            feature(&["exact match"]);
        }
        if sentence.word(anaphor.head) == self.sentence.word(self.mention.head) {
            feature(&["head match"]);
        }
        if self.holds(anaphor) {
            feature(&["nested"]);
        }
        if self.corefers_with(anaphor) {
            feature(&["same entity"]);
        }
        feature(&["sentence distance ", capped(self.sentences_between, 5)]);
        feature(&["token distance ", capped(self.tokens_between, 10)]);
    }
}

#[cfg(test)]
mod tests {
    use pronomix_task::{Pair, Sentence};

    use super::*;

    #[test]
    fn candidates_precede_the_pronoun_and_know_their_distance() {
        let pair = Pair::builtin("en-fr").unwrap();
        let sentences = [
            "\t\tthe cars stop\tvoiture|NOM\t1-0",
            "\t\tJo says they hit walls\tJo|NAM REPLACE_2 mur|NOM\t0-0 2-1 4-2",
        ]
        .map(|line| Sentence::parse(line, Some(&pair)).unwrap());
        let window: Vec<_> =
            sentences.iter().map(|sentence| Analysed::new(&pair, sentence)).collect();
        let found: Vec<_> = candidates(&window, 2).collect();
        assert_eq!(
            found.iter().map(|one| one.sentence.word(one.mention.head)).collect::<Vec<_>>(),
            ["jo", "cars"]
        );

        let mut features = Vec::new();
        found[1].link_features(&window[1], &window[1].pronoun(pair.mentions(), 2), |feature| {
            features.push(feature.to_owned())
        });
        for expected in [
            "sentence distance 1",
            "token distance 3 & definite",
            "both number plural plural",
            "antecedent next stop",
            "anaphor previous says",
        ] {
            assert!(features.iter().any(|feature| feature == expected), "{expected}");
        }
        assert_eq!(features.len(), 2 * (3 * 9 + 2));
    }
}
