//! Running a user's shell command on some files.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use pronomix_task::output::UNFINISHED_PREFIX;
use pronomix_task::{Error as FileError, Pair, TaskFile};

use crate::error::ensure;
use crate::{Context, Result};

/// The files that a command line names outright, such as its script.
pub(super) fn named_files(line: &str) -> Vec<PathBuf> {
    let words = line.split(|c: char| c.is_whitespace() || "'\"=;<|&(),".contains(c));
    let quoted = line.split(['\'', '"']);
    let expand = |word: &str| match ["~/", "$HOME/"].iter().find_map(|home| word.strip_prefix(home))
    {
        Some(rest) => std::env::home_dir().unwrap_or_default().join(rest),
        None => word.into(),
    };
    words.chain(quoted).map(expand).filter(|path| path.is_file()).collect()
}

/// Puts `files` in the place of their placeholders. The command's own quotes stay, and a path is
/// escaped to suit those around it.
fn substitute(line: &str, files: &[(&str, String)]) -> String {
    // The quotes and the command substitutions that are open, the innermost last.
    let (mut open, mut script, mut rest) = (Vec::new(), String::new(), line);
    while let Some(next) = rest.chars().next() {
        let inner = open.last().copied();
        if let Some((placeholder, path)) = files.iter().find(|(name, _)| rest.starts_with(name)) {
            let is_plain = path.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
            let quoted = format!("'{}'", path.replace('\'', r"'\''"));
            script += &match inner {
                _ if is_plain => path.clone(),
                Some(quote @ ('\'' | '"')) => format!("{quote}{quoted}{quote}"),
                _ => quoted,
            };
            rest = &rest[placeholder.len()..];
            continue;
        }
        let mut length = next.len_utf8();
        match (inner, next) {
            (Some('\''), '\'') | (Some('"'), '"') | (Some('('), ')') => drop(open.pop()),
            (Some('\''), _) => {}
            (_, '\\') => length += rest[1..].chars().next().map_or(0, char::len_utf8),
            (Some('"'), '(') if script.ends_with('$') => open.push('('),
            (Some('"'), _) => {}
            (_, '\'' | '"' | '(') => open.push(next),
            _ => {}
        }
        script += &rest[..length];
        rest = &rest[length..];
    }
    script
}

/// Runs a command with `files` for its placeholders, and returns what it printed to a pipe.
pub(super) fn execute(
    line: &str,
    files: &[(&str, PathBuf)],
    stdout: Stdio,
    context: &Context,
) -> Result<Vec<u8>> {
    let mut paths = Vec::new();
    for (placeholder, path) in files {
        let whole = std::path::absolute(path).map_err(FileError::reading(path))?;
        ensure!(whole.to_str().is_some(), "{} is not UTF-8; use another folder", whole.display());
        paths.push((*placeholder, whole.display().to_string()));
    }
    let mut shell = Command::new("sh");
    shell.args(["-c", &substitute(line, &paths)]);
    shell.stdin(Stdio::null()).stdout(stdout).stderr(Stdio::inherit());
    let output = shell.output().map_err(FileError::reading(Path::new("sh")))?;
    context.progress.stop_if_asked();
    ensure!(output.status.success(), "`{line}` failed, with {}", output.status);
    Ok(output.stdout)
}

/// A temporary folder for the files that a command is given.
pub(super) struct Scratch {
    folder: tempfile::TempDir,
    /// Removes the folder once its input closes, which even Ctrl-C and a kill bring about.
    cleaner: Child,
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = self.cleaner.kill().and_then(|()| self.cleaner.wait());
    }
}

impl Scratch {
    pub fn new(context: &Context) -> Result<Self> {
        let create = || {
            let folder =
                tempfile::TempDir::with_prefix_in(UNFINISHED_PREFIX, &context.spill_folder)?;
            let mut cleaner = Command::new("sh");
            cleaner
                .args(["-c", "trap '' INT TERM HUP; read line; rm -rf -- \"$0\""])
                .arg(folder.path());
            cleaner.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
            Ok(Self { cleaner: cleaner.spawn()?, folder })
        };
        Ok(create().map_err(FileError::writing(&context.spill_folder))?)
    }

    /// Writes some task files as one plain one, with its document ids beside it.
    pub fn copy<'a>(
        &self,
        name: &str,
        files: impl IntoIterator<Item = &'a TaskFile>,
        pair: &Pair,
        is_blind: bool,
    ) -> Result<PathBuf> {
        let named =
            Pair::builtin(pair.name()).map_or(String::new(), |_| format!(".{}", pair.name()));
        let path = self.folder.path().join(format!("{name}{named}.data"));
        let create = |path: &Path| File::create(path).map(BufWriter::new);
        let mut data = create(&path).map_err(FileError::writing(&path))?;
        let mut ids = create(&path.with_extension("doc-ids")).map_err(FileError::writing(&path))?;
        let mut document = 0;
        for file in files {
            for sentence in file.sentences(pair)? {
                let sentence = sentence?;
                document += usize::from(sentence.starts_document);
                writeln!(data, "{}", sentence.to_line(is_blind))
                    .and_then(|()| writeln!(ids, "{document}"))
                    .map_err(FileError::writing(&path))?;
            }
        }
        data.flush().and_then(|()| ids.flush()).map_err(FileError::writing(&path))?;
        Ok(path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_arrives_whole_within_any_quotes_and_those_stay() {
        for path in ["/plain/path.data", "/it's a \"$path\" (`x`) \\"] {
            for (line, expected) in [
                ("printf %s {input}", "@"),
                ("printf %s '{input}'", "@"),
                (r#"printf %s "{input}.vocab""#, "@.vocab"),
                (r#"printf %s "open('{input}')""#, "open('@')"),
                (r#"printf %s 'open("{input}")'"#, "open(\"@\")"),
                (r#"printf %s "\"{input}\"""#, "\"@\""),
                (r#"printf %s "a $(printf %s {input}) {input}""#, "a @ @"),
            ] {
                let files = [("{input}", path.into())];
                let printed = execute(line, &files, Stdio::piped(), &Context::default()).unwrap();
                assert_eq!(String::from_utf8(printed).unwrap(), expected.replace('@', path));
            }
        }
    }
}
