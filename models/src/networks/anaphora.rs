//! The network with latent anaphora resolution: section 2 and figure 1 of Hardmeier (2016).
//!
//! Layer E joins the source pronoun, three words on either side of it, three lemmas and tags on
//! either side of the gap, and the antecedent. The antecedent is the sum of the candidates'
//! embeddings (A), each weighted by what its link features (T) give through layers U and V.

mod features;
mod layers;
mod settings;

use pronomix_task::Pair;
pub(crate) use settings::AnaphoraKind;
pub use settings::{Anaphora, LinkActivation};

use super::kind::{About, Inputs, Network, NetworkKind};
use crate::Result;
use crate::device::Shapes;
use crate::hyperparameters::{MAX_WIDTH, Training, check};
use layers::Layers;

impl NetworkKind for AnaphoraKind {
    fn about(&self) -> About {
        About::new("anaphora", "The latent-anaphora network of UU-Hardmeier")
    }

    fn check(&self) -> Result<()> {
        let own = &self.settings;
        let widths = [
            ("embedding", own.embedding),
            ("tag_embedding", own.tag_embedding),
            ("link_hidden", own.link_hidden),
        ];
        check(&widths, 1..=MAX_WIDTH)?;
        check(
            &[("hidden", own.hidden), ("window", own.window), ("endings", own.endings)],
            0..=MAX_WIDTH,
        )?;
        check(&[("candidates", own.candidates)], 1..=1000)?;
        check(&[("vocabulary", own.vocabulary)], 1..=u32::MAX as usize - 1)?;
        check(&[("context_dropout", own.context_dropout)], 0.0..=1.0)
    }

    fn fits_format_1(&self) -> bool {
        !self.links.salience
    }

    fn default_training(&self) -> Training {
        Training { l2: 1e-6, ..Training::fixed_epochs(60, 16, 0.01) }
    }

    fn build(&self, pair: &Pair, inputs: &Inputs, shapes: &mut Shapes) -> Box<dyn Network> {
        Box::new(Layers::new(&self.settings, pair, &inputs.lexicons, shapes))
    }
}
