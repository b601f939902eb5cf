//! The `pronomix` binary.

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    prepare_process();
    let Err(error) = pronomix::cli::Cli::parse().run() else { return ExitCode::SUCCESS };
    if pronomix::task::output::is_closed_pipe(error.as_ref()) {
        return ExitCode::SUCCESS;
    }
    let _ = writeln!(std::io::stderr(), "error: {error:#}");
    ExitCode::from(2)
}

#[allow(unsafe_code)]
fn prepare_process() {
    // A write past `ulimit -f` becomes an error like a full disk, rather than a signal that would
    // leave temporary files behind.
    #[cfg(unix)]
    // SAFETY: ignoring a signal installs no handler, and no other thread exists yet.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
    // Without a desktop session, Mesa prints errors while it asks the display for its GPU.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread exists yet that could read the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}
