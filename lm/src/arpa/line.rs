//! The line of one n-gram.

use crate::{LogProbs, Ngrams, WordId, text};

pub(super) const LINE_FIX: &str =
    "write a log10 probability, the words, and a back-off weight if there is one";

/// The n-grams of some lines.
#[derive(Default)]
pub(super) struct NgramLines {
    pub ngrams: Ngrams,
    /// How many had a positive log probability, which was read as 0.
    pub positive: usize,
}

impl NgramLines {
    /// Adds the n-gram of a line, unless that is blank. Any white space separates the fields.
    #[inline]
    pub fn push(
        &mut self,
        line: &[u8],
        order: usize,
        mut id_of: impl FnMut(&[u8]) -> Option<WordId>,
    ) -> Result<(), String> {
        let mut fields = text::words(line);
        let Some(probability) = fields.next() else { return Ok(()) };
        let probability = number(probability)?;
        for _ in 0..order {
            let word = fields.next().ok_or_else(|| format!("too few words for a {order}-gram"))?;
            // IRSTLM and others spell the unknown word in capitals.
            let id = if word == b"<UNK>" { Some(WordId::UNKNOWN) } else { id_of(word) };
            self.ngrams.words.push(
                id.ok_or_else(|| format!("{} is not among the 1-grams", text::quoted(word)))?,
            );
        }
        // Adding zero turns a written `-0` into 0.
        let backoff =
            fields.next().map(number).transpose()?.map_or(LogProbs::NO_CONTEXT, |own| own + 0.0);
        if fields.next().is_some() {
            return Err(format!("too many fields for a {order}-gram"));
        }
        self.positive += usize::from(probability > 0.0);
        self.ngrams.weights.push(LogProbs { probability: probability.min(0.0), backoff });
        Ok(())
    }
}

#[inline]
fn number(field: &[u8]) -> Result<f32, String> {
    match fast_float2::parse::<f32, _>(field) {
        Ok(value) if value.is_finite() => Ok(value),
        Ok(f32::NEG_INFINITY) => Ok(LogProbs::LOG_ZERO),
        _ => Err(format!("expected a number, found {}", text::quoted(field))),
    }
}
