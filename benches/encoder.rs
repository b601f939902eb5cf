//! Our side of `encoder.py`.
//!
//! `encoder ENCODER INPUTS exact|rounded` encodes a JSON list of inputs on the CPU, without the cache. It prints
//! the tokens a second, and the states of each input's marks.

use std::time::Instant;

use anyhow::Result;
use pronomix::models::Device;
use pronomix::models::pretrained::{EncodeOptions, Input, Pretrained};
use serde_json::json;

fn main() -> Result<()> {
    let [name, inputs, precision] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        println!("This is a part of `python3 benches/encoder.py`.");
        return Ok(());
    };
    let encoder = Pretrained::load(name, &mut |_| {})?;
    let inputs: Vec<Input> = serde_json::from_slice(&std::fs::read(inputs)?)?;
    let inputs: Vec<_> = inputs.iter().collect();
    let wanted = EncodeOptions { whole_after: None, rounded: precision == "rounded" };
    let encode = |inputs| encoder.states(inputs, wanted, &Device::cpu());
    encode(&inputs[..1])?;
    let start = Instant::now();
    let states: Vec<_> = encode(&inputs)?.into_iter().map(|states| states.marked).collect();
    let tokens: usize = inputs.iter().map(|input| input.tokens.len()).sum();
    let rate = tokens as f64 / start.elapsed().as_secs_f64();
    println!("{}", json!({ "tokens_per_second": rate, "states": states }));
    Ok(())
}
