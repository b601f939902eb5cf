//! What pronomix keeps on the disk: model and run folders, their formats and fingerprints, and
//! the list of files that a job reads and writes.

pub(crate) mod card;
mod files;
pub(crate) mod folders;
mod outputs;
mod stale_plots;
pub(crate) mod versioned;

pub use card::ngram_file;
pub use files::Files;
pub use outputs::Outputs;
pub(crate) use stale_plots::StalePlots;
