//! The line that makes a score citable, after sacreBLEU's (Post 2018).

use std::fmt;

use pronomix_task::{Groups, Pair, TaskFile, Token, Unit};
use sha2::{Digest, Sha256};

use super::statistics::Resampling;
use crate::Result;

/// What a score was computed by and on.
#[derive(Clone, Debug)]
pub struct Signature {
    pair: String,
    pub(crate) measure: String,
    /// The hash of the gold file's text.
    pub(crate) gold: String,
    resampling: Option<String>,
}

impl Signature {
    /// That of scores without intervals.
    pub(crate) fn new(pair: &Pair, file: &TaskFile) -> Result<Self> {
        let (measure, gold) = (pair.measure().to_string(), hash(pair, file)?);
        Ok(Self { pair: pair.name().to_owned(), measure, gold, resampling: None })
    }

    /// That of scores with intervals and tests.
    pub(super) fn resampled(self, resampling: Resampling, groups: &Groups) -> Self {
        let unit = match groups.unit {
            Unit::Gap => "gaps",
            Unit::Document => "docs",
            Unit::Block(_) => "blocks",
        };
        let (Resampling { resamples, seed, .. }, count) = (resampling, groups.count());
        Self { resampling: Some(format!("{resamples}x{count}{unit}|seed:{seed}")), ..self }
    }

    pub(crate) fn without_resampling(&self) -> Self {
        Self { resampling: None, ..self.clone() }
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { pair, measure, gold, .. }, version) = (self, env!("CARGO_PKG_VERSION"));
        let resampling = self.resampling.as_deref().unwrap_or("none");
        write!(
            formatter,
            "pronomix:{version}|pair:{pair}|measure:{measure}|gold:{gold}|resampling:{resampling}"
        )
    }
}

/// A hash of the pair's classes, and of the words and classes of the lines with gaps. It is the
/// same however the file is named, packed or encoded.
fn hash(pair: &Pair, file: &TaskFile) -> Result<String> {
    let mut hasher = Sha256::new();
    let mut add = |words: &mut dyn Iterator<Item = &str>| {
        hasher.update(words.collect::<Vec<_>>().join(" ") + "\n");
    };
    add(&mut pair.classes().map(|class| pair.class_name(class)));
    for sentence in file.sentences(pair)? {
        let sentence = sentence?;
        if !sentence.gaps().is_empty() {
            add(&mut sentence.source());
            add(&mut sentence.target().map(|token| match token {
                Token::Word { lemma, .. } => lemma,
                Token::Gap(gap) => sentence.class_name(gap, Some(pair)).unwrap_or_default(),
            }));
        }
    }
    Ok(format!("{:.8x}", hasher.finalize()))
}
