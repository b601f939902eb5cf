//! The encoder's output for one window, by word.

use pronomix_models::pretrained::States;

use super::window::{Place, Window};

pub(super) struct Read<'a> {
    pub window: &'a Window,
    pub states: &'a States,
    /// The input may have had more marks than masks.
    pub marks: usize,
    pub width: usize,
}

pub(super) fn dot(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}

impl Read<'_> {
    /// The words of the source (side 0) or the translation, each with the positions of its tokens.
    pub fn words(&self, side: usize) -> impl Iterator<Item = (Place, Vec<usize>)> {
        let words = self.window.words[side].chunk_by(|a, b| a.1 == b.1);
        words.map(|tokens| (tokens[0].1, tokens.iter().map(|token| token.0).collect()))
    }

    /// The mean state of some tokens, in the layer that was kept.
    pub fn state(&self, tokens: &[usize]) -> Vec<f32> {
        let mean = |column| {
            tokens.iter().map(|at| self.states.whole[at * self.width + column]).sum::<f32>()
                / tokens.len() as f32
        };
        (0..self.width).map(mean).collect()
    }

    /// The cosine of a mask and a source word, if that is in the window.
    pub fn similarity(&self, mask: usize, source: Place) -> Option<f32> {
        let word = self.state(&self.words(0).find(|(place, _)| *place == source)?.1);
        let mask = self.state(&[self.window.input.marks[mask]]);
        Some(dot(&word, &mask) / (dot(&word, &word) * dot(&mask, &mask)).sqrt())
    }

    /// A mask's state after the last layer.
    pub fn last_state(&self, mask: usize) -> &[f32] {
        &self.states.marked[self.states.marked.len() - (self.marks - mask) * self.width..]
            [..self.width]
    }

    /// The mean attention of some heads, which are numbered through all layers, to some tokens.
    pub fn attention(&self, mask: usize, heads: &[usize], tokens: &[usize]) -> f32 {
        let length = self.window.input.tokens.len();
        let row = |head: &usize| &self.states.attention[(head * self.marks + mask) * length..];
        heads.iter().map(row).flat_map(|row| tokens.iter().map(|&at| row[at])).sum::<f32>()
            / heads.len() as f32
    }
}
