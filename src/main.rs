//! The `pronomix` binary.

mod cli;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    report_oversized_files();
    let Err(error) = cli::Cli::parse().run() else { return ExitCode::SUCCESS };
    // Whoever reads our output has seen enough, as `head` has.
    if error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<std::io::Error>())
        .any(|cause| cause.kind() == ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    let _ = writeln!(std::io::stderr(), "error: {error:#}");
    ExitCode::from(2)
}

/// Makes a write past `ulimit -f` an error like a full disk, rather than a signal that would
/// leave temporary files behind.
#[allow(unsafe_code)]
fn report_oversized_files() {
    #[cfg(unix)]
    // SAFETY: ignoring a signal installs no handler, and no other thread exists yet.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}
