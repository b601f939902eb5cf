//! A system's `model.toml` beside a whole n-gram model, and its learning curve.
#![no_main]

use pronomix::{Context, systems};
use pronomix_fuzz::{ARPA, GAPS, file, parts};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [card, curve] = parts(bytes);
    let files = [("model.toml", card), ("ngrams.bin", ARPA)];
    let [card, ..] = files.map(|(name, bytes)| file(name, bytes));
    let (folder, context) = (card.parent().unwrap(), Context::default());
    pronomix::models::curve::from_csv(&String::from_utf8_lossy(curve));
    if let Ok(prediction) =
        systems::load(folder, &context).and_then(|system| system.predict(&GAPS, &context))
    {
        assert_eq!(prediction.posteriors.ids().len(), 2);
        assert!(prediction.posteriors.rows().flatten().all(|value| value.is_finite()));
    }
});
