//! SRILM's output formats.

use super::map::IMPOSSIBLE;
use super::sentences::Position;
use super::{Options, Report};
use crate::lattice::{Posterior, Trellis};
use crate::text::six_digits;

/// What `disambig` prints for one sentence. After a text map it ends its lines with a space.
pub(super) fn report(
    sentence: &[Position<'_>],
    trellis: &Trellis,
    options: &Options,
    trailing_space: bool,
) -> Vec<u8> {
    let line = |choices: &[usize]| {
        let mut line = hidden_words(sentence, choices, options.keep_unknown).join(&b' ');
        line.extend_from_slice(if trailing_space { b" \n" } else { b"\n" });
        line
    };
    match (options.report, options.forward_backward) {
        (Report::Best, false) => line(&trellis.best().choices),
        (Report::Best, true) => {
            let most_probable = |row: &Vec<f64>| {
                (0..row.len()).fold(0, |best, at| if row[at] > row[best] { at } else { best })
            };
            line(
                &trellis.posteriors(Posterior::Exact).iter().map(most_probable).collect::<Vec<_>>(),
            )
        }
        (Report::NBest(count), _) => {
            let paths = trellis.n_best(count).into_iter().enumerate();
            let label = |rank: usize, score: f64| {
                format!("NBEST_{rank} {} ", six_digits(score)).into_bytes()
            };
            paths
                .flat_map(|(rank, path)| [label(rank, path.score), line(&path.choices)].concat())
                .collect()
        }
        (Report::Posteriors, is_exact) => {
            let kind = if is_exact { Posterior::Exact } else { Posterior::Approximate };
            posteriors(sentence, &trellis.log10_posteriors(kind), options.log_map)
        }
        (Report::Totals, false) => (six_digits(trellis.best().score) + "\n").into_bytes(),
        (Report::Totals, true) => (six_digits(trellis.total()) + "\n").into_bytes(),
    }
}

fn hidden_words<'a>(
    sentence: &'a [Position<'_>],
    choices: &[usize],
    keep_unknown: bool,
) -> Vec<&'a [u8]> {
    let word = |(position, &choice): (&'a Position<'_>, &usize)| {
        let hidden = &*position.alternatives[choice].word;
        if keep_unknown && hidden == b"<unk>" { &*position.observed } else { hidden }
    };
    sentence.iter().zip(choices).map(word).collect()
}

/// `rows` are log10, and stay so with `-logmap`.
fn posteriors(sentence: &[Position<'_>], rows: &[Vec<f64>], log_map: bool) -> Vec<u8> {
    let mut out = Vec::new();
    for (position, row) in sentence.iter().zip(rows) {
        out.extend_from_slice(if position.is_mapped { &position.observed } else { b"<unk>" });
        out.push(b'\t');
        for (alternative, &log10) in position.alternatives.iter().zip(row) {
            let digits = match log_map {
                // Most tokens are certain, and formatting is most of their cost.
                false if log10 == 0.0 => "1",
                false => &six_digits(10f64.powf(log10)),
                true if log10 < 0.0 && alternative.log10 == IMPOSSIBLE => "-inf",
                true => &six_digits(log10),
            };
            [b" ", &*alternative.word, b" ", digits.as_bytes()]
                .iter()
                .for_each(|part| out.extend_from_slice(part));
        }
        out.push(b'\n');
    }
    out
}
