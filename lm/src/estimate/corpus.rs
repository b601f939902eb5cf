//! Turning text into word ids.

use std::io::BufRead;
use std::mem;
use std::sync::Arc;

use super::plan;
use super::settings::Settings;
use crate::store::{Budget, Chunk, Store};
use crate::text::{self, LineReader};
use crate::{Error, Result, Vocabulary, WordId};

/// Whole sentences, each from its `<s>` to its `</s>`.
pub(super) type Tokens = Vec<Chunk<WordId>>;

/// The training text of a model. Fill it, then call [`Corpus::estimate`].
pub struct Corpus {
    pub(super) settings: Settings,
    pub(super) budget: Arc<Budget>,
    pub(super) store: Arc<Store>,
    pub(super) vocabulary: Vocabulary,
    pub(super) frequencies: Vec<u64>,
    pub(super) chunks: Tokens,
    /// The only words that the model may have.
    pub(super) allowed: Option<Vocabulary>,
    pending: Vec<WordId>,
    chunk_tokens: usize,
}

impl Corpus {
    /// An empty corpus; an error if the settings are impossible.
    pub fn new(settings: Settings) -> Result<Self> {
        settings.check()?;
        let budget = Budget::new(plan::text_bytes(settings.memory), &settings.spill_folder);
        Ok(Self {
            store: Store::new(&budget),
            budget,
            vocabulary: Vocabulary::default(),
            frequencies: Vec::new(),
            chunks: Vec::new(),
            allowed: None,
            pending: Vec::new(),
            chunk_tokens: plan::chunk_tokens(settings.memory),
            settings,
        })
    }

    /// Adds text with one sentence a line. An empty line is an empty sentence, and the last line
    /// needs no line feed. `name` is what errors call the text.
    pub fn read(&mut self, reader: impl BufRead, name: &str) -> Result<()> {
        let mut lines = LineReader::new(reader, name);
        let mut number = 0;
        while let Some(block) = lines.next_block(self.chunk_tokens)? {
            for line in text::lines(block) {
                number += 1;
                self.add_line(line, name, number)?;
            }
        }
        Ok(())
    }

    /// Adds one sentence of words between spaces. Errors place it at line `number` of `name`.
    pub fn add_line(&mut self, line: &[u8], name: &str, number: usize) -> Result<()> {
        let start = self.pending.len();
        self.pending.push(WordId::BEGIN);
        for word in text::words(line) {
            let id = self.vocabulary.insert(word);
            if !id.is_symbol() {
                self.pending.push(id);
            } else if !self.settings.skip_symbols {
                self.pending.truncate(start);
                let cause =
                    format!("{} is a symbol that the estimator adds itself", text::quoted(word));
                return Err(Error::format(
                    name,
                    number,
                    cause,
                    "remove it, or pass --skip_symbols",
                ));
            }
        }
        self.pending.push(WordId::END);
        if self.pending.len() >= self.chunk_tokens { self.flush() } else { Ok(()) }
    }

    /// Prunes each n-gram with a word that `reader` lacks: `lmplz --limit_vocab_file`.
    pub fn limit_vocabulary(&mut self, reader: impl BufRead, name: &str) -> Result<()> {
        let (mut lines, allowed) =
            (LineReader::new(reader, name), self.allowed.get_or_insert_default());
        while let Some(line) = lines.next_line()? {
            text::words(line).for_each(|word| _ = allowed.insert(word));
        }
        if allowed.ids().all(WordId::is_symbol) {
            return Err(Error::format(
                name,
                None,
                "there is no word in it",
                "list the words to keep",
            ));
        }
        Ok(())
    }

    /// The words read so far, without sentence marks.
    pub fn token_count(&self) -> u64 {
        let pending = self.pending.iter().filter(|word| !word.is_symbol()).count();
        self.frequencies.iter().skip(WordId::END.index() + 1).sum::<u64>() + pending as u64
    }

    fn flush(&mut self) -> Result<()> {
        plan::check_vocabulary(self.settings.memory, &self.vocabulary)?;
        self.frequencies.resize(self.vocabulary.size(), 0);
        for word in &self.pending {
            self.frequencies[word.index()] += 1;
        }
        let room = Vec::with_capacity(self.chunk_tokens + 256);
        self.chunks.push(self.store.put(mem::replace(&mut self.pending, room))?);
        Ok(())
    }

    /// Ends the text. The fields are then complete.
    pub(super) fn close(&mut self) -> Result<()> {
        self.flush()?;
        self.pending = Vec::new();
        if self.frequencies[WordId::END.index()] == 0 {
            return Err(Error::Settings(
                "the training text is empty; give one sentence a line".into(),
            ));
        }
        Ok(())
    }
}
