//! Running the binary, and finding the reference data.

use std::collections::HashSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use pronomix::task::input;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_pronomix");

/// Says that a test is skipped, past the test harness, which would hide it. CI never skips.
pub fn skip(reason: &str) {
    assert!(std::env::var_os("CI").is_none(), "{reason}");
    let line = format!("skipped {}: {reason}\n", std::thread::current().name().unwrap());
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}

/// Polls for an event. The deadline only turns a hang into a failure.
#[track_caller]
pub fn wait_until(mut has_happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(600);
    while !has_happened() {
        assert!(Instant::now() < deadline, "what the test waits for never happened");
        std::thread::sleep(Duration::from_micros(200));
    }
}

/// Kills a process, and tells whether it was still running.
pub fn kill(mut child: Child) -> bool {
    let status = child.kill().and_then(|()| child.wait()).unwrap();
    assert!(status.code().is_none_or(|code| code == 0), "{status}");
    !status.success()
}

/// Adds all that is below a folder, which may be changing, to `paths`.
fn list(folder: &Path, paths: &mut HashSet<PathBuf>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            list(&entry.path(), paths);
        }
        paths.insert(entry.path());
    }
}

/// A folder in which commands run, so that they can name files by short names.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With the demo's sample as `train.en-fr.data`, `dev.en-fr.data` and `test.en-fr.data`.
    pub fn with_sample() -> Self {
        let scratch = Self::new();
        pronomix::demo::sample(&scratch.path("sample")).unwrap();
        for set in ["train", "dev", "test"] {
            for kind in ["data", "doc-ids"] {
                let name = format!("{set}.en-fr.{kind}");
                fs::rename(scratch.path(&format!("sample/sample-{name}")), scratch.path(&name))
                    .unwrap();
            }
        }
        fs::remove_dir_all(scratch.path("sample")).unwrap();
        scratch
    }

    /// With a link to each file of some folders under `PRONOMIX_SHARED`; `None` if that is absent.
    pub fn with_shared(folders: &[&str]) -> Option<Self> {
        let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared");
        let shared = std::env::var_os("PRONOMIX_SHARED").map_or_else(beside, PathBuf::from);
        if !shared.join("reference").is_dir() {
            skip(&format!("no reference data in {} (set PRONOMIX_SHARED)", shared.display()));
            return None;
        }
        let scratch = Self::new();
        for entry in
            folders.iter().flat_map(|folder| fs::read_dir(shared.join(folder)).unwrap()).flatten()
        {
            if entry.file_name() != "README.md" {
                std::os::unix::fs::symlink(
                    fs::canonicalize(entry.path()).unwrap(),
                    scratch.0.path().join(entry.file_name()),
                )
                .unwrap();
            }
        }
        Some(scratch)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn put(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        pronomix::task::output::write(&self.path(name), contents).unwrap();
    }

    pub fn text(&self, name: &str) -> String {
        std::io::read_to_string(input::open(&self.path(name)).unwrap()).unwrap()
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.text(name)).unwrap()
    }

    pub fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap().flatten();
        let mut names: Vec<_> =
            entries.map(|entry| entry.file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// A shell command in which `pronomix` is the binary under test. It has caches of its own,
    /// and downloads nothing.
    pub fn shell(&self, script: &str) -> Command {
        let mut command = Command::new("sh");
        let path = format!(
            "{}:{}",
            Path::new(BINARY).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        command
            .args(["-c", script])
            .current_dir(&self.0)
            .env("PATH", path)
            .env("PRONOMIX_CACHE", self.path("cache"))
            .env("HF_HUB_CACHE", self.path("hub"))
            .env("HF_HUB_OFFLINE", "1")
            .stdin(Stdio::null());
        command
    }

    /// Starts `pronomix <arguments>`, and returns once an event has happened or it has ended.
    pub fn run_until(&self, arguments: &str, mut has_happened: impl FnMut() -> bool) -> Child {
        let mut command = self.shell(&format!("exec pronomix -q {arguments} > /dev/null 2>&1"));
        let mut child = command.spawn().unwrap();
        wait_until(|| has_happened() || child.try_wait().unwrap().is_some());
        child
    }

    /// Runs `pronomix <arguments>`, and kills it once it has been seen to make `most` new paths,
    /// temporary ones included. Returns `None` if it was killed, and else how many it made.
    pub fn kill_after_new_paths(&self, arguments: &str, most: usize) -> Option<usize> {
        let mut seen = HashSet::new();
        list(self.0.path(), &mut seen);
        let before = seen.len();
        let child = self.run_until(arguments, || {
            list(self.0.path(), &mut seen);
            seen.len() - before >= most
        });
        (!kill(child)).then_some(seen.len() - before)
    }

    /// Runs a script that must succeed, and returns its standard output and standard error.
    #[track_caller]
    pub fn sh(&self, script: &str) -> (String, String) {
        let Output { status, stdout, stderr } = self.shell(script).output().unwrap();
        let stderr = String::from_utf8(stderr).unwrap();
        assert!(status.success(), "{script}\n{stderr}");
        (String::from_utf8(stdout).unwrap(), stderr)
    }

    /// The standard output of `pronomix <arguments>`, which must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        self.sh(&format!("pronomix {arguments}")).0
    }

    /// A model's posterior table for the sample's dev file.
    #[cfg(feature = "networks")]
    pub fn dev_table(&self, model: &str) -> String {
        self.ok(&format!("predict --model {model} dev.en-fr.data --device cpu --posteriors -"))
    }

    /// The standard error of `pronomix <arguments>`, which must succeed.
    #[track_caller]
    pub fn notes(&self, arguments: &str) -> String {
        self.sh(&format!("pronomix {arguments}")).1
    }

    /// Asserts that a script ends with status 2 and says `expected`. Returns all that it said.
    #[track_caller]
    pub fn sh_refuses(&self, script: &str, expected: &str) -> String {
        let Output { status, stderr, .. } = self.shell(script).output().unwrap();
        let stderr = String::from_utf8(stderr).unwrap();
        assert!(
            status.code() == Some(2) && stderr.contains(expected),
            "{script}\n{status}\n{stderr}"
        );
        stderr
    }

    #[track_caller]
    pub fn refuses(&self, arguments: &str, expected: &str) -> String {
        self.sh_refuses(&format!("pronomix {arguments}"), expected)
    }
}

/// Asserts that two texts are the same but for numbers, which may differ by `tolerance`, or by
/// that share of their size if it is above 1.
#[track_caller]
pub fn assert_alike(found: &str, expected: &str, tolerance: f64) {
    assert_eq!(found.lines().count(), expected.lines().count());
    for (found, expected) in found.lines().zip(expected.lines()) {
        let is_alike = |(a, b): (&str, &str)| match (a.parse::<f64>(), b.parse::<f64>()) {
            (Ok(x), Ok(y)) if a != b => (x - y).abs() <= tolerance * y.abs().max(1.0),
            _ => a == b,
        };
        let [a, b] = [found, expected].map(|line| {
            line.split_inclusive([' ', '\t', ','])
                .flat_map(split_last_separator)
                .collect::<Vec<_>>()
        });
        assert!(
            a.len() == b.len() && a.into_iter().zip(b).all(is_alike),
            "found    {found}\nexpected {expected}"
        );
    }
}

fn split_last_separator(piece: &str) -> [&str; 2] {
    piece.split_at(piece.trim_end_matches([' ', '\t', ',']).len()).into()
}

/// The lines of an ARPA file, with each section sorted by its words.
pub fn sorted_arpa(text: &str) -> String {
    let sort = |section: &str| {
        let mut lines: Vec<_> = section.lines().collect();
        lines.sort_by_key(|line| line.split('\t').nth(1));
        lines.join("\n")
    };
    text.split("\n\n").map(sort).collect::<Vec<_>>().join("\n\n")
}
