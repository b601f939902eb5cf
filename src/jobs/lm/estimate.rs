//! Estimating a model, as KenLM's `lmplz` does.

use std::io::{self, BufReader, Read, Write};
use std::path::PathBuf;

use pronomix_lm::Trie;
use pronomix_lm::estimate::{Corpus, Discounts, Settings, Unigrams};
use pronomix_task::{Error as FileError, input, output};

use crate::error::ensure;
use crate::ngram::{self, Format};
use crate::store::Files;
use crate::{Progress, Result, memory};

/// The files and settings of an estimation. The settings are named after `lmplz`'s flags.
#[derive(Default)]
#[expect(missing_docs, reason = "`lm estimate --help` describes the settings")]
pub struct Estimate {
    /// Files with one sentence a line.
    pub texts: Vec<PathBuf>,
    /// The file of the sentences that the caller adds, which must not be overwritten either.
    pub open_text: Option<PathBuf>,
    /// The model's file, and its format.
    pub out: Option<(PathBuf, Format)>,
    pub arpa: Option<PathBuf>,
    pub order: Option<usize>,
    pub prune: Vec<u32>,
    pub discount_fallback: Vec<f32>,
    pub skip_symbols: bool,
    pub limit_vocab_file: Option<PathBuf>,
    pub interpolate_unigrams: Option<bool>,
    pub vocab_pad: Option<u64>,
    pub verbose_header: bool,
    pub memory: Option<usize>,
    pub temp_dir: Option<PathBuf>,
}

impl Estimate {
    /// Checks the settings and the files, and gives an empty corpus, to which sentences may be added.
    pub fn start(&self) -> Result<Corpus> {
        let (defaults, discounts) = (Settings::default(), &self.discount_fallback);
        ensure!(
            discounts.len() <= 3,
            "--discount_fallback takes at most three discounts: for counts of 1, 2, and 3 or more"
        );
        let repeating = |last| Discounts([0, 1, 2].map(|at| *discounts.get(at).unwrap_or(last)));
        let (memory, spill_folder) = memory::limits(self.memory, self.temp_dir.as_deref())?;
        let (interpolates, pad) =
            (self.interpolate_unigrams != Some(false), self.vocab_pad.unwrap_or(0));
        ensure!(interpolates || pad == 0, "--vocab_pad needs --interpolate_unigrams 1");
        let mut corpus = Corpus::new(Settings {
            order: self.order.unwrap_or(defaults.order),
            prune: self.prune.clone(),
            fallback: discounts.last().map_or(defaults.fallback, repeating),
            unigrams: if interpolates { Unigrams::Interpolated(pad) } else { Unigrams::ToUnknown },
            skip_symbols: self.skip_symbols,
            memory,
            spill_folder,
        })?;

        // lmplz takes an empty name for no list.
        let words = self.limit_vocab_file.as_ref().filter(|path| !path.as_os_str().is_empty());
        let (mut files, out) = (Files::default(), self.out.as_ref().map(|(path, _)| path));
        files
            .read(&self.texts)
            .read(&self.open_text)
            .read(words)
            .write("--out", out)
            .write("--arpa", &self.arpa)
            .check()?;
        if let Some(path) = words {
            corpus.limit_vocabulary(input::open(path)?, &path.display().to_string())?;
        }
        Ok(corpus)
    }

    /// Adds the files' text to the corpus from [`Estimate::start`], estimates the model and writes it.
    pub fn finish(&self, mut corpus: Corpus, progress: Progress) -> Result<Trie> {
        let names: Vec<_> = self.texts.iter().map(|path| path.display().to_string()).collect();
        for (path, name) in self.texts.iter().zip(&names) {
            corpus.read(BufReader::new(Stoppable(input::open(path)?, progress)), name)?;
        }
        let header = format!(
            "# Input file: {}\n# Token count: {}\n# Smoothing: Modified Kneser-Ney\n",
            names.join(" ").replace(char::is_control, " "),
            corpus.token_count()
        );
        let trie = ngram::estimate(corpus, &progress)?;
        let out = self.out.iter().map(|(path, format)| (path.as_path(), *format));
        let outputs: Vec<_> = out.chain(self.arpa.as_deref().zip(Some(Format::Arpa))).collect();
        output::write_each(&outputs, |out, &format| {
            if self.verbose_header && format == Format::Arpa {
                out.write_all(header.as_bytes()).map_err(FileError::writing(out.path()))?;
            }
            ngram::write(&trie, format, out)
        })?;
        Ok(trie)
    }
}

/// A text whose reading Ctrl-C stops.
struct Stoppable(input::Reader, Progress);

impl Read for Stoppable {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.stop_if_asked();
        self.0.read(buffer)
    }
}
