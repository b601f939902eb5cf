//! Flags that several commands share.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use pronomix::models::DeviceChoice;
use pronomix::task::output::{self, folder_of};
use pronomix::task::{Error as FileError, Gaps, Pair, Posteriors, TaskFile, predictions};
use pronomix::{Context, Progress};

#[derive(Args)]
pub struct PairOption {
    /// en-fr, en-de, fr-en, de-en, es-en or a pair's TOML file [default: told by the file names]
    #[arg(long, value_name = "PAIR")]
    pair: Option<PathBuf>,
}

impl PairOption {
    /// The pair's file, if one was given.
    pub fn path(&self) -> Option<&PathBuf> {
        self.pair.as_ref().filter(|path| path.is_file())
    }

    /// The pair that was given, or else the one that the names of `files` agree on.
    pub fn find<'a>(&self, files: impl IntoIterator<Item = &'a PathBuf>) -> Result<Option<Pair>> {
        let given = self.pair.as_deref().map(Pair::load).transpose()?;
        let mut named =
            files.into_iter().filter_map(|path| Some((path, Pair::from_file_name(path)?)));
        let Some((first, pair)) = named.next().filter(|_| given.is_none()) else {
            return Ok(given);
        };
        if let Some((second, other)) = named.find(|(_, other)| *other != pair) {
            bail!(
                "{} is named for {}, but {} for {}; check the files, or give --pair",
                first.display(),
                pair.name(),
                second.display(),
                other.name()
            );
        }
        Ok(Some(pair))
    }

    pub fn require<'a>(&self, files: impl IntoIterator<Item = &'a PathBuf>) -> Result<Pair> {
        self.find(files)?.ok_or_else(|| {
            anyhow::anyhow!(
                "the file names do not tell the language pair; give --pair, such as --pair en-fr"
            )
        })
    }
}

#[derive(Args)]
pub struct DocumentOption {
    /// Document ids, one file for each task file in the order of the flags above [default: found
    /// beside each by name]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    doc_ids: Vec<PathBuf>,
}

impl DocumentOption {
    /// Opens groups of task files. A file named twice is opened once, and takes one id file.
    pub fn open<const N: usize>(&self, groups: [&[PathBuf]; N]) -> Result<[Vec<TaskFile>; N]> {
        let mut opened: Vec<TaskFile> = Vec::new();
        let mut files = [const { Vec::new() }; N];
        for (group, paths) in files.iter_mut().zip(groups) {
            for path in paths {
                if !opened.iter().any(|file| file.path() == path) {
                    opened.push(self.open_nth(opened.len(), path)?);
                }
                group.extend(opened.iter().find(|file| file.path() == path).cloned());
            }
        }
        self.check_count(opened.len()).map(|()| files)
    }

    /// Opens the task file that is so far into the list.
    pub fn open_nth(&self, index: usize, path: &Path) -> Result<TaskFile> {
        open_task_file(path, self.doc_ids.get(index))
    }

    pub fn check_count(&self, task_files: usize) -> Result<()> {
        let count = self.doc_ids.len();
        if count > task_files {
            bail!(
                "--doc-ids names {count} files for {task_files} task files; give at most one for each"
            );
        }
        Ok(())
    }
}

#[derive(Args)]
pub struct SkipOption {
    /// Pass over the bad lines of the files to learn from, and count them
    #[arg(long)]
    skip_bad_lines: bool,
}

impl SkipOption {
    pub fn apply(&self, files: Vec<TaskFile>) -> Vec<TaskFile> {
        let apply =
            |file: TaskFile| if self.skip_bad_lines { file.skipping_bad_lines() } else { file };
        files.into_iter().map(apply).collect()
    }
}

#[derive(Args)]
pub struct GoldOptions {
    /// The task file with the gold classes
    #[arg(long, value_name = "FILE")]
    gold: PathBuf,
    /// Its document ids [default: found beside it by name]
    #[arg(long, value_name = "FILE")]
    doc_ids: Option<PathBuf>,
}

impl GoldOptions {
    /// The task file, and then the id file if one was given.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.gold].into_iter().chain(&self.doc_ids)
    }

    pub fn read(&self, pair: &Pair) -> Result<(TaskFile, Gaps)> {
        let file = open_task_file(&self.gold, self.doc_ids.as_ref())?;
        let gaps = Gaps::read(&file, pair)?;
        gaps.gold()?;
        Ok((file, gaps))
    }
}

/// Opens a task file with the given ids, or else with those beside it.
pub fn open_task_file(path: &Path, ids: Option<&PathBuf>) -> Result<TaskFile> {
    Ok(ids.map_or_else(|| TaskFile::open(path), |ids| TaskFile::with_ids(path, Some(ids)))?)
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Device {
    /// A real GPU if there is one, otherwise the CPU
    #[default]
    Auto,
    Cpu,
    /// Any wgpu adapter, even one in software
    Wgpu,
}

#[derive(Args, Default)]
pub struct DeviceOption {
    /// Where networks run
    #[arg(long, value_enum, default_value_t)]
    device: Device,
}

impl DeviceOption {
    pub fn context(&self, progress: Progress) -> Context {
        let choice = match self.device {
            Device::Auto => DeviceChoice::Auto,
            Device::Cpu => DeviceChoice::Cpu,
            Device::Wgpu => DeviceChoice::Wgpu,
        };
        Context::new(choice, progress)
    }
}

#[derive(Args)]
pub struct NetworkMeans {
    #[command(flatten)]
    device: DeviceOption,
    /// The seconds of training between two checkpoints
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    checkpoint_every: u32,
}

impl NetworkMeans {
    pub fn context(&self, progress: Progress) -> Context {
        let mut context = self.device.context(progress);
        context.checkpoint_interval = Duration::from_secs(self.checkpoint_every.into());
        context
    }
}

#[derive(Args)]
pub struct MemoryOptions {
    /// The most memory for estimating an n-gram model, past which it spills to disk: such as 500M,
    /// 2G or 40%; a bare number is in K [default: 50%]
    #[arg(short = 'S', long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<usize>,
    /// The folder to spill to [default: the system's temporary folder]
    #[arg(short = 'T', long, alias = "temp_prefix", value_name = "DIR")]
    temp_dir: Option<PathBuf>,
}

impl MemoryOptions {
    /// The memory bound and the spill folder.
    pub fn resolve(&self) -> Result<(usize, PathBuf)> {
        let folder = match &self.temp_dir {
            None => std::env::temp_dir(),
            Some(folder) if folder.is_dir() => folder.clone(),
            // lmplz takes the start of a file name as well.
            Some(prefix)
                if !prefix.to_string_lossy().ends_with('/') && folder_of(prefix).is_dir() =>
            {
                folder_of(prefix).to_owned()
            }
            Some(other) => bail!("-T {}: no such folder", other.display()),
        };
        Ok((self.memory.or(physical_memory().map(|bytes| bytes / 2)).unwrap_or(usize::MAX), folder))
    }

    pub fn apply(&self, mut context: Context) -> Result<Context> {
        (context.memory, context.spill_folder) = self.resolve()?;
        Ok(context)
    }
}

/// Sizes as lmplz and `sort` write them.
fn parse_size(text: &str) -> std::result::Result<usize, String> {
    let (digits, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let unit = match unit.trim().to_ascii_uppercase().as_str() {
        "%" => physical_memory().map(|bytes| bytes as f64 / 100.0),
        "B" => Some(1.0),
        "" => Some(1024.0),
        other => {
            let prefix = other.trim_end_matches('B').trim_end_matches('I');
            ["K", "M", "G", "T"]
                .iter()
                .zip(1..)
                .find(|(name, _)| **name == prefix)
                .map(|(_, power)| 1024f64.powi(power))
        }
    };
    let bytes = digits.parse::<f64>().ok().zip(unit).map(|(number, unit)| (number * unit) as usize);
    bytes
        .filter(|&bytes| bytes > 0)
        .ok_or_else(|| "write a size such as 500M, 2G or 40%".to_owned())
}

#[allow(unsafe_code)]
fn physical_memory() -> Option<usize> {
    #[cfg(unix)]
    {
        // SAFETY: `sysconf` takes and returns plain integers.
        let [pages, size] =
            [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|name| unsafe { libc::sysconf(name) });
        usize::try_from(pages).ok()?.checked_mul(usize::try_from(size).ok()?)
    }
    #[cfg(not(unix))]
    None
}

#[derive(Args)]
pub struct PredictionOutputs {
    /// Where to write the predictions [default: standard output]
    #[arg(long, value_name = "PREDICTIONS")]
    out: Option<PathBuf>,
    /// Where to write the posterior table
    #[arg(long, value_name = "CSV")]
    posteriors: Option<PathBuf>,
}

impl PredictionOutputs {
    /// Predictions leave standard output to the table, if that is sent there.
    fn predictions(&self) -> Option<&Path> {
        let standard = Path::new("-");
        self.out.as_deref().or((self.posteriors.as_deref() != Some(standard)).then_some(standard))
    }

    pub fn check<'a>(&self, inputs: impl IntoIterator<Item = &'a PathBuf> + Clone) -> Result<()> {
        if self
            .out
            .as_ref()
            .zip(self.posteriors.as_ref())
            .is_some_and(|(a, b)| output::is_same(a, b))
        {
            bail!("--out and --posteriors are the same; give each its own file");
        }
        Ok(self
            .out
            .iter()
            .chain(&self.posteriors)
            .try_for_each(|path| output::check(path, inputs.clone()))?)
    }

    pub fn write(&self, pair: &Pair, gaps: &Gaps, table: &Posteriors) -> Result<()> {
        let csv = self.posteriors.as_deref().map(|path| (path, table.to_csv(pair)));
        let classes = self
            .predictions()
            .map(|path| (path, predictions::format(pair, gaps, &table.decide()).into_bytes()));
        let outputs: Vec<_> = csv.into_iter().chain(classes).collect();
        Ok(output::write_each(&outputs, |out, bytes| {
            out.write_all(bytes).map_err(FileError::writing(out.path()))
        })?)
    }
}

/// A value from the command line as TOML; what is not TOML is a string.
pub fn toml_value(text: &str) -> toml::Value {
    let number =
        || text.parse().ok().filter(|number: &f64| number.is_finite()).map(toml::Value::Float);
    text.parse().ok().or_else(number).unwrap_or_else(|| text.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_lmplz_reads_them() {
        for (text, bytes) in [
            ("100", 102_400),
            ("7b", 7),
            ("500M", 500 << 20),
            ("1.5g", 3 << 29),
            ("2GiB", 2 << 30),
            ("3 MB", 3 << 20),
        ] {
            assert_eq!(parse_size(text), Ok(bytes));
        }
        assert!(["", "0", "G", "-1G", "2X"].iter().all(|text| parse_size(text).is_err()));
    }
}
