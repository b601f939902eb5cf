//! A pretrained encoder's `config.json`, beside the tokenizer and the weights of the tiny one.
#![no_main]

use pronomix::models::Device;
use pronomix::models::pretrained::{EncodeOptions, Input, Pretrained};
use pronomix_fuzz::file;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    file("tokenizer.json", include_bytes!("../../models/tests/encoder/tiny/tokenizer.json"));
    file("model.safetensors", include_bytes!("../../models/tests/encoder/tiny/model.safetensors"));
    let config = file("config.json", bytes);
    let folder = config.parent().unwrap().to_str().unwrap();
    let Ok(encoder) = Pretrained::load(folder, &mut |_| {}) else { return };
    let input = Input { tokens: encoder.tokenise(" It is"), first_part: 1, marks: vec![0] };
    let _ = encoder.states(&[&input], EncodeOptions::default(), &Device::cpu());
});
