//! A generated corpus in which only the antecedent's gender tells the class.
#![allow(dead_code, reason = "each test crate uses a part")]

use pronomix_models::train::Training;
use pronomix_models::{Device, Model, NetworkConfig, Trained, TrainingJob};
use pronomix_task::{Editable, Gaps, Pair, Posteriors, Scores, TaskFile};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tempfile::TempDir;

pub struct Corpus {
    pub folder: TempDir,
    pub pair: Pair,
    pub train: [TaskFile; 1],
    pub dev: TaskFile,
    pub cpu: Device,
}

/// Documents of two sentences. The first names two nouns in either order, and `it` in the second
/// means the one with `the`. Even nouns are masculine. With `hint`, the verb tells the class too.
fn documents(count: usize, seed: u64, hint: bool) -> String {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut text = String::new();
    for id in 0..count {
        let (meant, other) = (rng.random_range(0..20), rng.random_range(0..20));
        let mut phrases = [("the", meant), ("a", other)];
        phrases.rotate_left(rng.random_range(0..2));
        let [(first, a), (second, b)] = phrases;
        text += &format!(
            "\t\t{first} thing hit {second} thing\tn{a}|NOM frapper|VER n{b}|NOM\t1-0 2-1 4-2\t{id}\n"
        );
        let class = ["il", "elle"][meant % 2];
        let verb = if hint { meant } else { rng.random_range(0..20) };
        let tail = " fort|ADV".repeat(rng.random_range(0..4));
        text += &format!("{class}\t\tIt fell\tREPLACE_0 v{verb}|VER{tail}\t0-0 1-1\t{id}\n");
    }
    text
}

impl Corpus {
    pub fn new(documents_in_train: usize, hint: bool) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let file = |name: &str, count, seed| {
            let path = folder.path().join(name);
            std::fs::write(&path, documents(count, seed, hint)).unwrap();
            TaskFile::open(path).unwrap()
        };
        let (train, dev) = ([file("train", documents_in_train, 1)], file("dev", 400, 2));
        Self { folder, pair: Pair::builtin("en-fr").unwrap(), train, dev, cpu: Device::cpu() }
    }

    pub fn job<'a>(&'a self, config: &'a NetworkConfig) -> TrainingJob<'a> {
        let job = TrainingJob::new(config, &self.pair, &self.train, &self.cpu);
        TrainingJob { dev: Some(&self.dev), ..job }
    }

    pub fn posteriors(&self, model: &Model, device: &Device) -> Posteriors {
        model.predict(&self.dev, device, &mut |_| {}).unwrap().posteriors
    }

    pub fn accuracy(&self, model: &Model) -> f64 {
        let gaps = Gaps::read(&self.dev, &self.pair).unwrap();
        Scores::new(&self.pair, gaps.gold().unwrap(), &self.posteriors(model, &self.cpu).decide())
            .accuracy
    }

    pub fn saved(&self, model: &Model) -> Vec<u8> {
        let path = self.folder.path().join("model");
        model.save(&path).unwrap();
        std::fs::read(path).unwrap()
    }

    pub fn loaded(&self, bytes: &[u8]) -> pronomix_models::Result<Model> {
        let path = self.folder.path().join("copy");
        std::fs::write(&path, bytes).unwrap();
        Model::load(&path)
    }
}

pub fn run(job: TrainingJob<'_>) -> Trained {
    job.run(&mut |_| {}).unwrap()
}

/// A network with some settings, which are TOML with spaces between them.
pub fn config(kind: &str, settings: &str) -> NetworkConfig {
    let mut config = NetworkConfig::named(kind).unwrap();
    for (name, value) in settings.replace(' ', "\n").parse::<toml::Table>().unwrap() {
        config.set(&name, &value).unwrap();
    }
    config
}

pub fn with(network: &NetworkConfig, training: Training) -> NetworkConfig {
    let mut config = network.clone();
    config.training = training;
    config
}

pub fn small_networks() -> [NetworkConfig; 3] {
    [
        config("anaphora", ""),
        config("attention", "embedding=8 gru=8 attention=8 maxout=8"),
        config("recurrent", "embedding=8 gru=8 hidden=16"),
    ]
}

pub fn largest_difference(a: &Posteriors, b: &Posteriors) -> f64 {
    assert_eq!(a.ids(), b.ids());
    a.rows().flatten().zip(b.rows().flatten()).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

/// A copy of the tiny encoder.
pub fn tiny_encoder() -> TempDir {
    let (tiny, copy) =
        (concat!(env!("CARGO_MANIFEST_DIR"), "/tests/encoder/tiny"), tempfile::tempdir().unwrap());
    for file in std::fs::read_dir(tiny).unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
    }
    copy
}

/// Flips one bit in place, and keeps the file's size and time of modification.
pub fn change_a_weight(encoder: &std::path::Path) {
    let path = encoder.join("model.safetensors");
    let (mut bytes, time) = (std::fs::read(&path).unwrap(), path.metadata().unwrap().modified());
    bytes[20_000] ^= 1;
    std::fs::write(&path, bytes).unwrap();
    std::fs::File::options().write(true).open(path).unwrap().set_modified(time.unwrap()).unwrap();
}
