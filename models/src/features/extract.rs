//! From task files to the examples of a network that reads symbols.

use std::io::{self, BufReader, BufWriter, Read, Seek, Write};

use pronomix_task::{Error as FileError, Pair, TaskFile};

use super::genders::Genders;
use super::lexicon::Counter;
use super::{
    Dataset, Example, ExampleBuilder, GapContext, Lexicon, Limits, Resources, for_each_gap,
};
use crate::Result;

/// Until the lexicons are chosen, examples hold every symbol, which takes twice the room. Past this
/// size they wait in a temporary file.
const SPOOL_BYTES: usize = 128 << 20;

/// What a network reads of a gap.
pub(crate) trait Extractor {
    /// Its lexicons, in the order in which [`Extractor::describe`] numbers them.
    fn lexicons(&self) -> Vec<Limits>;

    /// How many sentences before the gap's own it reads.
    fn earlier_sentences(&self) -> usize {
        0
    }

    /// The same for the files of one pair.
    fn reach(&self, _: &Pair) -> usize {
        self.earlier_sentences()
    }

    /// Whether it takes its mentions from parses, if all its training files have them.
    fn reads_parses(&self) -> bool {
        false
    }

    /// Whether it asks for the genders of words, if the target is inflected.
    fn reads_genders(&self) -> bool {
        false
    }

    fn resources(&self, pair: &Pair, files: &[TaskFile]) -> Result<Resources> {
        let inflection = pair.inflection().filter(|_| self.reads_genders());
        let genders = inflection.map(|rules| Genders::learn(pair, rules, files)).transpose()?;
        let parses = self.reads_parses() && files.iter().all(|file| file.parses_path().is_some());
        Ok(Resources { parses, genders: genders.unwrap_or_default() })
    }

    /// Records the inputs of one gap.
    fn describe(&self, context: GapContext<'_>, builder: &mut ExampleBuilder<'_>);

    /// Reads training files, and chooses the lexicons from them.
    fn learn(
        &self,
        pair: &Pair,
        files: &[TaskFile],
        resources: &Resources,
    ) -> Result<(Vec<Lexicon>, Dataset)> {
        let mut counters: Vec<_> = self.lexicons().into_iter().map(Counter::new).collect();
        let mut spool = BufWriter::new(tempfile::spooled_tempfile(SPOOL_BYTES));
        let (mut sizes, mut written) = (Vec::new(), Ok(()));
        let count = &mut |lexicon: usize, symbol: &str| Some(counters[lexicon].count(symbol));
        self.extract(pair, files, resources, count, &mut |example| {
            let bytes = example.pack(Vec::new());
            sizes.push(bytes.len());
            written =
                std::mem::replace(&mut written, Ok(())).and_then(|()| spool.write_all(&bytes));
        })?;
        let (lexicons, new_ids): (Vec<_>, Vec<_>) =
            counters.into_iter().map(Counter::finish).unzip();
        let renumber = |()| -> io::Result<_> {
            spool.rewind()?;
            let (mut spool, mut dataset) = (BufReader::new(spool.get_mut()), Dataset::default());
            for size in sizes {
                let mut bytes = vec![0; size];
                spool.read_exact(&mut bytes)?;
                let mut example = Example::unpack(&bytes);
                example.renumber(|lexicon, symbol| new_ids[lexicon][symbol as usize]);
                dataset.push(example);
            }
            Ok(dataset)
        };
        Ok((
            lexicons,
            written.and_then(renumber).map_err(FileError::writing(&std::env::temp_dir()))?,
        ))
    }

    /// Hands `take` the example of each gap, with the ids that `number` gives to symbols.
    fn extract(
        &self,
        pair: &Pair,
        files: &[TaskFile],
        resources: &Resources,
        number: &mut dyn FnMut(usize, &str) -> Option<u32>,
        take: &mut dyn FnMut(Example),
    ) -> Result<()> {
        files.iter().try_for_each(|file| {
            for_each_gap(pair, file, self.reach(pair), resources, |context| {
                let mut builder =
                    ExampleBuilder { example: Example::new(context.id, context.gap.class), number };
                self.describe(context, &mut builder);
                take(builder.example);
            })
        })
    }
}
