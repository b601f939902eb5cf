//! An encoder of XLM-R base's sizes, with generated weights.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use pronomix::models::pretrained::{EncodeOptions, Input, Pretrained};
use pronomix::models::{Device, Precision};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::{Value, json};

const WORDS: usize = 250_002;
const WIDTH: usize = 768;
const INNER: usize = 3072;
const LAYERS: usize = 12;
const POSITIONS: usize = 514;
const TOKENS: usize = 74;

pub fn generate(folder: &Path) -> Result<()> {
    let mut shapes: Vec<_> = [("word", WORDS), ("token_type", 1), ("position", POSITIONS)]
        .map(|(name, rows)| (format!("embeddings.{name}_embeddings.weight"), vec![rows, WIDTH]))
        .into();
    let mut add = |name: String, weight: &[usize]| {
        shapes.extend([
            (format!("{name}.bias"), vec![weight[0]]),
            (format!("{name}.weight"), weight.into()),
        ]);
    };
    add("embeddings.LayerNorm".into(), &[WIDTH]);
    for layer in (0..LAYERS).map(|index| format!("encoder.layer.{index}")) {
        for part in ["self.query", "self.key", "self.value", "output.dense"] {
            add(format!("{layer}.attention.{part}"), &[WIDTH, WIDTH]);
        }
        add(format!("{layer}.attention.output.LayerNorm"), &[WIDTH]);
        add(format!("{layer}.intermediate.dense"), &[INNER, WIDTH]);
        add(format!("{layer}.output.dense"), &[WIDTH, INNER]);
        add(format!("{layer}.output.LayerNorm"), &[WIDTH]);
    }
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let bytes = |(name, shape): &(String, Vec<usize>)| -> Vec<u8> {
        let mean = f32::from(name.ends_with("Norm.weight"));
        (0..shape.iter().product())
            .flat_map(|_: usize| (mean + rng.random_range(-0.03..0.03f32)).to_le_bytes())
            .collect()
    };
    let values: Vec<_> = shapes.iter().map(bytes).collect();
    let views = shapes
        .into_iter()
        .zip(&values)
        .map(|((name, shape), bytes)| Ok((name, TensorView::new(Dtype::F32, shape, bytes)?)));
    safetensors::serialize_to_file(
        views.collect::<Result<Vec<_>>>()?,
        None,
        &folder.join("model.safetensors"),
    )?;
    let config = json!({
        "model_type": "xlm-roberta", "vocab_size": WORDS, "hidden_size": WIDTH, "intermediate_size": INNER,
        "num_hidden_layers": LAYERS, "num_attention_heads": 12, "max_position_embeddings": POSITIONS,
        "type_vocab_size": 1, "layer_norm_eps": 1e-5, "hidden_act": "gelu", "pad_token_id": 1,
    });
    std::fs::write(folder.join("config.json"), config.to_string())?;
    let tokenizer = include_bytes!("../../models/tests/encoder/tiny/tokenizer.json");
    Ok(std::fs::write(folder.join("tokenizer.json"), tokenizer)?)
}

/// The second of two passes over random inputs, and how far its first states are from the CPU's.
pub fn measure(
    folder: &str,
    inputs: usize,
    precision: Precision,
    device: &Device,
) -> Result<Value> {
    let (encoder, mut rng) = (Pretrained::load(folder, &mut |_| {})?, ChaCha8Rng::seed_from_u64(1));
    let input = |_| {
        let tokens = (0..TOKENS).map(|_| rng.random_range(5..WORDS as u32)).collect();
        Input { tokens, first_part: TOKENS / 2, marks: vec![60, 35] }
    };
    let inputs: Vec<_> = (0..inputs).map(input).collect();
    let (inputs, options) =
        (Vec::from_iter(&inputs), EncodeOptions { whole_after: None, precision });
    encoder.states(&inputs, options, device)?;
    let (start, [.., weights]) = (Instant::now(), device.counts());
    let states = encoder.states(&inputs, options, device)?;
    let rate = (inputs.len() * TOKENS) as f64 / start.elapsed().as_secs_f64();
    let exact = encoder.states(&inputs[..1], EncodeOptions::default(), &Device::cpu())?;
    let differences = states[0].marked.iter().zip(&exact[0].marked).map(|(a, b)| (a - b).abs());
    Ok(json!({
        "tokens_per_second": rate, "first_pass_bytes": weights, "bytes": device.counts()[2] - weights,
        "difference": differences.max_by(f32::total_cmp),
    }))
}
