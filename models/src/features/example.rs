//! One gap as lists of numbered symbols.

use std::sync::Arc;

use pronomix_task::{Class, GapId};

use super::Encoded;
use super::tokens::NO_WORD;
use crate::Place;

/// One gap, as a network reads it.
#[derive(Clone, Debug, Hash)]
pub struct Example {
    /// The gap.
    pub id: GapId,
    /// Its gold class, unless the file is blind.
    pub class: Option<Class>,
    /// What its cost grows with; examples of like length are batched together.
    pub length: usize,
    /// The source words among which the network divides its attention.
    pub places: Vec<Place>,
    /// What a pretrained encoder made of it, in place of symbols.
    pub(crate) encoded: Option<Arc<Encoded>>,
    symbols: Vec<u32>,
    /// Each input's lexicon and its end in `symbols`.
    inputs: Vec<(u8, u32)>,
}

impl Example {
    pub(crate) fn new(id: GapId, class: Option<Class>) -> Self {
        let (places, symbols, inputs) = Default::default();
        Self { id, class, length: 0, places, encoded: None, symbols, inputs }
    }

    /// The number of inputs.
    pub fn input_count(&self) -> usize {
        self.inputs.len()
    }

    /// The symbols of one input. What each input means is up to the network.
    pub fn input(&self, index: usize) -> &[u32] {
        let start = index.checked_sub(1).map_or(0, |before| self.inputs[before].1);
        &self.symbols[start as usize..self.inputs[index].1 as usize]
    }

    /// Replaces each symbol by what `renumber` makes of its lexicon and its id, or drops it.
    pub(super) fn renumber(&mut self, renumber: impl Fn(usize, u32) -> Option<u32>) {
        let (mut start, mut kept) = (0, 0);
        for (lexicon, end) in &mut self.inputs {
            for at in start..*end as usize {
                if let Some(symbol) = renumber(usize::from(*lexicon), self.symbols[at]) {
                    self.symbols[kept] = symbol;
                    kept += 1;
                }
            }
            (start, *end) = (*end as usize, kept as u32);
        }
        self.symbols.truncate(kept);
    }

    /// Appends all but [`Example::encoded`] to `bytes`, with each number in as few as it needs.
    pub(super) fn pack(&self, bytes: Vec<u8>) -> Vec<u8> {
        let places: Vec<_> = self.places.iter().map(|place| (place.line, place.word)).collect();
        let head = (self.id.line, self.id.gap, self.class.map(|class| class.0), self.length);
        postcard::to_extend(&(head, places, &self.symbols, &self.inputs), bytes)
            .expect("a vector grows")
    }

    pub(super) fn unpack(bytes: &[u8]) -> Self {
        let ((line, gap, class, length), places, symbols, inputs) =
            postcard::from_bytes(bytes).expect("these bytes were packed here");
        let places = Vec::into_iter(places).map(|(line, word)| Place { line, word }).collect();
        let (id, class) = (GapId { line, gap }, Option::map(class, Class));
        Self { id, class, length, places, encoded: None, symbols, inputs }
    }
}

/// Takes down the inputs of one example.
pub(crate) struct ExampleBuilder<'a> {
    pub example: Example,
    pub(super) number: &'a mut dyn FnMut(usize, &str) -> Option<u32>,
}

impl ExampleBuilder<'_> {
    /// Starts an input whose symbols come from one lexicon.
    pub fn start(&mut self, lexicon: usize) {
        self.example.inputs.push((lexicon as u8, self.example.symbols.len() as u32));
    }

    /// Adds a symbol to the input last started.
    pub fn push(&mut self, symbol: &str) {
        let (lexicon, end) = self.example.inputs.last_mut().expect("an input was started");
        self.example.symbols.extend((self.number)(usize::from(*lexicon), symbol));
        *end = self.example.symbols.len() as u32;
    }

    /// Adds a whole input.
    pub fn input(&mut self, lexicon: usize, symbols: impl IntoIterator<Item = impl AsRef<str>>) {
        self.start(lexicon);
        symbols.into_iter().for_each(|symbol| self.push(symbol.as_ref()));
    }

    /// Adds an input for a GRU, which needs at least one symbol to read.
    pub fn sequence(&mut self, lexicon: usize, symbols: impl IntoIterator<Item = impl AsRef<str>>) {
        let before = self.example.symbols.len();
        self.input(lexicon, symbols);
        if self.example.symbols.len() == before {
            self.push(NO_WORD);
        }
    }
}
