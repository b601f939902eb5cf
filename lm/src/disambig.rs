//! SRILM's `disambig`: recovering hidden words from observed ones, a map and an n-gram model.

mod map;
mod options;
mod print;
mod sentences;

use std::io::{BufRead, Write};

use rayon::prelude::*;

pub use map::Map;
pub use options::{Options, Report};

use crate::lattice::{Choice, Lattice, Token, TooLarge, Trellis};
use crate::text::{self, LineReader};
use crate::{Error, LanguageModel, Result, State, WordId, limits};
use map::Alternative;
use sentences::Position;

/// What SRILM charges, in log10, for a hidden word that the model lacks.
const ABSENT_WORD: f32 = -100.0;
const ALTERNATIVES_PER_ROUND: usize = 1 << 15;

/// Decodes texts with one model and one set of flags, on all threads.
pub struct Decoder<'a> {
    /// The model of the hidden words.
    pub model: &'a dyn LanguageModel,
    /// The flags.
    pub options: Options,
}

impl Decoder<'_> {
    /// Decodes text with one sentence a line: `-text`. Like SRILM it skips blank lines and lines
    /// that start with `##`; it returns how many it skipped.
    pub fn text(
        &self,
        map: &Map,
        reader: impl BufRead,
        name: &str,
        out: impl Write,
    ) -> Result<usize> {
        let mut lines = LineReader::interactive(reader, name);
        let mut skipped = 0;
        let next = || {
            let sentence =
                sentences::next_line(&mut lines, map, self.options.add_end, &mut skipped)?;
            let has_more = lines.has_arrived(|line| !map::is_skipped(line));
            Ok(sentence.map(|sentence| (sentence, lines.number, has_more)))
        };
        self.decode_all(next, name, false, out)?;
        Ok(skipped)
    }

    /// Decodes text with one token a line, each with its own alternatives: `-text-map`.
    pub fn text_map(&self, reader: impl BufRead, name: &str, out: impl Write) -> Result<()> {
        let mut lines = LineReader::interactive(reader, name);
        let next = || {
            let sentence = sentences::next_mapped(&mut lines, self.options.log_map)?;
            let has_more = lines.has_arrived(|line| text::words(line).next() == Some(b"</s>"));
            Ok(sentence.map(|sentence| (sentence, lines.number, has_more)))
        };
        self.decode_all(next, name, true, out)
    }

    /// `next` gives each sentence with the number of its last line, and whether another can be
    /// read without waiting.
    fn decode_all<'m>(
        &self,
        mut next: impl FnMut() -> Result<Option<(Vec<Position<'m>>, usize, bool)>>,
        name: &str,
        trailing_space: bool,
        mut out: impl Write,
    ) -> Result<()> {
        loop {
            let (mut round, mut size) = (Vec::new(), 0);
            while size < ALTERNATIVES_PER_ROUND
                && let Some((sentence, line, has_more)) = next()?
            {
                size += sentences::size(&sentence);
                round.push((sentence, line));
                if !has_more {
                    break;
                }
            }
            if round.is_empty() {
                return Ok(());
            }
            let decode = |(sentence, line): &(Vec<Position<'_>>, usize)| {
                let trellis = self
                    .expand(sentence)
                    .map_err(|cause| Error::format(name, *line, cause, TooLarge::FIX))?;
                Ok(print::report(sentence, &trellis, &self.options, trailing_space))
            };
            for printed in round.par_iter().map(decode).collect::<Result<Vec<_>>>()? {
                out.write_all(&printed).map_err(Error::Write)?;
            }
            out.flush().map_err(Error::Write)?;
        }
    }

    fn expand(&self, sentence: &[Position<'_>]) -> std::result::Result<Trellis, String> {
        if sentences::size(sentence) > limits::TRANSITIONS {
            return Err(TooLarge.to_string());
        }
        let trellis = self.lattice(sentence).expand(self.model, self.options.scoring);
        match (trellis.map_err(|error| error.to_string())?, self.options.report) {
            (trellis, Report::NBest(count))
                if count.saturating_mul(trellis.states()) > limits::HYPOTHESES =>
            {
                Err(format!(
                    "-nbest times the lattice's states is over {}, which is the limit",
                    limits::HYPOTHESES
                ))
            }
            (trellis, _) => Ok(trellis),
        }
    }

    fn lattice(&self, sentence: &[Position<'_>]) -> Lattice {
        // Unless scores are printed, the model is needed only within reach of an ambiguous token.
        // Elsewhere it would add the same to every path.
        let reach = self.options.scoring.order.min(self.model.order()).saturating_sub(1);
        let prints_scores = matches!(self.options.report, Report::NBest(_) | Report::Totals);
        let mut lattice = Lattice::default();
        for (index, position) in sentence.iter().enumerate() {
            let near =
                &sentence[index.saturating_sub(reach)..sentence.len().min(index + reach + 1)];
            if prints_scores || near.iter().any(|position| position.alternatives.len() > 1) {
                lattice.push(
                    position
                        .alternatives
                        .iter()
                        .map(|alternative| self.choice(alternative, index == 0)),
                );
            } else {
                lattice.push([Token::Empty.into()]);
            }
        }
        lattice
    }

    /// The first token, which is normally `<s>`, is neither scored by the model nor weighted.
    fn choice(&self, alternative: &Alternative, is_first: bool) -> Choice {
        let word = self.model.word(&alternative.word);
        let is_known = word != WordId::UNKNOWN || matches!(&*alternative.word, b"<unk>" | b"<UNK>");
        let token = match (is_known, is_first) {
            (true, true) => Token::Context(word),
            (true, false) => Token::Word(word),
            (false, true) => Token::OutOfVocabulary(0.0),
            (false, false) => Token::OutOfVocabulary(ABSENT_WORD),
        };
        let unigram = match token {
            Token::Word(word) if self.options.scale => {
                self.model.score(&State::default(), word).0.log10
            }
            _ => 0.0,
        };
        let map_weight = if is_first { 1.0 } else { self.options.map_weight };
        Choice { token, weight: map_weight * (alternative.log10 - f64::from(unigram)) }
    }
}
