//! The network with latent anaphora resolution: section 2 and figure 1 of Hardmeier (2016).
//!
//! Layer E joins the source pronoun, three words on either side of it, three lemmas and tags on
//! either side of the gap, and the antecedent. The antecedent is the sum of the candidates'
//! embeddings (A), each weighted by what its link features (T) give through layers U and V.

mod features;
mod layers;
mod settings;

use pronomix_task::Pair;
pub(super) use settings::Anaphora;
use settings::LinkActivation;

use super::kind::{About, Inputs, Network, NetworkKind};
use crate::Result;
use crate::device::Shapes;
use crate::hyperparameters::{MAX_WIDTH, Training, check};
use layers::Layers;

impl NetworkKind for Anaphora {
    fn about(&self) -> About {
        About::new("anaphora", "The latent-anaphora network of UU-Hardmeier")
    }

    fn check(&self) -> Result<()> {
        let widths = [
            ("embedding", self.embedding),
            ("tag_embedding", self.tag_embedding),
            ("link_hidden", self.link_hidden),
        ];
        check(&widths, 1..=MAX_WIDTH)?;
        check(
            &[("hidden", self.hidden), ("window", self.window), ("endings", self.endings)],
            0..=MAX_WIDTH,
        )?;
        check(&[("candidates", self.candidates)], 1..=1000)?;
        check(&[("vocabulary", self.vocabulary)], 1..=u32::MAX as usize - 1)?;
        check(&[("context_dropout", self.context_dropout)], 0.0..=1.0)
    }

    fn ignores(&self, name: &str) -> Option<&'static str> {
        let of_candidates =
            ["window", "candidates", "number", "no_antecedent", "endings", "bucket"];
        let of_links = ["link_hidden", "link_activation", "salience"];
        let needs_antecedents = of_candidates.contains(&name) || of_links.contains(&name);
        (needs_antecedents && !self.antecedents).then_some("with antecedents = false")
    }

    fn default_training(&self) -> Training {
        Training { l2: 1e-6, ..Training::fixed_epochs(60, 16, 0.01) }
    }

    fn build(&self, pair: &Pair, inputs: &Inputs, shapes: &mut Shapes) -> Box<dyn Network> {
        Box::new(Layers::new(self, pair, &inputs.lexicons, shapes))
    }
}
