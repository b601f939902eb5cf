//! The `pronomix` binary.

use std::process::ExitCode;

fn main() -> ExitCode {
    prepare_process();
    pronomix::cli::main(std::env::args_os(), None).into()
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
    if let Some((name, value)) = pronomix::models::quiet_driver_variable() {
        // SAFETY: no other thread exists yet that could read the environment.
        unsafe { std::env::set_var(name, value) };
    }
}
