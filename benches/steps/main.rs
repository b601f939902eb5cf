//! Our side of `networks.py` and `gpu.py`. Each job that measures prints JSON.
//!
//! - `corpus FILE SENTENCES` writes generated sentences of 30 tokens.
//! - `export KIND STEPS FOLDER DEV TRAIN...` writes an untrained network, its first batches and the
//!   dev examples, for PyTorch to run on.
//! - `time KIND STEPS TRAIN...` trains on those same batches on the CPU, and `time-wgpu` on wgpu.
//! - `counts KIND TRAIN...` counts a step's work on wgpu, and holds its loss against the CPU's.
//! - `generate FOLDER WIDTH LAYERS` writes an encoder. `encode FOLDER INPUTS f32|f16` runs it on wgpu,
//!   and `fine-tune FOLDER STEPS TRAIN` tunes it there as the recipe `best` does.

mod encoder;
mod generated;
mod workload;

use std::path::Path;

use anyhow::Result;
use generated::Sizes;
use pronomix::models::features::Example;
use pronomix::models::{Device, DeviceChoice, Precision};
use pronomix::task::{Editable, TaskFile};
use serde_json::{Value, json};
use workload::Workload;

/// The first tenth of the steps is not timed, on either side. A GPU is waited for after every
/// hundredth step, so it is timed rightly over a multiple of a thousand.
const WARM_UP: usize = 10;

fn open(kind: &str, files: &[&str]) -> Result<Workload> {
    Workload::new(kind, files.iter().map(TaskFile::open).collect::<Result<_, _>>()?)
}

fn export(workload: &Workload, steps: usize, folder: &Path, dev: &str) -> Result<()> {
    let describe = |example: Example| {
        let inputs: Vec<_> = (0..example.input_count()).map(|input| example.input(input)).collect();
        json!({ "inputs": inputs, "gold": example.class.map(|class| class.0), "length": example.length })
    };
    let (model, batches, class_weights) = workload.batches(steps)?;
    let batches: Vec<Value> =
        batches.into_iter().map(|batch| batch.into_iter().map(describe).collect()).collect();
    let training =
        json!({ "batches": batches, "class_weights": class_weights, "warm_up": steps / WARM_UP });
    std::fs::write(folder.join("training.json"), training.to_string())?;
    let dev = model.read(&[TaskFile::open(dev)?], false, &Device::cpu(), &mut |_| {})?;
    std::fs::write(
        folder.join("dev.json"),
        dev.iter().map(describe).collect::<Value>().to_string(),
    )?;
    Ok(pronomix::systems::save_network(&model, &folder.join("model"))?)
}

fn time(workload: &Workload, steps: usize, device: &Device) -> Result<Value> {
    let (samples, warm_up) = (workload.trace(device, steps)?, steps / WARM_UP);
    let (first, last, (model, batches, _)) =
        (&samples[warm_up - 1], &samples[steps - 1], workload.batches(steps)?);
    let examples: usize = batches[warm_up..].iter().map(Vec::len).sum();
    Ok(json!({
        "examples_per_second": examples as f64 / (last.time - first.time).as_secs_f64(),
        "loss": (last.loss * steps as f64 - first.loss * warm_up as f64) / (steps - warm_up) as f64,
        "vocabulary": model.lexicons().iter().map(|lexicon| lexicon.size() - 1).max(),
    }))
}

fn counts(mut workload: Workload, wgpu: &Device) -> Result<Value> {
    let [launches, reads, bytes, batch_bytes] = workload.counts(wgpu)?;
    let losses =
        [workload.loss_after_20_steps(wgpu)?, workload.loss_after_20_steps(&Device::cpu())?];
    Ok(
        json!({ "launches": launches, "reads": reads, "bytes": bytes, "batch_bytes": batch_bytes, "difference": (losses[0] - losses[1]).abs() }),
    )
}

/// The launches of the second step, and the pace after the first and up to the last, which is waited for.
fn fine_tune(encoder: &str, steps: usize, train: &str, wgpu: &Device) -> Result<Value> {
    let mut workload = open("encoder", &[train])?;
    let best: toml::Table = include_str!("../../recipes/best.toml").parse()?;
    for (name, value) in best["system"][0]["settings"].as_table().into_iter().flatten() {
        workload
            .config
            .set(name, &if name == "encoder" { encoder.into() } else { value.clone() })?;
    }
    workload.config.set("gaps", &256.into())?;
    workload.config.training.check_every = steps;
    let (samples, batch) = (workload.trace(wgpu, steps)?, workload.config.training.batch);
    let seconds = (samples[steps - 1].time - samples[0].time).as_secs_f64();
    let lengths: Vec<_> = workload.batches(1)?.1[0].iter().map(|example| example.length).collect();
    Ok(json!({
        "launches": samples[1].counts[0] - samples[0].counts[0], "tokens": lengths.iter().max(),
        "examples_per_second": ((steps - 1) * batch) as f64 / seconds,
    }))
}

fn main() -> Result<()> {
    let (arguments, wgpu) =
        (Vec::from_iter(std::env::args().skip(1)), || Device::new(DeviceChoice::Wgpu));
    let figures = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["corpus", file, sentences] => {
            return Ok(std::fs::write(file, workload::corpus(sentences.parse()?, 30))?);
        }
        ["export", kind, steps, folder, dev, ref train @ ..] => {
            return export(&open(kind, train)?, steps.parse()?, Path::new(folder), dev);
        }
        ["generate", folder, width, layers] => {
            let (width, layers) = (width.parse()?, layers.parse()?);
            return generated::generate(
                Path::new(folder),
                Sizes { words: encoder::WORDS, width, layers, heads: width / 64 },
            );
        }
        ["fine-tune", folder, steps, train] => fine_tune(folder, steps.parse()?, train, &wgpu()?)?,
        ["time", kind, steps, ref train @ ..] => {
            time(&open(kind, train)?, steps.parse()?, &Device::cpu())?
        }
        ["time-wgpu", kind, steps, ref train @ ..] => {
            time(&open(kind, train)?, steps.parse()?, &wgpu()?)?
        }
        ["counts", kind, ref train @ ..] => counts(open(kind, train)?, &wgpu()?)?,
        ["encode", folder, inputs, precision] => {
            let precision = if precision == "f16" { Precision::Int16 } else { Precision::F32 };
            encoder::measure(folder, inputs.parse()?, precision, &wgpu()?)?
        }
        ["adapter"] => {
            json!({ "name": wgpu()?.to_string(), "is_software": Device::new(DeviceChoice::Auto)?.is_cpu() })
        }
        _ => "This is a part of `benches/networks.py` and `benches/gpu.py`.".into(),
    };
    println!("{figures}");
    Ok(())
}
