//! Cutting text into lines of a proportional font.

/// Lines that fit the `room`, given each letter's `width`. They end after a space or a joining
/// mark if they can.
pub(crate) fn wrap(text: &str, room: f32, width: impl Fn(char) -> f32) -> Vec<String> {
    let (mut lines, mut used) = (vec![String::new()], 0.0);
    for word in text.split_inclusive([' ', '-', '_', '/']) {
        let needed: f32 = word.trim_end().chars().map(&width).sum();
        for (at, letter) in word.chars().enumerate() {
            let next = if at == 0 && needed <= room { needed } else { width(letter) };
            // A sum's rounding must not cut what just fits.
            if used > 0.0 && letter != ' ' && used + next > room + 0.01 {
                lines.push(String::new());
                used = 0.0;
            }
            lines.iter_mut().last().into_iter().for_each(|line| line.push(letter));
            used += width(letter);
        }
    }
    lines.into_iter().map(|line| line.trim_end().to_owned()).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn words_stay_whole_unless_they_are_longer_than_a_line() {
        let lines = super::wrap("mix (held out) talk-abcdefghijk", 8.0, |_| 1.0);
        assert_eq!(lines, ["mix", "(held", "out)", "talk-abc", "defghijk"]);
    }
}
