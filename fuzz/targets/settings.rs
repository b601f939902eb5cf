//! The TOML files: pairs, recipes and weights.
#![no_main]

use pronomix::combine::Weights;
use pronomix::run::Recipe;
use pronomix::task::{GapId, Pair, Posteriors};
use pronomix_fuzz::file;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = file("settings", bytes);
    let _ = Pair::load(&path).map(|pair| pair.other());
    let _ = Recipe::load(&path)
        .map(|recipe| recipe.members.iter().all(|member| member.config.check().is_ok()));
    if let Ok(weights) = Weights::load(&path) {
        let mut table = Posteriors::new(weights.pair().class_count());
        let row: Vec<_> = weights.pair().classes().map(|class| class.0 as f64).collect();
        table.push(GapId { line: 1, gap: 1 }, &row);
        let mixed = weights.apply(&vec![table; weights.names().len()]).unwrap();
        assert!(mixed.rows().flatten().all(|value| value.is_finite()));
    }
});
