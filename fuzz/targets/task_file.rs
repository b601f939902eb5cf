//! Task files and their ids, in any archive and encoding.
#![no_main]

use pronomix::systems::rewrite::{self, Form};
use pronomix::task::{FileReport, TaskFile};
use pronomix_fuzz::{PAIR, file, parts};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [data, ids] = parts(bytes);
    let ids = (!ids.is_empty()).then(|| file("ids", ids));
    let Ok(task) = TaskFile::with_ids(&file("data", data), ids.as_deref()) else { return };
    let _ = FileReport::new(&task, Some(&PAIR), 3);
    for sentence in task.skipping_bad_lines().sentences(&*PAIR).into_iter().flatten().flatten() {
        rewrite::line(&sentence, Some(&PAIR), Form::Training);
    }
});
