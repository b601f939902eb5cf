//! The antecedent path, on a corpus where nothing else tells the class.

mod common;

use common::{Corpus, run};
use pronomix_models::Model;
use pronomix_models::networks::{Anaphora, Architecture, LinkActivation};
use pronomix_models::train::Training;

fn train(corpus: &Corpus, settings: Anaphora) -> Model {
    let architecture = Architecture::Anaphora(settings);
    let training = Training { epochs: 20, ..architecture.default_training() };
    run(corpus.job(&architecture, &training)).model
}

#[test]
fn the_network_finds_the_antecedent_in_the_sentence_before() {
    let corpus = Corpus::new(1000, false);
    for (link_activation, hidden) in
        [(LinkActivation::Sigmoid, 0), (LinkActivation::Softmax, 0), (LinkActivation::Sigmoid, 20)]
    {
        let model = train(&corpus, Anaphora { link_activation, hidden, ..Anaphora::default() });
        let accuracy = corpus.accuracy(&model);
        assert!(accuracy > 0.98, "{accuracy} with {link_activation:?} and {hidden} hidden units");

        let prediction = model.predict(&corpus.dev, &corpus.cpu).unwrap();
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
    for settings in [
        Anaphora { antecedents: false, ..Anaphora::default() },
        Anaphora { window: 0, ..Anaphora::default() },
    ] {
        let accuracy = corpus.accuracy(&train(&corpus, settings));
        assert!((0.42..0.58).contains(&accuracy), "{accuracy}");
    }
}
