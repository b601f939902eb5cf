//! wgpu against the CPU. A software adapter will do, such as Debian's `mesa-vulkan-drivers`.

mod common;

use common::{Corpus, largest_difference, run, small_networks, with};
use pronomix_models::train::{Selection, Training};
use pronomix_models::{Device, DeviceChoice, TrainingJob};

#[test]
fn every_network_trains_and_predicts_alike_on_wgpu_and_on_the_cpu() {
    let wgpu = match Device::new(DeviceChoice::Wgpu) {
        Ok(device) => device,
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
    for network in small_networks() {
        let training =
            Training { epochs: 1, batch: 16, select: Selection::Last, ..network.training };
        let still = with(&network, Training { learning_rate: 0.0, ..training });
        let config = with(&network, training);
        let job = TrainingJob { dev: None, ..corpus.job(&config) };
        let untrained = run(TrainingJob { config: &still, ..job }).model;
        let [from_cpu, from_wgpu] = [&corpus.cpu, &wgpu]
            .map(|device| corpus.saved(&run(TrainingJob { device, ..job }).model));
        let predict =
            |bytes: &[u8], device| corpus.posteriors(&corpus.loaded(bytes).unwrap(), device);

        let expected = predict(&from_cpu, &corpus.cpu);
        assert!(largest_difference(&expected, &corpus.posteriors(&untrained, &corpus.cpu)) > 2e-3);
        assert!(largest_difference(&expected, &predict(&from_cpu, &wgpu)) < 1e-5, "{network:?}");
        assert!(
            largest_difference(&expected, &predict(&from_wgpu, &corpus.cpu)) < 1e-4,
            "{network:?}"
        );
    }
}
