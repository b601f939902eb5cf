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

pub use kind::About;
pub(crate) use kind::{
    Forward, InitialWeights, Inputs, Network, NetworkKind, NetworkOutput, Source,
};

/// Every network, with its default settings.
pub(crate) fn all() -> Vec<Box<dyn NetworkKind>> {
    vec![
        Box::new(anaphora::Anaphora::default()),
        Box::new(attention::Attention::default()),
        Box::new(recurrent::Recurrent::default()),
        Box::new(linear::Linear::default()),
        Box::new(encoder::Encoder::default()),
    ]
}
