//! The mapped model: a whole one with some bytes changed, and its checksum made to fit.
#![no_main]

use std::sync::LazyLock;

use pronomix::lm::{MappedModel, arpa};
use pronomix_fuzz::ARPA;

static WHOLE: LazyLock<MappedModel> = LazyLock::new(|| {
    MappedModel::from_trie(&arpa::read(ARPA, "arpa", Default::default()).unwrap().0).unwrap()
});

libfuzzer_sys::fuzz_target!(|changes: &[u8]| {
    let _ = MappedModel::from_bytes(changes, "raw");
    let mut bytes = WHOLE.as_bytes().split_last_chunk::<8>().unwrap().0.to_vec();
    for &[low, high, value] in changes.as_chunks().0 {
        let at = usize::from(u16::from_le_bytes([low, high])) % bytes.len();
        bytes[at] = value;
    }
    bytes.extend(xxhash_rust::xxh3::xxh3_64(&bytes).to_le_bytes());
    let Ok(model) = MappedModel::from_bytes(&bytes, "changed") else { return };
    pronomix_fuzz::query(&model);
    if let Ok(trie) = model.to_trie() {
        let _ = arpa::write(&trie, std::io::sink());
        let _ = MappedModel::from_trie(&trie);
    }
});
