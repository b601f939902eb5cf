//! Our side of `encoder.py` and `fine_tuning.py`, on the CPU. Each job prints JSON.
//!
//! - `encode ENCODER PRECISION INPUTS` encodes a JSON list of inputs, without the cache.
//! - `tune ENCODER PRECISION LAYERS STEPS` fine-tunes on batches of 16 inputs of 74 tokens.

use std::time::Instant;

use anyhow::{Context, Result};
use pronomix::models::pretrained::{EncodeOptions, Input, Pretrained};
use pronomix::models::{Device, Event, NetworkConfig, TrainingJob, instruction_set};
use pronomix::task::{Editable, Pair, TaskFile};
use serde_json::{Value, json};

const BATCH: usize = 16;
const TOKENS: usize = 74;
/// The number of steps that are not timed, on either side.
const WARM_UP: usize = 2;

fn encode(name: &str, precision: &str, inputs: &str) -> Result<Value> {
    let (encoder, precision) =
        (Pretrained::load(name, &mut |_| {})?, serde_json::from_value(precision.into())?);
    let inputs: Vec<Input> = serde_json::from_slice(&std::fs::read(inputs)?)?;
    let inputs: Vec<_> = inputs.iter().collect();
    let encode = |inputs| {
        encoder.states(inputs, EncodeOptions { precision, whole_after: None }, &Device::cpu())
    };
    encode(&inputs[..inputs.len().min(BATCH)])?;
    let start = Instant::now();
    let states: Vec<_> = encode(&inputs)?.into_iter().map(|states| states.marked).collect();
    let tokens: usize = inputs.iter().map(|input| input.tokens.len()).sum();
    let rate = tokens as f64 / start.elapsed().as_secs_f64();
    Ok(json!({ "tokens_per_second": rate, "states": states, "kernels": instruction_set() }))
}

fn tune(name: &str, precision: &str, layers: i64, steps: usize) -> Result<Value> {
    // The sentences are long enough to fill every window.
    let (file, words) = (tempfile::NamedTempFile::new()?, "the boats sank . ".repeat(10));
    let line = |class| format!("{class}\t\t{words}it {words}\t{words}REPLACE_40 {words}\t\n");
    std::fs::write(&file, ["il", "elle"].map(line).concat().repeat((WARM_UP + steps) * BATCH / 2))?;
    let mut config = NetworkConfig::named("encoder").context("no encoder")?;
    config.set("encoder", &name.into())?;
    config.set("precision", &precision.into())?;
    config.set("tuned_layers", &layers.into())?;
    let (pair, files) = (Pair::builtin("en-fr").context("no pair")?, [TaskFile::open(&file)?]);
    let mut times = Vec::new();
    TrainingJob::new(&config, &pair, &files, &Device::cpu())
        .run(&mut |event| times.extend(matches!(event, Event::Step { .. }).then(Instant::now)))?;
    let seconds = (times[WARM_UP + steps - 1] - times[WARM_UP - 1]).as_secs_f64();
    Ok(json!({ "tokens_per_second": (steps * BATCH * TOKENS) as f64 / seconds }))
}

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let figures = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["encode", name, precision, inputs] => encode(name, precision, inputs)?,
        ["tune", name, precision, layers, steps] => {
            tune(name, precision, layers.parse()?, steps.parse()?)?
        }
        _ => "This is a part of `benches/encoder.py` and `benches/fine_tuning.py`.".into(),
    };
    println!("{figures}");
    Ok(())
}
