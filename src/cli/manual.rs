//! `completions` and `man`, both made from the flags' own definitions.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use clap::{Args, Command};

use super::common::print;

/// Print a shell's completions
#[derive(Args)]
#[command(
    after_help = "Example:\n  pronomix completions bash > ~/.local/share/bash-completion/completions/pronomix"
)]
pub struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self, command: Command) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut { command }, "pronomix", &mut script);
        print(String::from_utf8_lossy(&script))
    }
}

/// Write a man page for each command
#[derive(Args)]
#[command(after_help = "Example:\n  pronomix man --out ~/.local/share/man/man1")]
pub struct Man {
    /// The folder for the pages, whose names all start with pronomix
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Man {
    pub fn run(self, command: Command) -> Result<()> {
        std::fs::create_dir_all(&self.out)
            .and_then(|()| clap_mangen::generate_to(command, &self.out))
            .with_context(|| format!("cannot write {}", self.out.display()))
    }
}
