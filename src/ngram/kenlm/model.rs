//! Querying and listing a KenLM binary.

use std::ffi::c_void;
use std::path::Path;
use std::ptr::NonNull;

use pronomix_lm::{
    Batch, LanguageModel, LogProbs, MAX_ORDER, Ngrams, Score, State, Vocabulary, WordId,
};

use super::ffi::{self, c_path, collect, reason};
use crate::ngram::source::LoadMethod;
use crate::{Error, Result};

/// A KenLM binary of any type: probing or trie, quantised or not.
pub struct KenLm {
    model: NonNull<ffi::kenlm_model>,
    order: usize,
}

// SAFETY: the model belongs to no thread, and is freed only by its one owner.
unsafe impl Send for KenLm {}
// SAFETY: KenLM's queries only read the model.
unsafe impl Sync for KenLm {}

/// Adds an n-gram to the `Vec<Ngrams>` behind `context`.
unsafe extern "C" fn visit(
    context: *mut c_void,
    words: *const u32,
    order: usize,
    probability: f32,
    backoff: f32,
) {
    // SAFETY: `KenLm::list` passes a vector that it borrows mutably for the whole call, and the
    // interface passes `order` readable words.
    let (orders, words) =
        unsafe { (&mut *context.cast::<Vec<Ngrams>>(), std::slice::from_raw_parts(words, order)) };
    let ngrams = &mut orders[order - 1];
    ngrams.words.extend(words.iter().rev().map(|&word| WordId(word)));
    ngrams.weights.push(LogProbs { probability, backoff });
}

impl KenLm {
    /// The n-grams of each order, in the ids of `vocabulary`; `None` unless this is a trie.
    pub(crate) fn list(&self, vocabulary: &Vocabulary, name: &Path) -> Result<Option<Vec<Ngrams>>> {
        // SAFETY: the model is open.
        if !unsafe { ffi::kenlm_is_trie(self.model.as_ptr()) } {
            return Ok(None);
        }
        let mut orders = vec![Ngrams::default(); self.order];
        // SAFETY: the model is open, and the context is what `visit` expects.
        let is_sound =
            unsafe { ffi::kenlm_list(self.model.as_ptr(), Some(visit), (&raw mut orders).cast()) };
        let mut ours = vec![None; vocabulary.size()];
        for word in vocabulary.ids() {
            if let Some(own) = ours.get_mut(self.word(vocabulary.spelling(word)).index()) {
                own.get_or_insert(word);
            }
        }
        let translate = |word: &mut WordId| ours.get(word.index())?.map(|own| *word = own);
        let mut words = orders.iter_mut().flat_map(|ngrams| &mut ngrams.words);
        if is_sound && words.try_for_each(translate).is_some() {
            Ok(Some(orders))
        } else {
            Err(Error::in_file(name, "the model is damaged", "copy or build it again"))
        }
    }

    /// Loads the binary at `path`, which errors call `name`, and adds its words to `vocabulary`.
    pub fn open(
        path: &Path,
        name: &Path,
        method: LoadMethod,
        vocabulary: Option<&mut Vocabulary>,
    ) -> Result<Self> {
        let (path, mut words, mut errors): (_, Vec<Vec<u8>>, Vec<Vec<u8>>) =
            (c_path(path)?, vec![], vec![]);
        let on_word: ffi::kenlm_receiver = vocabulary.is_some().then_some(collect);
        // SAFETY: the path ends in NUL, and both contexts are what `collect` expects.
        let model = unsafe {
            ffi::kenlm_open(
                path.as_ptr(),
                method as u8,
                on_word,
                (&raw mut words).cast(),
                Some(collect),
                (&raw mut errors).cast(),
            )
        };
        if let Some(vocabulary) = vocabulary {
            words.iter().for_each(|word| _ = vocabulary.insert(word));
        }
        let fix = "copy or build it again, or use its ARPA file";
        let model = NonNull::new(model).ok_or_else(|| match reason(&errors) {
            reason if reason.contains("vocabulary strings") => Error::in_file(
                name,
                "it was built with `-v`, so it does not hold its words",
                "use its ARPA file",
            ),
            reason => Error::in_file(name, format!("KenLM cannot load it: {reason}"), fix),
        })?;
        // SAFETY: the model has just been opened.
        let loaded = Self { model, order: unsafe { ffi::kenlm_order(model.as_ptr()) } as usize };
        if !(2..=MAX_ORDER).contains(&loaded.order) {
            return Err(Error::in_file(
                name,
                format!("its order is {}, not from 2 to {MAX_ORDER}", loaded.order),
                fix,
            ));
        }
        Ok(loaded)
    }
}

impl Drop for KenLm {
    fn drop(&mut self) {
        // SAFETY: the model is open, and is not used again.
        unsafe { ffi::kenlm_close(self.model.as_ptr()) }
    }
}

impl LanguageModel for KenLm {
    fn order(&self) -> usize {
        self.order
    }

    fn word(&self, spelling: &[u8]) -> WordId {
        // SAFETY: the model is open, and the pointer and the length are a slice's.
        WordId(unsafe {
            ffi::kenlm_word(self.model.as_ptr(), spelling.as_ptr().cast(), spelling.len())
        })
    }

    fn score(&self, state: &State, word: WordId) -> (Score, State) {
        let mut next = state.followed_by(word);
        let (history, backoffs) = (state.words.as_ptr().cast(), state.backoffs.as_ptr());
        // SAFETY: at most `order - 1` items of each array are touched, which `open` has checked
        // to fit. A `WordId` is a `u32`, and the interface replaces ids that are out of range.
        let found = unsafe {
            ffi::kenlm_score_word(
                self.model.as_ptr(),
                history,
                backoffs,
                state.length,
                word.0,
                next.backoffs.as_mut_ptr(),
            )
        };
        next.length = (found.order as usize).min(self.order - 1);
        (Score { log10: found.log10, order: found.order }, next)
    }

    fn score_batch(&self, batch: &Batch) -> Vec<Score> {
        let mut scores = vec![Score::default(); batch.words().len()];
        let (words, continues) = (batch.words().as_ptr().cast(), batch.continues().as_ptr());
        // SAFETY: all three arrays have one item for each word, and `Score` is laid out as
        // `kenlm_score` is.
        unsafe {
            ffi::kenlm_score_batch(
                self.model.as_ptr(),
                words,
                continues,
                scores.len(),
                scores.as_mut_ptr().cast(),
            )
        };
        scores
    }
}
