//! Output that appears whole or not at all.

mod guard;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::TempPath;

use crate::input::is_standard_stream;
use crate::{Error, Result};
pub use guard::{check, check_distinct, check_exactly, is_same};

/// What the names of unfinished files and folders start with.
pub const UNFINISHED_PREFIX: &str = ".pronomix-";

/// The folder that holds `path`.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A temporary file beside its destination. Dropped before [`Draft::commit`], it is removed.
pub struct Draft {
    temporary: TempPath,
    destination: PathBuf,
}

impl Draft {
    /// Creates the temporary file. A symbolic link at `destination` is followed, not replaced.
    pub fn create(destination: &Path) -> io::Result<(Self, File)> {
        let destination = fs::canonicalize(destination).unwrap_or_else(|_| destination.to_owned());
        // `File::create_new` honours the umask, where a plain temporary file is private.
        let (file, temporary) = tempfile::Builder::new()
            .prefix(UNFINISHED_PREFIX)
            .make_in(folder_of(&destination), |path| File::create_new(path))?
            .into_parts();
        Ok((Self { temporary, destination }, file))
    }

    /// Where the file is until it is committed.
    pub fn path(&self) -> &Path {
        &self.temporary
    }

    /// Gives the file its real name.
    pub fn commit(self) -> io::Result<()> {
        self.temporary.persist(&self.destination).map_err(|error| error.error)
    }
}

type Stream = BufWriter<Box<dyn Write + Send>>;

enum Sink {
    Plain(Stream),
    Gzip(Box<GzEncoder<Stream>>),
}

/// A buffered writer to a [`Draft`], to `-` or to a pipe. A name that ends in `.gz` is gzipped.
pub struct Output {
    path: PathBuf,
    sink: Sink,
    draft: Option<Draft>,
}

impl Output {
    /// Opens the output.
    pub fn create(path: &Path) -> Result<Self> {
        let (stream, draft) = Self::open(path).map_err(Error::writing(path))?;
        let stream = BufWriter::with_capacity(1 << 16, stream);
        let sink = if path.extension().is_some_and(|extension| extension == "gz") {
            Sink::Gzip(Box::new(GzEncoder::new(stream, Compression::new(3))))
        } else {
            Sink::Plain(stream)
        };
        Ok(Self { path: path.to_owned(), sink, draft })
    }

    fn open(path: &Path) -> io::Result<(Box<dyn Write + Send>, Option<Draft>)> {
        if is_standard_output(path) {
            Ok((Box::new(io::stdout()), None))
        } else if is_special(path) {
            Ok((Box::new(File::options().write(true).open(path)?), None))
        } else {
            let (draft, file) = Draft::create(path)?;
            Ok((Box::new(file), Some(draft)))
        }
    }

    /// The name given to [`Output::create`].
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Flushes everything and gives the file its real name.
    pub fn finish(self) -> Result<()> {
        finish_all(vec![self])
    }

    /// Flushes everything, and returns what is still to be renamed.
    fn close(self) -> Result<(PathBuf, Option<Draft>)> {
        let stream = match self.sink {
            Sink::Plain(stream) => Ok(stream),
            Sink::Gzip(encoder) => encoder.finish(),
        };
        stream.and_then(|mut stream| stream.flush()).map_err(Error::writing(&self.path))?;
        Ok((self.path, self.draft))
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.sink {
            Sink::Plain(stream) => stream,
            Sink::Gzip(encoder) => encoder,
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

/// Finishes some outputs, of which none gets its name before all are whole.
pub fn finish_all(outputs: Vec<Output>) -> Result<()> {
    commit(outputs.into_iter().map(Output::close).collect::<Result<_>>()?)
}

fn commit(closed: Vec<(PathBuf, Option<Draft>)>) -> Result<()> {
    let commit = |(path, draft): (PathBuf, Option<Draft>)| {
        draft.map_or(Ok(()), Draft::commit).map_err(Error::writing(&path))
    };
    closed.into_iter().try_for_each(commit)
}

/// Whether an error comes from a reader that has seen enough, as `head` has.
pub fn is_closed_pipe(error: &(dyn std::error::Error + 'static)) -> bool {
    let causes = std::iter::successors(Some(error), |error| error.source());
    causes
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// Has `fill` write each of some outputs. The files appear together, once all is written or a
/// stream's reader has left, which is still reported.
pub fn write_each<T, E: From<Error> + std::error::Error + 'static>(
    outputs: &[(&Path, T)],
    fill: impl Fn(&mut Output, &T) -> std::result::Result<(), E>,
) -> std::result::Result<(), E> {
    let (mut closed, mut outcome) = (Vec::new(), Ok(()));
    for (path, contents) in outputs {
        let mut output = Output::create(path)?;
        match fill(&mut output, contents).and_then(|()| Ok(output.close()?)) {
            Err(error) if is_closed_pipe(&error) => outcome = Err(error),
            written => closed.push(written?),
        }
    }
    commit(closed)?;
    outcome
}

/// Writes a whole file or `-` through an [`Output`].
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let mut output = Output::create(path)?;
    output.write_all(contents.as_ref()).map_err(Error::writing(path))?;
    output.finish()
}

/// Whether `path` is written to as it is, so that its reader may leave before the end.
pub fn is_stream(path: &Path) -> bool {
    is_standard_output(path) || is_special(path)
}

fn is_standard_output(path: &Path) -> bool {
    is_standard_stream(path) || path == Path::new("/dev/stdout")
}

/// A device or a pipe must be written to, not renamed over.
fn is_special(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}
