//! A pretrained transformer encoder of the BERT family, such as XLM-R. It knows no pronouns.

mod cache;
mod cache_folder;
#[cfg(feature = "download")]
mod download;
mod encoder;
mod hub;
mod masked_lm;
#[cfg(feature = "wgpu")]
mod resident;
mod run;
mod states;
mod tensors;
mod tokeniser;
mod unigram;
mod words;

pub use cache_folder::CacheFolder;
pub use encoder::Pretrained;
pub use hub::files;
pub(crate) use hub::local_files;
pub use masked_lm::MaskedLm;
#[cfg(feature = "wgpu")]
pub(crate) use resident::TokenIds;
pub(crate) use states::Identity;
pub use states::{EncodeOptions, Input, States};
pub(crate) use tokeniser::Tokeniser;
pub use words::WordStates;
