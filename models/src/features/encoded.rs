//! What a network on a pretrained encoder reads of one gap.

use std::hash::{Hash, Hasher};

use half::f16;

use crate::pretrained::Input;

#[derive(Clone, Debug)]
pub(crate) struct Encoded {
    pub input: Input,
    /// For a frozen encoder, the head's groups of features. For a fine-tuned one, what each token
    /// adds to a vote for the antecedent's gender.
    pub features: Vec<f16>,
    /// For format 1's fine-tuning, the states of all tokens below the tuned layers.
    pub below: Vec<f16>,
}

impl Hash for Encoded {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.input.tokens, &self.input.marks).hash(hasher);
        hasher.write(bytemuck::cast_slice(&self.features));
    }
}
