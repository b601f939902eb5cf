//! Two CoNLL-U files and their alignment. What is extracted must be read back.
#![no_main]

use pronomix::task::extract::{Corpus, TargetWords};
use pronomix::task::input::Lines;
use pronomix::task::output::Output;
use pronomix::task::{FileReport, TaskFile};
use pronomix_fuzz::{PAIR, file, parts};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let lines =
        |part: &[u8]| Lines::new("part".as_ref(), Box::new(std::io::Cursor::new(part.to_vec())));
    let [source, target, alignment] = parts(bytes).map(lines);
    let paths = [file("out", b""), file("ids", b"")];
    let [mut task, mut ids] = paths.each_ref().map(|path| Output::create(path).unwrap());
    let Ok(extracted) = Corpus { source, target, alignment }.extract(
        &PAIR,
        TargetWords::ForSystems,
        (&paths[0], &mut task),
        Some((&paths[1], &mut ids)),
    ) else {
        return;
    };
    task.finish().and(ids.finish()).unwrap();
    let report =
        FileReport::new(&TaskFile::with_ids(&paths[0], Some(&paths[1])).unwrap(), Some(&PAIR), 3)
            .unwrap();
    assert!(report.problems.is_empty(), "{:?}", report.problems);
    assert_eq!((report.sentences, report.gaps), (extracted.sentences, extracted.gaps));
});
