//! Checking every line of a task file, and counting what it holds.

use std::collections::BTreeMap;

use crate::annotation::Annotation;
use crate::labelling::Labelling;
use crate::pair_check::PairCheck;
use crate::{Error, Pair, Result, TaskFile};

/// What a task file holds, and what is wrong with it.
#[derive(Debug, Default)]
pub struct FileReport {
    /// The good lines.
    pub sentences: usize,
    /// `None` without document ids.
    pub documents: Option<usize>,
    /// The gaps of the good lines.
    pub gaps: usize,
    /// How many gaps each class has: all of a pair's in order, or else the labels found.
    pub classes: Vec<(String, usize)>,
    /// The first problems.
    pub problems: Vec<Error>,
    /// How many problems there are in all.
    pub problem_count: usize,
    /// What is allowed, but may not be meant.
    pub warnings: Vec<String>,
}

impl FileReport {
    /// Reads a whole file, and keeps its first `most_problems` problems.
    pub fn new(file: &TaskFile, pair: Option<&Pair>, most_problems: usize) -> Result<Self> {
        let mut report = Self::default();
        let (mut documents, mut counts) = (0, BTreeMap::<String, usize>::new());
        let (mut labelling, mut pair_check) = (Labelling::default(), pair.map(PairCheck::new));
        let mut annotation = Annotation::default();
        let mut sentences = file.sentences(pair)?;
        for sentence in &mut sentences {
            match sentence
                .and_then(|sentence| labelling.check(&sentence, file.path()).map(|()| sentence))
            {
                Err(error) => report.add_problem(error, most_problems),
                Ok(sentence) => {
                    report.sentences += 1;
                    report.gaps += sentence.gaps().len();
                    documents += usize::from(sentence.starts_document);
                    pair_check.iter_mut().for_each(|pair_check| pair_check.add(&sentence));
                    annotation.add(&sentence, pair);
                    for name in
                        sentence.gaps().iter().filter_map(|gap| sentence.class_name(gap, pair))
                    {
                        *counts.entry(name.to_owned()).or_default() += 1;
                    }
                }
            }
        }
        report.documents = sentences.has_document_ids().then_some(documents);
        report.classes = match pair {
            Some(pair) if !counts.is_empty() => {
                let names = pair.classes().map(|class| pair.class_name(class));
                names.map(|name| (name.to_owned(), counts.remove(name).unwrap_or(0))).collect()
            }
            _ => counts.into_iter().collect(),
        };
        match pair_check.map_or(Ok(Vec::new()), |pair_check| pair_check.check(file.path())) {
            Ok(warnings) => report.warnings.extend(warnings),
            Err(error) => report.add_problem(error, most_problems),
        }
        if report.problem_count == 0
            && let Err(error) = file.check_parses(pair)
        {
            report.add_problem(error, most_problems);
        }
        report.warnings.extend(annotation.warnings(file.path().display(), pair));
        if report.gaps == 0 && report.problem_count == 0 {
            report.warnings.push(format!("{} has no gaps", file.path().display()));
        }
        Ok(report)
    }

    fn add_problem(&mut self, error: Error, most: usize) {
        self.problem_count += 1;
        if self.problems.len() < most {
            self.problems.push(error);
        }
    }
}
