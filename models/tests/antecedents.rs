//! The antecedent path, on a corpus where nothing else tells the class.

mod common;

use common::{Corpus, config, run};
use pronomix_models::Model;

fn train(corpus: &Corpus, settings: &str) -> Model {
    run(corpus.job(&config("anaphora", &format!("epochs=20 {settings}")))).model
}

#[test]
fn the_network_finds_the_antecedent_in_the_sentence_before() {
    let corpus = Corpus::new(1000, false);
    for settings in ["", "link_activation='softmax'", "hidden=20"] {
        let model = train(&corpus, settings);
        let accuracy = corpus.accuracy(&model);
        assert!(accuracy > 0.98, "{accuracy} with {settings}");

        let prediction = model.predict(&corpus.dev, &corpus.cpu, &mut |_| {}).unwrap();
        let sentences: Vec<_> = corpus.dev.sentences(None).unwrap().map(Result::unwrap).collect();
        for (id, focus) in prediction.posteriors.ids().iter().zip(prediction.focus) {
            assert!(
                focus.iter().all(|candidate| candidate.place.line == id.line - 1),
                "left the document"
            );
            let best = focus.iter().max_by(|a, b| a.weight.total_cmp(&b.weight)).unwrap().place;
            assert_eq!(sentences[best.line - 1].source_word(best.word - 1), Some("the"));
        }
    }
}

#[test]
fn without_antecedents_or_earlier_sentences_it_is_at_chance() {
    let corpus = Corpus::new(1000, false);
    for settings in ["antecedents=false", "window=0"] {
        let accuracy = corpus.accuracy(&train(&corpus, settings));
        assert!((0.42..0.58).contains(&accuracy), "{accuracy}");
    }
}
