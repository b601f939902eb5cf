//! Output that appears whole or not at all.

mod atomic_file;
mod guard;
mod lock;
mod paths;
mod permissions;
mod writer;

pub use atomic_file::{AtomicFile, sync};
pub use guard::{check_distinct, check_writable, overwrites};
pub use lock::Lock;
pub use paths::{UNFINISHED_PREFIX, folder_of, is_same, is_stream, unfinished};
pub use writer::{Output, finish_all, is_closed_pipe, write, write_each};
