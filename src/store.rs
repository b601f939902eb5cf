//! What pronomix keeps on the disk: model and run folders, their formats and fingerprints, and
//! the list of files that a job reads and writes.

mod card;
mod files;
pub(crate) mod folders;
mod manifest;
pub(crate) mod model_files;
pub(crate) mod names;
mod outputs;
mod owned_folder;
mod run_folder;
mod stale_plots;
mod system_folder;
pub(crate) mod versioned;

pub use card::ngram_file;
pub(crate) use card::{Card, NETWORK, sha256};
pub use files::Files;
pub(crate) use manifest::{InputRecord, Manifest, SystemRecord};
pub use outputs::Outputs;
pub(crate) use owned_folder::{OwnedFolder, Owner};
pub(crate) use run_folder::RunFolder;
pub(crate) use stale_plots::StalePlots;
pub use system_folder::Staging;
pub(crate) use system_folder::{SystemFolder, checkpoints, remove};
