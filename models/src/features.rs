//! From task files to examples: for each gap, lists of numbered symbols.

mod lexicon;
pub(crate) mod links;
pub(crate) mod mentions;

use std::cell::OnceCell;
use std::collections::VecDeque;

use pronomix_task::{Class, Gap, GapId, Pair, Sentence, TaskFile, Token};

pub use lexicon::Lexicon;
pub(crate) use lexicon::Limits;

use crate::encoder::reader::Encoded;
use crate::networks::Design;
use crate::{Place, Result};
use mentions::Analysed;

/// Stands for the words beyond a sentence's ends. The space keeps it apart from real words.
pub(crate) const NO_WORD: &str = "no word";
/// Stands for another gap, whose class must stay hidden.
pub(crate) const OTHER_GAP: &str = "a gap";

/// A target token's lemma and tag.
pub(crate) fn lemma_and_tag(token: Option<Token<'_>>) -> (&str, &str) {
    match token {
        None => (NO_WORD, NO_WORD),
        Some(Token::Gap(_)) => (OTHER_GAP, OTHER_GAP),
        Some(Token::Word { lemma, tag }) => (lemma, tag),
    }
}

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
    pub(crate) encoded: Option<Box<Encoded>>,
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
    fn renumber(&mut self, renumber: impl Fn(usize, u32) -> Option<u32>) {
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

    /// Makes this an empty example of another gap, and keeps its room.
    fn restart(&mut self, id: GapId, class: Option<Class>) {
        (self.id, self.class, self.length) = (id, class, 0);
        self.places.clear();
        self.symbols.clear();
        self.inputs.clear();
    }
}

/// A gap with the sentences that a network may look at.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub pair: &'a Pair,
    /// The sentences before it in its document, as far back as the network asks.
    pub earlier: &'a [Sentence],
    pub sentence: &'a Sentence,
    pub gap: &'a Gap,
    pub id: GapId,
    analysed: &'a OnceCell<Vec<Analysed<'a>>>,
}

impl<'a> Scene<'a> {
    /// The earlier sentences and the gap's own with their mentions, found once for all its gaps.
    pub fn analysed(&self) -> &'a [Analysed<'a>] {
        let sentences = self.earlier.iter().chain([self.sentence]);
        self.analysed
            .get_or_init(|| sentences.map(|sentence| Analysed::new(self.pair, sentence)).collect())
    }
}

/// Shows `visit` each gap of a file, with up to so many earlier sentences.
pub(crate) fn for_each_scene(
    pair: &Pair,
    file: &TaskFile,
    earlier_sentences: usize,
    mut visit: impl FnMut(Scene<'_>),
) -> Result<()> {
    let mut earlier = VecDeque::new();
    for sentence in file.sentences(pair)? {
        let sentence = sentence?;
        if sentence.starts_document {
            earlier.clear();
        }
        {
            let (earlier, analysed) = (&*earlier.make_contiguous(), OnceCell::new());
            for (gap, id) in sentence.gaps().iter().zip(sentence.gap_ids()) {
                visit(Scene { pair, earlier, sentence: &sentence, gap, id, analysed: &analysed });
            }
        }
        earlier.push_back(sentence);
        if earlier.len() > earlier_sentences {
            earlier.pop_front();
        }
    }
    Ok(())
}

/// Takes down the inputs of one example.
pub(crate) struct Recorder<'a> {
    pub example: Example,
    number: &'a mut dyn FnMut(usize, &str) -> Option<u32>,
}

impl Recorder<'_> {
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

/// Reads training files, and chooses the lexicons from them.
pub(crate) fn learn(
    design: &dyn Design,
    pair: &Pair,
    files: &[TaskFile],
) -> Result<(Vec<Lexicon>, Vec<Example>)> {
    let mut tallies: Vec<_> = design.lexicons().into_iter().map(lexicon::Tally::new).collect();
    let mut examples =
        record(design, pair, files, &mut |lexicon, symbol| Some(tallies[lexicon].count(symbol)))?;
    let (lexicons, new_ids): (Vec<_>, Vec<_>) =
        tallies.into_iter().map(lexicon::Tally::finish).unzip();
    for example in &mut examples {
        example.renumber(|lexicon, symbol| new_ids[lexicon][symbol as usize]);
    }
    Ok((lexicons, examples))
}

/// Reads files with lexicons that were learnt before.
pub(crate) fn extract(
    design: &dyn Design,
    pair: &Pair,
    lexicons: &[Lexicon],
    files: &[TaskFile],
) -> Result<Vec<Example>> {
    record(design, pair, files, &mut |lexicon, symbol| lexicons[lexicon].id(symbol))
}

fn record(
    design: &dyn Design,
    pair: &Pair,
    files: &[TaskFile],
    number: &mut dyn FnMut(usize, &str) -> Option<u32>,
) -> Result<Vec<Example>> {
    let mut examples = Vec::new();
    // Each example is copied at its final size. Grown where it stays, it would leave holes in the
    // heap, and allocation would slow down as they add up.
    let mut recorder = Recorder { example: Example::new(GapId { line: 0, gap: 0 }, None), number };
    for file in files {
        for_each_scene(pair, file, design.earlier_sentences(), |scene| {
            recorder.example.restart(scene.id, scene.gap.class);
            design.describe(scene, &mut recorder);
            examples.push(recorder.example.clone());
        })?;
    }
    Ok(examples)
}
