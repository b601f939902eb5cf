//! Task files and posterior tables.

use std::io::{Cursor, Read};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use pronomix::Progress;
use pronomix::jobs::{Corpus, Input, Named, require_pair};
use pronomix::store::Files;
use pronomix::task::input::Lines;
use pronomix::task::{self, Pair, Rereadable, Sentence, Token, output, predictions};
use pyo3::prelude::*;
use pyo3::types::{PyTuple, PyType};

use crate::error::{InputError, exception};
use crate::job::Resources;
use crate::sentences::{GapRow, Objects, SentenceFields};

/// A task file that has been checked, and is kept in memory.
#[pyclass(frozen, from_py_object, module = "pronomix._native")]
#[derive(Clone)]
pub struct TaskFile {
    pub corpus: Corpus,
    /// The pair's name or TOML file, if one was given.
    pair_file: Option<PathBuf>,
}

impl From<Corpus> for TaskFile {
    fn from(corpus: Corpus) -> Self {
        Self { corpus, pair_file: None }
    }
}

impl Deref for TaskFile {
    type Target = Corpus;

    fn deref(&self) -> &Corpus {
        &self.corpus
    }
}

impl TaskFile {
    /// Reads a copy of the file into memory, so that later changes on the disk do not reach it.
    pub fn read(path: &Path, ids: Option<&Path>, pair: &Pair, progress: Progress) -> Result<Self> {
        // Saving compares its output with these names, perhaps from another working folder.
        let (path, ids) = (std::path::absolute(path)?, ids.map(std::path::absolute).transpose()?);
        let file = Input::Path(path).open(pair, ids.as_deref(), None)?.loaded()?;
        Ok(Corpus::new(file, pair, progress)?.into())
    }

    /// The sentences that are `wanted`, read without the GIL.
    fn parsed(&self, py: Python<'_>, wanted: fn(&Sentence) -> bool) -> PyResult<Vec<Sentence>> {
        let Corpus { pair, file, .. } = self.corpus.clone();
        Resources::default().run(py, move |context| {
            let all = file.sentences(&pair)?.inspect(|_| context.progress.stop_if_asked());
            Ok(all.filter(|one| one.as_ref().map_or(true, wanted)).collect::<task::Result<_>>()?)
        })
    }

    /// Whether both have the same words and gaps. One may be blind, or have other tags or links.
    fn has_text_of(&self, other: &Self) -> task::Result<bool> {
        fn words(sentence: &Sentence) -> impl Iterator<Item = Option<&str>> {
            sentence.source().map(Some).chain(sentence.target().map(|token| match token {
                Token::Word { lemma, .. } => Some(lemma),
                Token::Gap(_) => None,
            }))
        }
        if Arc::ptr_eq(&self.gaps, &other.gaps) {
            return Ok(true);
        }
        for (own, other) in self.file.sentences(&self.pair)?.zip(other.file.sentences(&other.pair)?)
        {
            if !words(&own?).eq(words(&other?)) {
                return Ok(false);
            }
        }
        Ok(self.gaps.ids() == other.gaps.ids())
    }
}

/// A file's name and its bytes.
type Part = (PathBuf, Vec<u8>);
/// The pair as JSON and its file, and the task file with its document ids and its parses.
type Pickled = (String, Option<PathBuf>, Part, Option<Part>, Option<Part>);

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
            let pair_file = pair.as_deref().map(std::path::absolute).transpose()?;
            let pair = require_pair(pair.as_deref(), [&Input::Path(path.clone())])?;
            Ok(Self {
                pair_file,
                ..Self::read(&path, doc_ids.as_deref(), &pair, context.progress)?
            })
        })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (Pickled,))> {
        let copy = |part: &Rereadable| -> PyResult<Part> {
            let mut bytes = Vec::new();
            part.raw().map_err(exception)?.read_to_end(&mut bytes)?;
            Ok((part.path.clone(), bytes))
        };
        let (data, ids, parses) = self.file.parts();
        let (ids, parses) = (ids.map(copy).transpose()?, parses.map(copy).transpose()?);
        let pair = serde_json::to_string(&self.pair).map_err(exception)?;
        let pickled = (pair, self.pair_file.clone(), copy(data)?, ids, parses);
        Ok((py.get_type::<Self>().getattr("_unpickle")?, (pickled,)))
    }

    #[classmethod]
    fn _unpickle(class: &Bound<'_, PyType>, pickled: Pickled) -> PyResult<Self> {
        let (pair, pair_file, data, ids, parses) = pickled;
        let part = |(path, bytes): Part| Rereadable::from_bytes(&path, bytes);
        let file = task::TaskFile::from_parts(part(data), ids.map(part), parses.map(part));
        let pair: Pair = serde_json::from_str(&pair).map_err(exception)?;
        let corpus = class.py().detach(|| Corpus::new(file, &pair, Progress::silent()));
        Ok(Self { corpus: corpus.map_err(exception)?, pair_file })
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

    /// Where each name, which may be any spelling of a class, stands among the classes.
    fn class_positions(&self, names: Vec<String>) -> PyResult<Vec<usize>> {
        names.iter().map(|name| Ok(self.pair.require_class(name).map_err(exception)?.0)).collect()
    }

    fn sentences<'py>(&self, py: Python<'py>) -> PyResult<Vec<SentenceFields<'py>>> {
        let mut objects = Objects::new(py);
        let fields =
            |sentence| py.check_signals().and_then(|()| objects.sentence(&sentence, &self.pair));
        self.parsed(py, |_| true)?.into_iter().map(fields).collect()
    }

    fn gap_rows<'py>(&self, py: Python<'py>) -> PyResult<Vec<GapRow<'py>>> {
        let (mut objects, sentences) =
            (Objects::new(py), self.parsed(py, |one| !one.gaps().is_empty())?);
        Ok(sentences.iter().flat_map(|sentence| objects.gap_rows(sentence, &self.pair)).collect())
    }
}

/// A table, and the task file that it is for.
#[pyclass(frozen, from_py_object, module = "pronomix._native")]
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

    /// From a table, a prediction file or a trained system's folder.
    #[staticmethod]
    fn from_path(py: Python<'_>, task: TaskFile, path: PathBuf) -> PyResult<Self> {
        Resources::default().run(py, move |context| {
            let entry = Named::at("", path).load(&task, &mut Files::default(), context)?;
            Ok(Self { table: entry.table, task })
        })
    }

    /// The same table, if it is one for `task`.
    fn on(&self, task: TaskFile) -> PyResult<Self> {
        let difference = if self.task.classes() != task.classes() {
            "classes"
        } else if !self.task.has_text_of(&task).map_err(exception)? {
            "sentences"
        } else {
            return Ok(Self { task, table: self.table.clone() });
        };
        let (own, other) = (self.task.path().display(), task.path().display());
        Err(InputError::new_err(format!(
            "the table is for {own}, which had other {difference} than {other} has; give the table \
             that was made from the latter"
        )))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let contents = (self.task.clone(), self.to_bytes());
        (py.get_type::<Self>().getattr("_unpickle")?, contents).into_pyobject(py)
    }

    #[classmethod]
    fn _unpickle(_class: &Bound<'_, PyType>, task: TaskFile, bytes: &[u8]) -> PyResult<Self> {
        let (ids, values) = (task.gaps.ids().to_vec(), bytemuck::pod_collect_to_vec(bytes));
        let table = task::Posteriors::from_normalised(task.pair.class_count(), ids, values);
        let table = table.ok_or_else(|| InputError::new_err("the pickled table is damaged"))?;
        Ok(Self { task, table })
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
        let Corpus { pair, gaps, .. } = &self.task.corpus;
        self.write(&path, predictions::format(pair, gaps, &self.table.decide()).into())
    }
}

impl Posteriors {
    fn write(&self, path: &Path, bytes: Vec<u8>) -> PyResult<()> {
        let mut files = Files::default();
        files.read_task_files("task", [&self.task.file]).read(&self.task.pair_file);
        files.write("path", [path]).check().map_err(exception)?;
        output::write(path, bytes).map_err(exception)
    }
}
