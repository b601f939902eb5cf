//! What the fuzz targets share.

use std::path::PathBuf;
use std::sync::LazyLock;

use pronomix::lm::query::{self, Detail, Options};
use pronomix::lm::{LanguageModel, State};
use pronomix::task::{Pair, TaskFile};

/// A small model of order 3.
pub const ARPA: &[u8] = include_bytes!("seeds/arpa/model");

pub static PAIR: LazyLock<Pair> = LazyLock::new(|| Pair::builtin("en-fr").unwrap());

/// The run folder of the first released format, with a trained system of every kind.
pub const RUN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/format-1");

/// Two gaps, and a noun in the sentence before them.
pub static GAPS: LazyLock<TaskFile> = LazyLock::new(|| {
    let lines =
        "\t\tthe boat\tle|DET bateau|NOM\t1-1\n\t\tIt is it\tREPLACE_0 être|VER REPLACE_2\t1-1\n";
    TaskFile::open(file("gaps", lines.as_bytes())).unwrap()
});

/// Writes a file that lasts until the next one of that name.
pub fn file(name: &str, bytes: &[u8]) -> PathBuf {
    static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
    let path = FOLDER.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    path
}

/// An input as the contents of several files, which `~~` separates.
pub fn parts<const N: usize>(mut bytes: &[u8]) -> [&[u8]; N] {
    std::array::from_fn(|_| {
        let end = bytes.windows(2).position(|pair| pair == b"~~").unwrap_or(bytes.len());
        let part = &bytes[..end];
        bytes = bytes.get(end + 2..).unwrap_or_default();
        part
    })
}

/// Scores some text in batches, and word by word.
pub fn query(model: &dyn LanguageModel) {
    let options = Options { detail: Detail::Words, sentence_marks: true };
    query::score_text(model, &b"a b a c b\nb a\n"[..], "text", options, std::io::sink()).unwrap();
    let words = ["<s>", "a", "b", "a", "c", "</s>"].map(|word| model.word(word.as_bytes()));
    words.into_iter().fold(State::default(), |state, word| model.score(&state, word).1);
}
