//! Task files and posterior tables.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result};
use pronomix::compare::Entry;
use pronomix::task::input::Lines;
use pronomix::task::{self, Gaps, Pair, Token, output, predictions};
use pyo3::prelude::*;

use crate::error::{InputError, exception};
use crate::job::Resources;

/// The pair that is named, or else the one that a file's name tells.
pub fn find_pair(name: Option<&Path>, file: &Path) -> Result<Pair> {
    match name {
        Some(name) => Ok(Pair::load(name)?),
        None => Pair::from_file_name(file).with_context(|| {
            let file = file.display();
            format!(
                "the name {file} does not tell the language pair; give one, such as pair=\"en-fr\""
            )
        }),
    }
}

/// A task file that has been checked.
#[pyclass(frozen, from_py_object)]
#[derive(Clone)]
pub struct TaskFile {
    pub pair: Pair,
    pub file: task::TaskFile,
    pub gaps: Arc<Gaps>,
}

/// A gap's place in its line, and its gold class.
type GapFields = (usize, usize, Option<String>);
/// The line, whether a document starts, the source, the lemmas, the tags, the links and the gaps.
type SentenceFields =
    (usize, bool, Vec<String>, Vec<String>, Vec<String>, Vec<(usize, usize)>, Vec<GapFields>);

#[pymethods]
impl TaskFile {
    #[new]
    fn new(
        py: Python<'_>,
        path: PathBuf,
        pair: Option<PathBuf>,
        doc_ids: Option<PathBuf>,
    ) -> PyResult<Self> {
        Resources::default().run(py, move |context| {
            let pair = find_pair(pair.as_deref(), &path)?;
            // The file is read again later, perhaps from another working folder.
            let path = std::path::absolute(path)?;
            let file = match doc_ids {
                Some(ids) => task::TaskFile::with_ids(&path, Some(&std::path::absolute(ids)?))?,
                None => task::TaskFile::open(&path)?,
            };
            let gaps = Gaps::read(&file, &pair)?;
            gaps.warnings().iter().for_each(|warning| context.progress.warn(warning));
            Ok(Self { pair, file, gaps: gaps.into() })
        })
    }

    #[getter]
    fn path(&self) -> &Path {
        self.file.path()
    }

    #[getter]
    fn pair(&self) -> &str {
        self.pair.name()
    }

    #[getter]
    fn classes(&self) -> Vec<&str> {
        self.pair.classes().map(|class| self.pair.class_name(class)).collect()
    }

    #[getter]
    fn ids(&self) -> Vec<(usize, usize)> {
        self.gaps.ids().iter().map(|id| (id.line, id.gap)).collect()
    }

    #[getter]
    fn gold(&self) -> Option<Vec<&str>> {
        Some(self.gaps.gold().ok()?.iter().map(|&class| self.pair.class_name(class)).collect())
    }

    fn sentences(&self, py: Python<'_>) -> PyResult<Vec<SentenceFields>> {
        let Self { pair, file, .. } = self.clone();
        Resources::default().run(py, move |context| {
            let fields = |sentence: task::Result<task::Sentence>| {
                context.progress.stop_if_asked();
                let sentence = sentence?;
                let words = sentence.target().map(|token| match token {
                    Token::Word { lemma, tag } => (lemma.to_owned(), tag.to_owned()),
                    Token::Gap(gap) => (format!("REPLACE_{}", gap.source), String::new()),
                });
                let (lemmas, tags) = words.unzip();
                let gaps = sentence.gaps().iter().map(|gap| {
                    let gold = gap.class.map(|class| pair.class_name(class).to_owned());
                    (gap.source, gap.target, gold)
                });
                let source = sentence.source().map(str::to_owned).collect();
                let (line, links) = (sentence.line, sentence.links().to_vec());
                Ok((line, sentence.starts_document, source, lemmas, tags, links, gaps.collect()))
            };
            file.sentences(&pair)?.map(fields).collect()
        })
    }
}

/// A table, and the task file that it is for.
#[pyclass(frozen, from_py_object)]
#[derive(Clone)]
pub struct Posteriors {
    #[pyo3(get)]
    pub task: TaskFile,
    pub table: task::Posteriors,
}

#[pymethods]
impl Posteriors {
    /// From an array of `f64`, row by row.
    #[staticmethod]
    fn from_bytes(task: TaskFile, bytes: &[u8], shape: Vec<usize>) -> PyResult<Self> {
        let values: Vec<f64> = bytemuck::pod_collect_to_vec(bytes);
        let table = task::Posteriors::from_array(&values, &shape, &task.pair, &task.gaps);
        Ok(Self { table: table.map_err(exception)?, task })
    }

    /// From a data frame's CSV.
    #[staticmethod]
    fn from_csv(task: TaskFile, text: String) -> PyResult<Self> {
        let lines = Lines::new(Path::new("the data frame"), Box::new(Cursor::new(text)));
        let table = task::Posteriors::parse(lines, &task.pair, &task.gaps);
        Ok(Self { table: table.map_err(exception)?, task })
    }

    /// From one class for each gap.
    #[staticmethod]
    fn from_labels(task: TaskFile, labels: Vec<String>) -> PyResult<Self> {
        let mut values = Vec::new();
        for label in &labels {
            let chosen = task.pair.require_class(label).map_err(exception)?;
            values.extend(task.pair.classes().map(|class| f64::from(class == chosen)));
        }
        let gaps = task.gaps.ids().len();
        if labels.len() != gaps {
            let (count, file) = (labels.len(), task.file.path().display());
            let message =
                format!("{count} classes for the {gaps} gaps of {file}; give one for each");
            return Err(InputError::new_err(message));
        }
        let shape = vec![gaps, task.pair.class_count()];
        Self::from_bytes(task, bytemuck::cast_slice(&values), shape)
    }

    /// From a table, a prediction file or a trained system's folder.
    #[staticmethod]
    fn from_path(py: Python<'_>, task: TaskFile, path: PathBuf) -> PyResult<Self> {
        Resources::default().run(py, move |context| {
            let entry = Entry::load("", &path, &task.pair, &task.file, &task.gaps, context)?;
            Ok(Self { table: entry.table, task })
        })
    }

    /// The same table, if it is one for `task`.
    fn on(&self, task: TaskFile) -> PyResult<Self> {
        if self.task.classes() != task.classes() || self.table.ids() != task.gaps.ids() {
            let (own, other) = (self.task.path().display(), task.path().display());
            let message =
                format!("the table is for {own}; give the one that was made from {other}");
            return Err(InputError::new_err(message));
        }
        Ok(Self { task, table: self.table.clone() })
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.table.rows().flatten().flat_map(|value| value.to_ne_bytes()).collect()
    }

    fn decide(&self) -> Vec<&str> {
        self.table.decide().into_iter().map(|class| self.task.pair.class_name(class)).collect()
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.write(&path, self.table.to_csv(&self.task.pair))
    }

    fn save_predictions(&self, path: PathBuf) -> PyResult<()> {
        let TaskFile { pair, gaps, .. } = &self.task;
        self.write(&path, predictions::format(pair, gaps, &self.table.decide()).into())
    }
}

impl Posteriors {
    fn write(&self, path: &Path, bytes: Vec<u8>) -> PyResult<()> {
        let inputs = self.task.file.ids_path().into_iter().chain([self.task.path()]);
        output::check(path, inputs).and_then(|()| output::write(path, bytes)).map_err(exception)
    }
}
