//! Writing one output, or several that appear together.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;

use super::atomic_file::{AtomicFile, commit_all};
use super::paths::{is_standard_output, is_stream};
use crate::{Error, Result};

type Buffered = BufWriter<Box<dyn Write + Send>>;

enum Sink {
    Plain(Buffered),
    Gzip(Box<GzEncoder<Buffered>>),
}

/// A buffered writer to an [`AtomicFile`], to `-` or to a pipe. A name that ends in `.gz` is gzipped.
pub struct Output {
    path: PathBuf,
    sink: Sink,
    temporary: Option<AtomicFile>,
}

impl Output {
    /// Opens the output.
    pub fn create(path: &Path) -> Result<Self> {
        let (stream, temporary) = Self::open(path).map_err(Error::writing(path))?;
        let stream = BufWriter::with_capacity(1 << 16, stream);
        let sink = if path.extension().is_some_and(|extension| extension == "gz") {
            Sink::Gzip(Box::new(GzEncoder::new(stream, Compression::new(3))))
        } else {
            Sink::Plain(stream)
        };
        Ok(Self { path: path.to_owned(), sink, temporary })
    }

    fn open(path: &Path) -> io::Result<(Box<dyn Write + Send>, Option<AtomicFile>)> {
        if is_standard_output(path) {
            Ok((Box::new(io::stdout()), None))
        } else if is_stream(path) {
            Ok((Box::new(File::options().write(true).open(path)?), None))
        } else {
            let (temporary, file) = AtomicFile::create(path)?;
            Ok((Box::new(file), Some(temporary)))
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
    fn close(self) -> Result<Option<(PathBuf, AtomicFile)>> {
        let stream = match self.sink {
            Sink::Plain(stream) => Ok(stream),
            Sink::Gzip(encoder) => encoder.finish(),
        };
        stream.and_then(|mut stream| stream.flush()).map_err(Error::writing(&self.path))?;
        Ok(self.temporary.map(|temporary| (self.path, temporary)))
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

/// Whether an error comes from a reader that has seen enough, as `head` has.
pub fn is_closed_pipe(error: &(dyn std::error::Error + 'static)) -> bool {
    let causes = std::iter::successors(Some(error), |error| error.source());
    causes
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// Commits all the files among some outputs, or none. A stream's reader that has left costs no
/// file, and is reported afterwards.
fn commit<E: From<Error> + std::error::Error + 'static>(
    closed: impl Iterator<Item = std::result::Result<Option<(PathBuf, AtomicFile)>, E>>,
) -> std::result::Result<(), E> {
    let (mut files, mut outcome) = (Vec::new(), Ok(()));
    for output in closed {
        match output {
            Err(error) if is_closed_pipe(&error) => outcome = Err(error),
            output => files.extend(output?),
        }
    }
    commit_all(files)?;
    outcome
}

/// Finishes some outputs. The files among them appear together, or not at all.
pub fn finish_all(outputs: Vec<Output>) -> Result<()> {
    commit(outputs.into_iter().map(Output::close))
}

/// Has `fill` write each of some outputs, and finishes them as [`finish_all`] does. Streams come
/// last, so that nothing is printed if a file fails.
pub fn write_each<T, E: From<Error> + std::error::Error + 'static>(
    outputs: &[(&Path, T)],
    fill: impl Fn(&mut Output, &T) -> std::result::Result<(), E>,
) -> std::result::Result<(), E> {
    let (streams, files): (Vec<_>, Vec<_>) = outputs.iter().partition(|(path, _)| is_stream(path));
    commit(files.into_iter().chain(streams).map(|(path, contents)| {
        let mut output = Output::create(path)?;
        fill(&mut output, contents)?;
        Ok(output.close()?)
    }))
}

/// Writes a whole file or `-` through an [`Output`].
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let mut output = Output::create(path)?;
    output.write_all(contents.as_ref()).map_err(Error::writing(path))?;
    output.finish()
}
