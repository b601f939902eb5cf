//! ARPA files. One that is read must be queried, completed, written and read again.
#![no_main]

use pronomix::lm::{MappedModel, arpa};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok((trie, _)) = arpa::read(bytes, "arpa", Default::default()) else { return };
    let model = MappedModel::from_trie(&trie).unwrap();
    pronomix_fuzz::query(&model);
    if let Some(completed) = trie.completed().unwrap() {
        assert!(completed.completed().unwrap().is_none());
        arpa::write(&completed, std::io::sink()).unwrap();
    }
    let mut written = Vec::new();
    arpa::write(&model.to_trie().unwrap(), &mut written).unwrap();
    assert_eq!(
        arpa::read(&written[..], "written", Default::default()).unwrap().0.counts(),
        trie.counts()
    );
});
