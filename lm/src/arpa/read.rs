//! Reading ARPA files as any tool writes them, on all threads.

use std::io::BufRead;

use rayon::prelude::*;

use super::header::{self, Marker};
use super::line::{LINE_FIX, NgramLines};
use crate::text::{self, LineReader};
use crate::trie::TrieBuilder;
use crate::{Error, LogProbs, Result, Trie, Vocabulary, WordId};

const BLOCK_BYTES: usize = 8 << 20;
const PIECE_BYTES: usize = 256 << 10;

/// The least that reading needs for an n-gram.
const NGRAM_BYTES: usize = 24;
/// What KenLM gives `<unk>` when a model lacks it.
const MISSING_SYMBOL: f32 = -100.0;

/// How to read a model.
#[derive(Clone, Copy, Debug)]
pub struct ReadOptions {
    /// The log10 probability of `<unk>`, if the file lacks it.
    pub unknown_log10: f32,
    /// A model that is sure to need more bytes than this is refused by its header.
    pub memory: usize,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self { unknown_log10: MISSING_SYMBOL, memory: usize::MAX }
    }
}

/// Reads a model, and returns it with any warnings. `name` is what errors call it.
pub fn read(reader: impl BufRead, name: &str, options: ReadOptions) -> Result<(Trie, Vec<String>)> {
    let mut lines = LineReader::new(reader, name);
    let counts = header::read_counts(&mut lines)?;
    let total = counts.iter().fold(0usize, |total, &count| total.saturating_add(count));
    if total.saturating_mul(NGRAM_BYTES) > options.memory {
        let (needed, memory) = (total.saturating_mul(NGRAM_BYTES) >> 20, options.memory >> 20);
        let cause = format!(
            "its header promises {total} n-grams, which need over {needed} MB, and this process may use {memory} MB"
        );
        let fix = "convert it once with `pronomix lm convert` where there is more memory";
        return Err(Error::format(name, None, cause, fix));
    }
    let mut sections =
        Sections { name, counts: &counts, order: 1, found: 0, positive: 0, ended: false };
    let mut warnings = Vec::new();
    let (vocabulary, mut builder) =
        read_unigrams(&mut lines, &mut sections, options, &mut warnings)?;
    while !sections.ended {
        let first_line = lines.number + 1;
        let block = lines.next_block(BLOCK_BYTES)?.ok_or_else(|| header::truncated(name))?;
        sections.read_block(block, first_line, &vocabulary, &mut builder)?;
    }
    // A gzip file's checksum is checked at its very end.
    while lines.next_block(PIECE_BYTES)?.is_some() {}
    if sections.positive > 0 {
        warnings.push(format!(
            "{name}: positive log probabilities were read as 0 ({} in all)",
            sections.positive
        ));
    }
    let (trie, repeats) = builder.finish(vocabulary)?;
    warnings.extend(repeats.first.map(|ngram| {
        let count = repeats.count;
        format!(
            "{name}: {ngram} is listed twice, and as in KenLM only one line counts ({count} in all)"
        )
    }));
    Ok((trie, warnings))
}

fn read_unigrams(
    lines: &mut LineReader<'_, impl BufRead>,
    sections: &mut Sections<'_>,
    options: ReadOptions,
    warnings: &mut Vec<String>,
) -> Result<(Vocabulary, TrieBuilder)> {
    let name = lines.name;
    let mut vocabulary = Vocabulary::default();
    let mut parsed = NgramLines::default();
    loop {
        let number = lines.number + 1;
        let line = lines.next_line()?.ok_or_else(|| header::truncated(name))?;
        if line.trim_ascii_start().starts_with(b"\\") {
            (sections.found, sections.positive) = (parsed.ngrams.weights.len(), parsed.positive);
            sections.start_next(line, number)?;
            break;
        }
        let pushed = parsed.push(line, 1, |word| Some(vocabulary.insert(word)));
        pushed.map_err(|cause| bad_line(name, line, number, cause))?;
    }
    let mut unigrams = parsed.ngrams;
    // Of two lines for one n-gram KenLM takes the first, but of `<unk>` and `<UNK>` the last.
    let is_unknown = |word: &WordId| *word == WordId::UNKNOWN;
    let (first, last) =
        (unigrams.words.iter().position(is_unknown), unigrams.words.iter().rposition(is_unknown));
    if let Some((first, last)) = first.zip(last) {
        unigrams.weights.swap(first, last);
    }
    for symbol in [WordId::UNKNOWN, WordId::BEGIN, WordId::END] {
        if !unigrams.words.contains(&symbol) {
            let spelling = text::quoted(vocabulary.spelling(symbol));
            let probability =
                if symbol == WordId::UNKNOWN { options.unknown_log10 } else { MISSING_SYMBOL };
            warnings.push(format!(
                "{name} has no {spelling}, which gets the log probability {probability}"
            ));
            unigrams.words.push(symbol);
            unigrams.weights.push(LogProbs { probability, backoff: 0.0 });
        }
    }
    let mut builder = TrieBuilder::new(vocabulary.size(), sections.counts.len());
    builder.add(1, &[unigrams]);
    Ok((vocabulary, builder))
}

/// A last line without its line feed is most likely the place where the file was cut.
fn bad_line(name: &str, line: &[u8], number: usize, cause: String) -> Error {
    if line.ends_with(b"\n") {
        Error::format(name, number, cause, LINE_FIX)
    } else {
        header::truncated(name)
    }
}

/// How far reading has come.
struct Sections<'a> {
    name: &'a str,
    counts: &'a [usize],
    order: usize,
    /// The n-grams read in the current section.
    found: usize,
    positive: usize,
    ended: bool,
}

impl Sections<'_> {
    /// Closes the current section at a marker. Sections without n-grams may be left out.
    fn start_next(&mut self, line: &[u8], number: usize) -> Result<()> {
        let next = match Marker::parse(line) {
            Some(Marker::End) => self.counts.len() + 1,
            Some(Marker::Section(order)) if order > self.order && order <= self.counts.len() => {
                order
            }
            _ if !line.ends_with(b"\n") => return Err(header::truncated(self.name)),
            _ => {
                let cause =
                    format!("{} cannot follow the {}-grams", text::quoted(line), self.order);
                return Err(Error::format(
                    self.name,
                    number,
                    cause,
                    "give each order of the header once, in turn",
                ));
            }
        };
        while self.order < next {
            let (order, promised) = (self.order, self.counts[self.order - 1]);
            if self.found != promised {
                let cause = format!(
                    "the header promises {promised} {order}-grams, but there are {}",
                    self.found
                );
                return Err(Error::format(
                    self.name,
                    number,
                    cause,
                    "copy the file again, or correct the header",
                ));
            }
            (self.order, self.found) = (order + 1, 0);
        }
        self.ended = next > self.counts.len();
        Ok(())
    }

    fn read_block(
        &mut self,
        block: &[u8],
        first_line: usize,
        vocabulary: &Vocabulary,
        builder: &mut TrieBuilder,
    ) -> Result<()> {
        let number_of = |line: &[u8]| {
            let before = &block[..line.as_ptr().addr() - block.as_ptr().addr()];
            first_line + memchr::memchr_iter(b'\n', before).count()
        };
        let mut rest = block;
        while !rest.is_empty() && !self.ended {
            let (ngram_lines, from_marker) = rest.split_at(next_marker(rest));
            let parse = |piece| {
                let mut parsed = NgramLines::default();
                for line in text::lines(piece) {
                    let pushed = parsed.push(line, self.order, |word| vocabulary.get(word));
                    pushed.map_err(|cause| bad_line(self.name, line, number_of(line), cause))?;
                }
                Ok(parsed)
            };
            let pieces: Vec<Result<_>> =
                text::pieces(ngram_lines, PIECE_BYTES).into_par_iter().map(parse).collect();
            let mut batches = Vec::new();
            for piece in pieces {
                let NgramLines { ngrams, positive } = piece?;
                self.found += ngrams.weights.len();
                self.positive += positive;
                batches.push(ngrams);
            }
            builder.add(self.order, &batches);

            let Some(marker) = text::lines(from_marker).next() else { break };
            self.start_next(marker, number_of(marker))?;
            rest = &from_marker[marker.len()..];
        }
        Ok(())
    }
}

/// Where the first line that begins with a backslash starts, or else the length of `text`.
fn next_marker(text: &[u8]) -> usize {
    let line_start = |backslash: usize| {
        let indent =
            text[..backslash].iter().rev().take_while(|byte| b" \t".contains(byte)).count();
        Some(backslash - indent).filter(|&start| start == 0 || text[start - 1] == b'\n')
    };
    memchr::memchr_iter(b'\\', text).find_map(line_start).unwrap_or(text.len())
}
