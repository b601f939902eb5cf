//! An encoder with generated weights, and the tiny encoder's tokenizer.

use std::path::Path;

use anyhow::Result;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::json;

const POSITIONS: usize = 514;

pub struct Sizes {
    pub words: usize,
    pub width: usize,
    pub layers: usize,
    pub heads: usize,
}

pub fn generate(folder: &Path, Sizes { words, width, layers, heads }: Sizes) -> Result<()> {
    let mut shapes: Vec<_> = [("word", words), ("token_type", 1), ("position", POSITIONS)]
        .map(|(name, rows)| (format!("embeddings.{name}_embeddings.weight"), vec![rows, width]))
        .into();
    let mut add = |name: String, weight: &[usize]| {
        shapes.extend([
            (format!("{name}.bias"), vec![weight[0]]),
            (format!("{name}.weight"), weight.into()),
        ]);
    };
    add("embeddings.LayerNorm".into(), &[width]);
    for layer in (0..layers).map(|index| format!("encoder.layer.{index}")) {
        for part in ["self.query", "self.key", "self.value", "output.dense"] {
            add(format!("{layer}.attention.{part}"), &[width, width]);
        }
        add(format!("{layer}.attention.output.LayerNorm"), &[width]);
        add(format!("{layer}.intermediate.dense"), &[4 * width, width]);
        add(format!("{layer}.output.dense"), &[width, 4 * width]);
        add(format!("{layer}.output.LayerNorm"), &[width]);
    }
    add("lm_head.dense".into(), &[width, width]);
    add("lm_head.layer_norm".into(), &[width]);
    shapes.push(("lm_head.bias".into(), vec![words]));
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
        "model_type": "xlm-roberta", "vocab_size": words, "hidden_size": width, "intermediate_size": 4 * width,
        "num_hidden_layers": layers, "num_attention_heads": heads, "max_position_embeddings": POSITIONS,
        "type_vocab_size": 1, "layer_norm_eps": 1e-5, "hidden_act": "gelu", "pad_token_id": 1,
    });
    std::fs::write(folder.join("config.json"), config.to_string())?;
    let tokenizer = include_bytes!("../../models/tests/encoder/tiny/tokenizer.json");
    Ok(std::fs::write(folder.join("tokenizer.json"), tokenizer)?)
}
