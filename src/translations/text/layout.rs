//! Which line of a translation belongs to which sentence of its source.

use std::path::Path;

use pronomix_task::Problem;

use crate::{Error, Result};

const FIX: &str =
    "give one line for each line of the source, and an empty one only where it has one";

/// For each sentence of `source`, which are at `places` among its lines, the place of its
/// translation among the `lines` of the file `path`. The empty lines between documents may all be
/// left out, and a translation may be empty.
pub(super) fn matching<T: AsRef<str>>(
    (path, lines): (&Path, &[T]),
    (source, places): (&Path, &[usize]),
) -> Result<Vec<usize>> {
    let own: Vec<_> =
        (0..lines.len()).filter(|&at| !lines[at].as_ref().trim().is_empty()).collect();
    let [end, length] = [&own[..], places].map(|all| all.last().map_or(0, |last| last + 1));
    let stray = own.iter().find(|at| places.binary_search(at).is_err());
    let fits_without_breaks = (end..=lines.len()).contains(&places.len());
    match stray {
        None if lines.len() >= length => Ok(places.to_vec()),
        // With as many empty lines as the source, it may have lost others.
        Some(_) if fits_without_breaks && places.len() - own.len() < length - places.len() => {
            Ok((0..places.len()).collect())
        }
        Some(stray) if *stray < length => {
            let cause = format!("this line has text, but that of {} is empty", source.display());
            Err(Problem::new(cause, FIX).at_line(path, stray + 1).into())
        }
        _ => {
            let end = if stray.is_some() { end } else { lines.len() };
            let cause =
                format!("the text ends at line {end}, but {} at {length}", source.display());
            Err(Error::in_file(path, cause, FIX))
        }
    }
}

#[cfg(test)]
mod tests {
    /// Each character is a line, and a space an empty one.
    fn matching(source: &str, translation: &str) -> Option<Vec<usize>> {
        let places: Vec<_> = source.match_indices(char::is_alphabetic).map(|(at, _)| at).collect();
        let lines: Vec<_> = translation.chars().map(String::from).collect();
        super::matching(("text".as_ref(), &lines), ("source".as_ref(), &places)).ok()
    }

    #[test]
    fn lines_are_matched_unless_one_may_have_been_lost() {
        for whole in ["ab cd", "a  cd", "ab c ", "ab cd  "] {
            assert_eq!(matching("ab cd", whole), Some(vec![0, 1, 3, 4]), "{whole}");
        }
        assert_eq!(matching("ab cd", "abcd"), Some(vec![0, 1, 2, 3]));
        assert_eq!(matching("a b cd", "ab d"), Some(vec![0, 1, 2, 3]));
        assert_eq!(matching("abc d e", "abc d"), None);
        assert_eq!(matching("abcd", " bcde"), None);
        for lost in ["b cd", "a cd", "ab d", "ab c", "abc", "abc "] {
            assert_eq!(matching("ab cd", lost), None, "{lost}");
        }
    }
}
