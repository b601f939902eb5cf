//! The line that makes a score citable, after sacreBLEU's (Post 2018).

use pronomix_task::{Groups, Pair, Scores, TaskFile, Token, Unit};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::Result;
use crate::evaluate::statistics::Resampling;

/// What a score was computed by and on.
#[derive(Clone, Debug)]
pub(crate) struct Signature(String);

impl Signature {
    /// Names the version, the pair, the measure and the gold file.
    pub fn new(pair: &Pair, file: &TaskFile) -> Result<Self> {
        let (version, name, hash) = (env!("CARGO_PKG_VERSION"), pair.name(), hash(pair, file)?);
        let measure = pair.measure();
        Ok(Self(format!("pronomix:{version}|pair:{name}|measure:{measure}|gold:{hash}")))
    }

    /// That of scores without intervals.
    pub fn plain(&self) -> String {
        format!("{}|resampling:none", self.0)
    }

    /// That of scores with intervals and tests.
    pub fn resampled(
        &self,
        Resampling { resamples, seed, .. }: Resampling,
        groups: &Groups,
    ) -> String {
        let unit = match groups.unit {
            Unit::Gap => "gaps",
            Unit::Document => "docs",
            Unit::Block(_) => "blocks",
        };
        format!("{}|resampling:{resamples}x{}{unit}|seed:{seed}", self.0, groups.count())
    }

    /// One system's scores as JSON, which is the same from `score`, `compare` and `run`.
    pub fn sign(&self, scores: &Scores) -> Value {
        let mut signed = json!(scores);
        signed["signature"] = self.plain().into();
        signed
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
