//! The interface to a parser. The Python package gives spaCy; the binary has none.

/// Some sentences to parse.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Request<'a> {
    /// None of them is blank.
    pub sentences: &'a [String],
    /// Such as `fr`.
    pub language: &'a str,
    /// The parser's model, if the user has named one.
    pub model: Option<&'a str>,
    /// Whether the words are exactly those between spaces.
    pub is_tokenised: bool,
}

/// Whatever finds lemmas, tags and dependencies.
pub trait Parser {
    /// For each sentence, the CoNLL-U lines of its words; or the cause and the fix of a failure.
    fn parse(&self, request: Request<'_>) -> Result<Vec<String>, String>;
}
