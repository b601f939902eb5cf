//! wgpu against the CPU. A software adapter will do, such as Debian's `mesa-vulkan-drivers`.

mod common;

use common::{Corpus, largest_difference, run, small_architectures};
use pronomix_models::train::{Job, Selection, Training};
use pronomix_models::{DeviceChoice, Processor};

#[test]
fn every_network_trains_and_predicts_alike_on_wgpu_and_on_the_cpu() {
    let wgpu = match Processor::new(DeviceChoice::Wgpu) {
        Ok(processor) => processor,
        Err(error) => {
            assert!(std::env::var_os("CI").is_none(), "CI must have an adapter: {error}");
            // Written past the test harness, which would hide it.
            std::io::Write::write_all(
                &mut std::io::stderr(),
                format!("skipped: {error}\n").as_bytes(),
            )
            .unwrap();
            return;
        }
    };
    let corpus = Corpus::new(48, true);
    for architecture in small_architectures() {
        let training = Training {
            epochs: 1,
            batch: 16,
            select: Selection::Last,
            ..architecture.default_training()
        };
        let job = Job { dev: None, ..corpus.job(&architecture, &training) };
        let untrained =
            run(Job { training: &Training { learning_rate: 0.0, ..training.clone() }, ..job })
                .model;
        let [from_cpu, from_wgpu] = [&corpus.cpu, &wgpu]
            .map(|processor| corpus.saved(&run(Job { processor, ..job }).model));
        let predict =
            |bytes: &[u8], processor| corpus.posteriors(&corpus.loaded(bytes).unwrap(), processor);

        let expected = predict(&from_cpu, &corpus.cpu);
        assert!(largest_difference(&expected, &corpus.posteriors(&untrained, &corpus.cpu)) > 2e-3);
        assert!(
            largest_difference(&expected, &predict(&from_cpu, &wgpu)) < 1e-5,
            "{architecture:?}"
        );
        assert!(
            largest_difference(&expected, &predict(&from_wgpu, &corpus.cpu)) < 1e-4,
            "{architecture:?}"
        );
    }
}
