//! Scoring text: word and sentence scores, unknown words and perplexity, as KenLM's `query`.

use std::io::{BufRead, Write};

use rayon::prelude::*;

use crate::text::{self, LineReader};
use crate::{Batch, Error, LanguageModel, Result, Score, WordId};

const PIECE_BYTES: usize = 1 << 13;

/// How much to print for each sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Nothing.
    Summary,
    /// `Total: <log10> OOV: <count>`.
    Sentences,
    /// Before that, `<word>=<id> <order> <log10>` for each word.
    Words,
}

/// How to score and what to print.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// What to print for each sentence.
    pub detail: Detail,
    /// Whether each line starts after `<s>` and ends with `</s>`.
    pub sentence_marks: bool,
}

/// The totals of a whole text.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Summary {
    /// The words scored, each `</s>` included.
    pub tokens: usize,
    /// The words that the model does not know.
    pub unknown: usize,
    /// log10 of the text's probability.
    pub log10: f64,
    /// The part of `log10` that the unknown words make up.
    pub unknown_log10: f64,
}

impl Summary {
    /// The perplexity of all words.
    pub fn perplexity(&self) -> f64 {
        10f64.powf(-self.log10 / self.tokens as f64)
    }

    /// The perplexity of the known words.
    pub fn known_perplexity(&self) -> f64 {
        10f64.powf((self.unknown_log10 - self.log10) / (self.tokens - self.unknown) as f64)
    }

    fn add(&mut self, other: &Self) {
        self.tokens += other.tokens;
        self.unknown += other.unknown;
        self.log10 += other.log10;
        self.unknown_log10 += other.unknown_log10;
    }
}

impl std::fmt::Display for Summary {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(formatter, "Perplexity including OOVs:\t{}", self.perplexity())?;
        writeln!(formatter, "Perplexity excluding OOVs:\t{}", self.known_perplexity())?;
        writeln!(formatter, "OOVs:\t{}\nTokens:\t{}", self.unknown, self.tokens)
    }
}

/// Scores text with one sentence a line, on all threads, and answers whatever has arrived before
/// it waits for more. `name` is what errors call the text.
pub fn score_text(
    model: &dyn LanguageModel,
    reader: impl BufRead,
    name: &str,
    options: Options,
    mut out: impl Write,
) -> Result<Summary> {
    let mut lines = LineReader::interactive(reader, name);
    let mut summary = Summary::default();
    while let Some(block) = lines.next_arrived()? {
        let pieces = text::pieces(block, PIECE_BYTES).into_par_iter();
        for (printed, sentences) in
            pieces.map(|piece| score_piece(model, piece, options)).collect::<Vec<_>>()
        {
            out.write_all(&printed).map_err(Error::Write)?;
            // One by one, so that the sum does not depend on how the text arrives.
            sentences.iter().for_each(|sentence| summary.add(sentence));
        }
        out.flush().map_err(Error::Write)?;
    }
    Ok(summary)
}

fn score_piece(
    model: &dyn LanguageModel,
    piece: &[u8],
    options: Options,
) -> (Vec<u8>, Vec<Summary>) {
    let (begin, end) = options.sentence_marks.then(|| (model.begin(), model.end())).unzip();
    let mut batch = Batch::default();
    let mut sentences = Vec::new();
    for line in text::lines(piece) {
        let start = batch.words().len() + usize::from(options.sentence_marks);
        batch.push(
            begin
                .into_iter()
                .chain(text::query_words(line).map(|word| model.word(word)))
                .chain(end),
        );
        sentences.push((line, start..batch.words().len()));
    }
    let scores = model.score_batch(&batch);

    let (mut printed, mut summaries) = (Vec::new(), Vec::new());
    for (line, range) in sentences {
        let (words, scores) = (&batch.words()[range.clone()], &scores[range]);
        let unknown = || words.iter().zip(scores).filter(|(word, _)| **word == WordId::UNKNOWN);
        // Summed in `f32`, for the same last digits as KenLM.
        let total: f32 = scores.iter().map(|score| score.log10).sum();
        let sentence = Summary {
            tokens: words.len(),
            unknown: unknown().count(),
            log10: total.into(),
            unknown_log10: unknown().map(|(_, score)| f64::from(score.log10)).sum(),
        };
        summaries.push(sentence);
        if options.detail == Detail::Words {
            print_words(&mut printed, line, words, scores);
        }
        if options.detail >= Detail::Sentences {
            printed.extend_from_slice(b"Total: ");
            text::push_shortest(&mut printed, total);
            printed.extend_from_slice(format!(" OOV: {}\n", sentence.unknown).as_bytes());
        }
    }
    (printed, summaries)
}

fn print_words(out: &mut Vec<u8>, line: &[u8], words: &[WordId], scores: &[Score]) {
    let mut digits = itoa::Buffer::new();
    for ((spelling, word), score) in
        text::query_words(line).chain([&b"</s>"[..]]).zip(words).zip(scores)
    {
        out.extend_from_slice(spelling);
        for (separator, number) in [(b'=', word.0), (b' ', score.order)] {
            out.push(separator);
            out.extend_from_slice(digits.format(number).as_bytes());
        }
        out.push(b' ');
        text::push_shortest(out, score.log10);
        out.push(b'\t');
    }
}
