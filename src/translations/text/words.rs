//! Cutting a line into words, which keep their places in the line as it is written.

use std::borrow::Cow;
use std::ops::Range;

use pronomix_task::input::compose;

use crate::translations::language::Language;

/// The bytes of the longest HTML entity that is read, which may be escaped twice.
const LONGEST_ENTITY: usize = 16;

/// A run of letters and digits, or one other character.
#[derive(Clone, Debug)]
pub(crate) struct Word {
    /// Composed, without entities, and with ASCII's apostrophe and hyphen.
    pub form: String,
    /// Its bytes in the line as it is written.
    pub span: Range<usize>,
    pub follows_space: bool,
    /// The number of the space-separated token that it is in, which is what users' links count.
    pub token: usize,
}

impl Word {
    pub fn lower_case(&self) -> String {
        self.form.to_lowercase()
    }

    pub fn is_alphanumeric(&self) -> bool {
        self.form.starts_with(char::is_alphanumeric)
    }

    fn append(&mut self, next: &Self) {
        self.form += &next.form;
        self.span.end = next.span.end;
    }
}

impl AsRef<str> for Word {
    fn as_ref(&self) -> &str {
        &self.form
    }
}

/// The character at the start of `text`, and its length as it is written.
fn next_character(text: &str) -> Option<(char, usize)> {
    let first = text.chars().next()?;
    let entity = || {
        let unescaped = text.strip_prefix("&amp;").filter(|rest| decode(rest).is_some());
        let rest = unescaped.unwrap_or(text.strip_prefix('&')?);
        decode(rest).map(|(character, length)| (character, text.len() - rest.len() + length))
    };
    Some(if first == '&' { entity() } else { None }.unwrap_or((first, first.len_utf8())))
}

/// The entity whose name `rest` starts with, and the length of that name with its semicolon.
fn decode(rest: &str) -> Option<(char, usize)> {
    let length = rest.bytes().take(LONGEST_ENTITY).position(|byte| byte == b';')? + 1;
    match html_escape::decode_html_entities(&format!("&{}", &rest[..length])) {
        Cow::Owned(decoded) if decoded.chars().count() == 1 => {
            Some((decoded.chars().next()?, length))
        }
        _ => None,
    }
}

/// `None` for a character that is invisible.
fn plain(character: char) -> Option<char> {
    match character {
        '’' | 'ʼ' | '‘' | '´' | '`' | '′' | '＇' => Some('\''),
        '\u{2010}' | '\u{2011}' | '\u{2012}' | '\u{2212}' | '\u{fe63}' | '\u{ff0d}' => Some('-'),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{feff}' => {
            None
        }
        other => Some(other),
    }
}

/// The runs of letters and digits, and the other characters.
fn pieces(line: &str) -> Vec<Word> {
    let (mut words, mut at, mut follows_space) = (Vec::<Word>::new(), 0, false);
    let (mut token, mut is_in_token) = (0, false);
    while let Some((character, length)) = next_character(&line[at..]) {
        let (span, separates) = (at..at + length, line[at..].starts_with([' ', '\t']));
        (at, token, is_in_token) =
            (span.end, token + usize::from(separates && is_in_token), !separates);
        let Some(character) = plain(character) else { continue };
        if character.is_whitespace() || character.is_control() {
            follows_space = true;
            continue;
        }
        let word = Word { form: character.into(), span, follows_space, token };
        let is_accent = ('\u{300}'..='\u{36f}').contains(&character);
        match words.last_mut() {
            Some(last)
                if !follows_space
                    && last.is_alphanumeric()
                    && (is_accent || word.is_alphanumeric()) =>
            {
                last.append(&word);
            }
            _ => words.push(word),
        }
        follows_space = false;
    }
    words.iter_mut().for_each(|word| word.form = compose(&word.form).into_owned());
    words
}

/// An apostrophe joins the elided word before it, as in *c'est*, or else the word after it.
pub(crate) fn split(line: &str, language: &Language) -> Vec<Word> {
    let (mut pieces, mut words) = (pieces(line).into_iter().peekable(), Vec::<Word>::new());
    while let Some(mut word) = pieces.next() {
        let is_sentence_start = words.len() < 2 || !words[words.len() - 2].is_alphanumeric();
        if let Some(last) =
            words.last_mut().filter(|last| word.form == "'" && last.is_alphanumeric())
        {
            let next = pieces.peek_mut().filter(|next| next.is_alphanumeric());
            if language.elided.contains(&last.lower_case()) {
                last.append(&word);
                next.into_iter().for_each(|next| next.follows_space = false);
                continue;
            }
            // After a space, a longer word is the start of a quotation.
            let is_suffix =
                |next: &Word| !next.follows_space && (!word.follows_space || next.form.len() < 3);
            if let Some(next) = pieces.next_if(|next| next.is_alphanumeric() && is_suffix(next)) {
                word.append(&next);
                // After a name, it is a genitive.
                let is_name = !is_sentence_start && !last.form.starts_with(char::is_lowercase);
                match language.clitic_after(&last.lower_case(), &word.lower_case()) {
                    Some(whole) if !is_name => {
                        (word.form, word.follows_space) = (whole.to_owned(), true)
                    }
                    _ => word.follows_space = false,
                }
            }
        }
        words.push(word);
    }
    words
}

/// The text of some words, and the bytes of each in it. A dialogue's dash is set apart.
pub(crate) fn join(words: &[Word]) -> (String, Vec<Range<usize>>) {
    let (mut text, mut spans) = (String::new(), Vec::new());
    let is_dash = |at: usize| {
        let opens = at == 0 || (words[at].follows_space && !words[at - 1].is_alphanumeric());
        opens && ["-", "–", "—"].contains(&&*words[at].form)
    };
    for (at, word) in words.iter().enumerate() {
        if at > 0
            && (word.follows_space
                || (is_dash(at - 1) && word.form.starts_with(char::is_alphabetic)))
        {
            text.push(' ');
        }
        spans.push(text.len()..text.len() + word.form.len());
        text += &word.form;
    }
    (text, spans)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn forms(code: &str, line: &str) -> String {
        let words = split(line, &Language::builtin(code).unwrap());
        words.iter().map(|word| &*word.form).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn every_way_to_write_an_apostrophe_or_a_hyphen_gives_the_same_words() {
        for apostrophe in [
            "'",
            "’",
            "ʼ",
            "´",
            "&#39;",
            "&apos;",
            "&#x27;",
            "&rsquo;",
            "&amp;apos;",
            " ' ",
            "' ",
            " '",
        ] {
            assert_eq!(
                forms("fr", &format!("C{apostrophe}est qu{apostrophe}elle")),
                "C'|est|qu'|elle"
            );
        }
        for hyphen in ["-", "\u{2010}", "\u{2011}", "&#8209;"] {
            assert_eq!(forms("fr", &format!("Va{hyphen}t{hyphen}il\u{202f}?")), "Va|-|t|-|il|?");
        }
        assert_eq!(
            forms("fr", "&quot;El\u{ad}les e\u{301}taient&nbsp;R&D;"),
            "\"|Elles|étaient|R|&|D|;"
        );
        assert_eq!(forms("en", "-It's it 's 'it was'"), "-|It|'s|it|'s|'|it|was|'");
    }

    #[test]
    fn a_german_clitic_is_es_unless_it_is_an_article_or_a_genitive() {
        assert_eq!(
            forms("de", "Geht's, wenn’s auf's Dach von Ute's Haus"),
            "Geht|es|,|wenn|es|auf|'s|Dach|von|Ute|'s|Haus"
        );
    }

    #[test]
    fn words_know_their_bytes_and_their_tokens() {
        let line = "  -Lorsqu&#39;ils\tont 1\u{a0}000 de\u{301}s";
        let words = split(line, &Language::builtin("fr").unwrap());
        let found: Vec<_> =
            words.iter().map(|word| (&line[word.span.clone()], word.token)).collect();
        assert_eq!(
            found,
            [
                ("-", 0),
                ("Lorsqu&#39;", 0),
                ("ils", 0),
                ("ont", 1),
                ("1", 2),
                ("000", 2),
                ("de\u{301}s", 3)
            ]
        );
        assert_eq!(join(&words).0, "- Lorsqu'ils ont 1 000 dés");
    }
}
