//! Evidence from the encoder, which reads each sentence with its pronouns masked.

mod candidates;
mod fitted;
mod pronoun;
mod states;
mod vocabulary;
mod window;

use pronomix_models::pretrained::{EncodeOptions, Input};
use pronomix_models::{Event, Precision};

use super::checked::Reading;
use crate::systems::network::display::Display;
use crate::translations::{Parallel, encoders};
use crate::{Context, Result};
use candidates::Group;
use fitted::Fitted;
use pronoun::Reader;
use states::Read;
use vocabulary::Vocabulary;
use window::Windows;

/// The number of groups of pronouns whose states are in memory at once.
const BATCH: usize = 64;
/// About as many as a group's window has.
const TOKENS: usize = 80;

/// Reads the pronouns in those lines of the targets that are `wanted`, by target and line.
pub(crate) fn read(
    texts: &Parallel,
    encoder_name: &str,
    wanted: &dyn Fn(usize, usize) -> bool,
    context: &Context,
) -> Result<Reading> {
    let places = (0..texts.source.lines.len())
        .flat_map(|line| (0..texts.targets.len()).map(move |target| (target, line)));
    let places = places.filter(|&(target, line)| wanted(target, line));
    let groups: Vec<_> =
        places.flat_map(|(target, line)| Group::all_in(texts, target, line)).collect();
    let mut pronouns = vec![Vec::new(); texts.targets.len()];
    if groups.is_empty() {
        return Ok(Reading { pronouns, mix: Default::default() });
    }
    let (device, encoder) = (context.device()?, encoders::load(encoder_name, context)?);
    let vocabulary = Vocabulary::new(&encoder, encoder_name, &texts.languages.target)?;
    let fitted = Fitted::new(&encoder, &texts.languages.target, context.progress)?;
    let (reader, windows) =
        (Reader { texts, vocabulary: &vocabulary, fitted: &fitted }, Windows::new(texts, &encoder));
    let mut display = Display::new(&context.progress);
    let tokens = TOKENS * groups.iter().filter(|group| !group.is_settled).count();
    let device =
        &encoder.choose_device("reading", tokens, Precision::Int8, device, &mut |event| {
            display.show(event)
        })?;
    let mut show =
        |done| display.show(Event::Working { task: "reading", done, total: groups.len() });
    for (index, batch) in groups.chunks(BATCH).enumerate() {
        show(index * BATCH);
        let own: Vec<_> =
            batch.iter().map(|group| (!group.is_settled).then(|| windows.of(group))).collect();
        // Systems often translate a sentence alike, and contrastive translations differ only in a mask.
        let mut inputs: Vec<Input> =
            own.iter().flatten().map(|window| window.input.clone()).collect();
        inputs.sort_unstable_by(|a, b| a.tokens.cmp(&b.tokens));
        inputs.dedup();
        let marks = inputs.iter().map(|input| input.marks.len()).max().unwrap_or(0);
        inputs.iter_mut().for_each(|input| input.marks.resize(marks, 0));
        let options = EncodeOptions { whole_after: Some(fitted.layer), precision: Precision::Int8 };
        let states = encoder.states(&inputs.iter().collect::<Vec<_>>(), options, device)?;
        for (group, window) in batch.iter().zip(&own) {
            let read = window.as_ref().map(|window| {
                let states =
                    &states[inputs.partition_point(|other| other.tokens < window.input.tokens)];
                Read { window, states, marks, width: encoder.width() }
            });
            reader.add(group, read.as_ref(), &mut pronouns[group.target]);
        }
    }
    show(groups.len());
    Ok(Reading { pronouns, mix: fitted.mix })
}
