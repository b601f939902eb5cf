//! Text in LaTeX: how it is written, and how wide it is.

use crate::report::tables::{one_line, wrap};

/// A word of more points than this may be broken anywhere in a caption.
const LONGEST_WORD: f32 = 100.0;

pub(super) fn escape(text: &str) -> String {
    let escape = |c: char| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        // After `\\`, these would be read as its arguments.
        '[' | '*' => format!("{{{c}}}"),
        'λ' => r"$\lambda$".to_owned(),
        '†' => r"$\dagger$".to_owned(),
        '\\' => r"\textbackslash{}".to_owned(),
        '~' => r"\textasciitilde{}".to_owned(),
        '^' => r"\textasciicircum{}".to_owned(),
        '<' => r"\textless{}".to_owned(),
        '>' => r"\textgreater{}".to_owned(),
        '|' => r"\textbar{}".to_owned(),
        _ => c.to_string(),
    };
    one_line(text).chars().map(escape).collect()
}

/// The same for a paragraph, in which a long name must not run past the line's end.
pub(super) fn prose(text: &str) -> String {
    let word = |word: &str| {
        let parts = wrap(word, LONGEST_WORD, letter_width);
        parts.iter().map(|part| escape(part)).collect::<Vec<_>>().join(r"\hspace{0pt}")
    };
    text.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

/// The most points that a letter takes at 10 points, in Computer Modern or in Times.
pub(super) fn letter_width(letter: char) -> f32 {
    match letter {
        '.' | ',' | ':' | ';' | '\'' | 'i' | 'l' => 2.8,
        ' ' | 'f' | 'j' => 3.4,
        '(' | ')' | 'r' | 's' | 't' | 'I' => 4.0,
        'c' | 'e' | 'z' => 4.5,
        '0'..='9' | 'a' | 'g' | 'o' | '_' => 5.0,
        'm' | 'w' | 'æ' | 'œ' | '%' | '#' => 8.4,
        'M' | 'W' => 10.3,
        _ if letter.is_lowercase() => 5.9,
        _ if letter.is_ascii() => 7.9,
        _ => 10.3,
    }
}

pub(super) fn width(text: &str) -> f32 {
    text.chars().map(letter_width).sum()
}

pub(super) fn widest_word(text: &str) -> f32 {
    text.split(' ').map(width).fold(0.0, f32::max)
}
