//! From a sentence back to its five columns.

use super::Sentence;

impl Sentence {
    /// Its line in a plain task file; if `is_blind`, without the classes and the removed words.
    #[doc(hidden)]
    pub fn to_line(&self, is_blind: bool) -> String {
        let mut columns: Vec<_> = self.columns.text.split('\t').map(str::trim_ascii).collect();
        columns.resize(5, "");
        if is_blind {
            columns[..2].fill("");
        }
        columns.join("\t")
    }
}
