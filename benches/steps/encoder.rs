//! An encoder's speed on random inputs.

use std::time::Instant;

use anyhow::Result;
use pronomix::models::pretrained::{EncodeOptions, Input, Pretrained};
use pronomix::models::{Device, Precision};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

pub const WORDS: usize = 250_002;
const TOKENS: usize = 74;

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
