//! The networks: what each reads of a gap, and how it turns that into logits.
//!
//! A network is one file or folder whose settings implement `NetworkKind`, and one line in
//! `all`. It then has its `train` command, flags and help, and can be named in a recipe.
//! `linear.rs` is the shortest to start from.

mod anaphora;
mod attention;
mod encoder;
pub(crate) mod inference;
mod kind;
mod linear;
mod recurrent;

pub(crate) use anaphora::AnaphoraKind;
pub use anaphora::{Anaphora, LinkActivation};
pub use attention::Attention;
pub use encoder::Encoder;
pub(crate) use encoder::EncoderKind;
pub use kind::About;
pub(crate) use kind::{Forward, Given, Inputs, Network, NetworkKind, Output, Source};
pub use linear::Linear;
pub use recurrent::Recurrent;

pub use crate::legacy::Architecture;

/// Every network, with its default settings.
pub(crate) fn all() -> Vec<Box<dyn NetworkKind>> {
    vec![
        Box::new(AnaphoraKind::default()),
        Box::new(Attention::default()),
        Box::new(Recurrent::default()),
        Box::new(Linear::default()),
        Box::new(EncoderKind::default()),
    ]
}
