//! The encoder against `transformers`, whose answers `scripts/record_encoder.py` has recorded.

use pronomix_task::{Pair, TaskFile};
use serde::Deserialize;

use super::settings::FIXED_TOKENS;
use super::*;
use crate::features::for_each_gap;
use crate::layers::tests::wgpu;
use crate::pretrained::{EncodeOptions, Input, MaskedLm};
use crate::{Device, Precision};

const TINY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/encoder/tiny");

const DOCUMENT: &str = "\t\tthe boats sank .\tle|DET bateau|NOM couler|VER .|.\t0-0 1-1 2-2\n\
    il on\t\tIt 's old , they say\tREPLACE_0 être|VER vieux|ADJ ,|PUN REPLACE_4 dire|VER\t0-0\n";

#[derive(Deserialize)]
struct Case {
    input: Input,
    marked: Vec<f32>,
    attention: Vec<f32>,
}

fn recorded<T: serde::de::DeserializeOwned>(name: &str) -> T {
    serde_json::from_slice(&std::fs::read(format!("{TINY}/../{name}.json")).unwrap()).unwrap()
}

#[track_caller]
fn assert_ends_like(found: &[f32], expected: &[f32]) {
    let pairs = found[found.len() - expected.len()..].iter().zip(expected);
    assert!(pairs.clone().all(|(a, b)| (a - b).abs() < 1e-3), "{:?}", pairs.collect::<Vec<_>>());
}

fn windows(encoder: &Pretrained, settings: &Encoder, text: &str) -> Vec<window::Window> {
    let (file, mut windows) = (tempfile::NamedTempFile::new().unwrap(), Vec::new());
    std::fs::write(&file, text).unwrap();
    for_each_gap(
        &Pair::builtin("en-fr").unwrap(),
        &TaskFile::open(&file).unwrap(),
        settings.window,
        &Default::default(),
        |context| windows.push(encoder.tokeniser.window(settings, context)),
    )
    .unwrap();
    windows
}

fn assert_matches_transformers(encoder: &Pretrained, cases: &[Case]) {
    let settings = Encoder { after: 30, ..Encoder::default() };
    let own = windows(encoder, &settings, DOCUMENT).remove(0).input;
    let expected = &cases[0].input;
    assert_eq!(
        (&own.tokens, own.first_part, own.marks[0]),
        (&expected.tokens, expected.first_part, expected.marks[0])
    );
    assert_eq!([own.tokens[own.marks[1]]], encoder.tokenise(" It")[..]);

    let inputs: Vec<_> = cases.iter().map(|case| &case.input).collect();
    let on_cpu = [Precision::F32, Precision::Int16].map(|precision| (Device::cpu(), precision));
    for (device, precision) in on_cpu.into_iter().chain(wgpu().zip(Some(Precision::F32))) {
        let all = encoder
            .states(&inputs, EncodeOptions { whole_after: Some(1), precision }, &device)
            .unwrap();
        for (states, case) in all.iter().zip(cases) {
            assert_ends_like(&states.marked, &case.marked);
            assert_ends_like(&states.attention, &case.attention);
            let width = encoder.width();
            assert_eq!(
                states.whole[case.input.marks[0] * width..][..width],
                states.marked[..width]
            );
            assert_eq!(states.whole.len(), case.input.tokens.len() * width);
        }
    }
}

#[test]
fn a_tiny_xlm_r_has_the_tokens_states_and_word_scores_of_transformers() {
    let encoder = Pretrained::load(TINY, &mut |_| {}).unwrap();
    assert_matches_transformers(&encoder, &recorded::<Vec<_>>("tiny"));

    let input = encoder.tokeniser.framed("avec _ * qui", "bateau");
    let marked = encoder
        .states(&[&input], EncodeOptions::default(), &Device::cpu())
        .unwrap()
        .remove(0)
        .marked;
    let probabilities = MaskedLm::new(&encoder, &["un", "une"])
        .unwrap()
        .probabilities(&marked[2 * encoder.width()..]);
    assert_ends_like(&probabilities, &recorded::<Vec<_>>("tiny-gender"));
}

#[test]
#[cfg(feature = "download")]
fn a_small_bert_from_the_hub_has_the_tokens_and_states_of_transformers() {
    match Pretrained::load("sentence-transformers/all-MiniLM-L6-v2", &mut |_| {}) {
        Ok(encoder) => assert_matches_transformers(&encoder, &recorded::<Vec<_>>("public")),
        Err(error) => crate::layers::tests::skip(error),
    }
}

#[test]
fn a_window_is_bounded_hides_the_classes_and_knows_its_nouns() {
    let (encoder, settings) = (Pretrained::load(TINY, &mut |_| {}).unwrap(), Encoder::default());
    let first = |text: &str| windows(&encoder, &settings, text).remove(0);
    let window = first(DOCUMENT);
    let nouns: Vec<_> =
        window.nouns.iter().map(|(at, noun)| (vec![window.input.tokens[*at]], &**noun)).collect();
    assert_eq!(nouns, [" boats", " bateau"].map(|word| (encoder.tokenise(word), "bateau")));
    assert_eq!(first(&DOCUMENT.replace("il on", "elle ce")).input, window.input);

    let mask = window.input.tokens[window.input.marks[0]];
    let words = "<mask> ".repeat(400);
    let long = first(&format!("il\t\t{words}it {words}\t{words}REPLACE_400 {words}\t\n")).input;
    assert_eq!(long.tokens.len(), 34 + 16 + 2 * 9 + FIXED_TOKENS);
    let masks: Vec<_> = (0..long.tokens.len()).filter(|&at| long.tokens[at] == mask).collect();
    assert_eq!((masks, long.marks[1]), (vec![long.marks[0]], 35));
}

#[test]
fn a_config_with_defaults_left_out_and_the_tanh_gelu_gives_the_states_of_transformers() {
    let folder = tempfile::tempdir().unwrap();
    for file in ["tokenizer.json", "model.safetensors"] {
        std::fs::copy(format!("{TINY}/{file}"), folder.path().join(file)).unwrap();
    }
    let (config, case): (serde_json::Value, Case) = recorded("tiny-gelu-new");
    std::fs::write(folder.path().join("config.json"), config.to_string()).unwrap();
    let difference = |name: &str, device: &Device| {
        let encoder = Pretrained::load(name, &mut |_| {}).unwrap();
        let states = encoder.states(&[&case.input], EncodeOptions::default(), device).unwrap();
        states[0]
            .marked
            .iter()
            .rev()
            .zip(case.marked.iter().rev())
            .map(|(a, b)| (a - b).abs())
            .fold(0.0, f32::max)
    };
    assert!(difference(TINY, &Device::cpu()) > 1e-4);
    for device in [Device::cpu()].into_iter().chain(wgpu()) {
        assert!(difference(folder.path().to_str().unwrap(), &device) < 3e-5);
    }
}
