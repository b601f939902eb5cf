//! One suite over every `LanguageModel`: ours, and KenLM's probing and trie structures.

use pronomix::lm::estimate::{Corpus, Settings};
use pronomix::lm::lattice::{Lattice, Posterior, Scoring, Token};
use pronomix::lm::{Batch, LanguageModel, MappedModel, State, Trie, WordId, arpa};
use pronomix::ngram::{self, Format};
use rand::{RngExt, SeedableRng};

const TINY: &str = "\\data\\\nngram 1=6\nngram 2=4\nngram 3=2\n\n\\1-grams:\n\
    -2 <unk> -0.0625\n-99 <s> -0.5\n-1 </s>\n-0.75 a -0.25\n-1.25 b -0.125\n-1.5 c\n\n\\2-grams:\n\
    -0.25 <s> a -1.5\n-0.375 a b -2\n-0.625 b </s>\n-0.875 b c\n\n\\3-grams:\n-0.0625 <s> a b\n-0.1875 a b c\n\n\\end\\\n";

fn for_each_backend(trie: &Trie, test: impl Fn(&dyn LanguageModel)) {
    let formats = [Format::Pronomix, Format::Arpa, Format::KenlmProbing, Format::KenlmTrie];
    for &format in &formats[..if cfg!(feature = "kenlm") { 4 } else { 2 }] {
        println!("{format:?}");
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("model");
        ngram::save(trie, &path, format).unwrap();
        test(&*ngram::load(&path, &pronomix::Progress::silent()).unwrap());
    }
}

fn tiny() -> Trie {
    arpa::read(TINY.as_bytes(), "tiny", Default::default()).unwrap().0
}

fn ids(model: &dyn LanguageModel, text: &str) -> Vec<WordId> {
    text.split(' ').map(|word| model.word(word.as_bytes())).collect()
}

/// Each word's log probability, matched order and length of the next state.
fn walk(model: &dyn LanguageModel, text: &str) -> Vec<(f32, u32, usize)> {
    let mut state = State::default();
    let step = |word| {
        let (score, next) = model.score(&state, word);
        state = next;
        (score.log10, score.order, next.length)
    };
    ids(model, text).into_iter().map(step).collect()
}

#[test]
fn scores_are_sums_of_the_models_entries() {
    for_each_backend(&tiny(), |model| {
        assert_eq!(model.order(), 3);
        assert_eq!(
            walk(model, "<s> a b c")[1..],
            [(-0.25, 2, 2), (-0.0625, 3, 2), (-0.1875, 3, 2)]
        );
        assert_eq!(walk(model, "a b </s>"), [(-0.75, 1, 1), (-0.375, 2, 2), (-0.625 - 2.0, 2, 2)]);
        assert_eq!(walk(model, "<s> a a")[2], (-0.75 - 0.25 - 1.5, 1, 1));
        assert_eq!(walk(model, "b new c")[1..], [(-2.0 - 0.125, 1, 1), (-1.5 - 0.0625, 1, 1)]);
    });
}

#[test]
fn unknown_words_and_foreign_ids_are_unk() {
    for_each_backend(&tiny(), |model| {
        assert_eq!(ids(model, "new <unk> "), [WordId::UNKNOWN; 3]);
        assert!(![model.begin(), model.end()].contains(&WordId::UNKNOWN));
        let (score, state) = model.score(&State::default(), WordId(u32::MAX));
        assert_eq!((score.log10, model.score(&state, model.word(b"c")).0.log10), (-2.0, -1.5625));
    });
}

#[test]
fn all_agree_on_an_estimated_model_singly_in_batches_and_in_lattices() {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(11);
    let mut sentence = |_| {
        (0..9)
            .map(|_| format!("w{}", 12f64.powf(rng.random()) as usize))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let lines: Vec<_> = (0..600).map(&mut sentence).collect();
    let mut corpus = Corpus::new(Settings::default()).unwrap();
    corpus.read(lines[..500].join("\n").as_bytes(), "random").unwrap();
    let trie = corpus.estimate().unwrap().trie;
    let ours = MappedModel::from_trie(&trie).unwrap();

    let decode = |model: &dyn LanguageModel, line: &str| {
        let mut lattice = Lattice::sentence(model);
        for (at, word) in ids(model, line).into_iter().enumerate() {
            let words = if at % 3 == 0 { vec![word] } else { ids(model, "w1 w2 w7 new") };
            lattice.push(words.into_iter().map(|word| Token::Word(word).into()));
        }
        lattice.expand(model, Scoring::default()).unwrap().posteriors(Posterior::Approximate)
    };
    for_each_backend(&trie, |model| {
        let (mut batch, mut singly) = (Batch::default(), Vec::new());
        for line in &lines[400..] {
            let marked = format!("<s> {line} </s>");
            assert_eq!(walk(model, &marked), walk(&ours, &marked));
            assert_eq!(decode(model, line), decode(&ours, line));
            batch.push(ids(model, &marked));
            singly.extend(walk(model, &marked).into_iter().map(|(log10, order, _)| (log10, order)));
        }
        assert!(
            model.score_batch(&batch).iter().map(|score| (score.log10, score.order)).eq(singly)
        );
    });
}
