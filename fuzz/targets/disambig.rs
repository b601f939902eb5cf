//! Maps, texts and text maps, with each kind of output; and text to estimate from.
#![no_main]

use std::io::sink;
use std::sync::LazyLock;

use pronomix::lm::disambig::{Decoder, Map, Options, Report};
use pronomix::lm::estimate::{Corpus, Settings};
use pronomix::lm::{MappedModel, arpa};
use pronomix_fuzz::{ARPA, parts};

static MODEL: LazyLock<MappedModel> = LazyLock::new(|| {
    MappedModel::from_trie(&arpa::read(ARPA, "arpa", Default::default()).unwrap().0).unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&flags, bytes)) = bytes.split_first() else { return };
    let ([map, text], is_set) = (parts(bytes), |bit: u8| flags >> bit & 1 == 1);
    let options = Options {
        report: [Report::Best, Report::NBest(3), Report::Posteriors, Report::Totals]
            [usize::from(flags % 4)],
        log_map: is_set(2),
        scale: is_set(3),
        forward_backward: is_set(4),
        add_end: is_set(5),
        ..Options::default()
    };
    let decoder = Decoder { model: &*MODEL, options };
    let _ = decoder.text_map(map, "map", sink());
    let _ = Map::read(map, "map", options.log_map)
        .and_then(|map| decoder.text(&map, text, "text", sink()));
    if is_set(6) && is_set(7) {
        let mut corpus = Corpus::new(Settings { order: 3, ..Settings::default() }).unwrap();
        if is_set(5) {
            let _ = corpus.limit_vocabulary(map, "words");
        }
        let _ = corpus
            .read(text, "text")
            .and_then(|()| corpus.estimate())
            .map(|estimate| pronomix_fuzz::query(&MappedModel::from_trie(&estimate.trie).unwrap()));
    }
});
