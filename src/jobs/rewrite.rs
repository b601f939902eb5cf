//! Writing the source-aware token stream of task files.

use std::io::Write;
use std::path::Path;

use pronomix_task::output::Output;
use pronomix_task::{Error as FileError, Problem, TaskFile, find_ids};

use super::{Input, find_pair};
use crate::Result;
use crate::store::Files;
use crate::systems::rewrite::{Form, line};

/// Rewrites the `inputs` into `out`, line for line.
pub fn rewrite(inputs: &[Input], pair: Option<&Path>, form: Form, out: &Path) -> Result<()> {
    let (paths, mut files) = (inputs.iter().map(Input::path), Files::default());
    files.read(paths.clone()).read(paths.clone().filter_map(find_ids)).read(pair);
    files.write("--out", [out]).check()?;
    let (pair, mut output) = (find_pair(pair, inputs)?, Output::create(out)?);
    for path in paths {
        for sentence in TaskFile::with_ids(path, None)?.sentences(pair.as_ref())? {
            let sentence = sentence?;
            if form == Form::Training && sentence.is_blind() {
                let cause = "gaps without gold classes, as in a blind test file";
                let problem = Problem::new(cause, "pass --test");
                return Err(problem.at_line(path, sentence.line_in_file).into());
            }
            writeln!(output, "{}", line(&sentence, pair.as_ref(), form))
                .map_err(FileError::writing(out))?;
        }
    }
    Ok(output.finish()?)
}
