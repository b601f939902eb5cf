//! Finding the pronouns of translations that are probably wrong.
//!
//! Each pronoun is hidden from an encoder and compared with its rivals, such as *er* and *sie* for
//! *es*. Every source of evidence gives each rival a value. A [`Mix`] weighs them, and turns the
//! lead of the best rivals into a probability of error: the pronoun's doubt.

mod checked;
mod evidence;
mod findings;
mod mix;
mod model;
mod peers;
mod rates;
#[cfg(feature = "networks")]
mod reader;
mod tuning;

pub(crate) use checked::Checked;
pub use evidence::Evidence;
pub use findings::Audit;
pub(crate) use findings::{Audited, Finding};
pub use mix::Mix;
pub(crate) use model::add_model;
pub(crate) use peers::add_peers;
#[cfg(feature = "networks")]
pub(crate) use reader::read;
pub use tuning::Truth;

#[cfg(not(feature = "networks"))]
pub(crate) fn read(
    _: &super::Parallel,
    _: &str,
    _: &dyn Fn(usize, usize) -> bool,
    _: &crate::Context,
) -> crate::Result<checked::Reading> {
    let message = "this needs the encoder, and this pronomix was built without networks";
    Err(crate::Error::Request(message.to_owned()))
}
