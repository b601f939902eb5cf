//! Prediction files, posterior tables and labels.
#![no_main]

use std::sync::LazyLock;

use pronomix::task::{Gaps, Labels, Posteriors, TaskFile, predictions};
use pronomix_fuzz::{PAIR, file};

static GOLD: LazyLock<Gaps> = LazyLock::new(|| {
    let gold =
        file("gold", b"il\t\tit\tREPLACE_0\t\n\t\ta\tb\t\nce on\t\tit\tREPLACE_0 REPLACE_0\t\n");
    Gaps::read(&TaskFile::open(gold).unwrap(), &PAIR).unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = file("answers", bytes);
    if let Ok(classes) = predictions::read(&path, &PAIR, &GOLD) {
        assert_eq!(classes.len(), 3);
    }
    let _ = Labels::default().read(&path, &GOLD);
    if let Ok(table) = Posteriors::read(&path, &PAIR, &GOLD) {
        assert!(table.rows().all(|row| (row.iter().sum::<f64>() - 1.0).abs() < 1e-9));
    }
});
