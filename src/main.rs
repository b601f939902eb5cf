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
    // Without a desktop session, Mesa prints errors while it asks the display for its GPU.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread exists yet that could read the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}
