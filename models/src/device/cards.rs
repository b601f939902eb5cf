//! The graphics cards that wgpu finds, and which of them a job may take.

use burn::tensor::DeviceKind;
use burn::tensor::wgpu::wgpu::{self, Backend, DeviceType};

const NVIDIA: u32 = 0x10de;

#[derive(Clone, Debug)]
pub(crate) struct Card {
    pub name: String,
    pub kind: DeviceKind,
    is_nvidia: bool,
    /// As CUDA gives it, if the driver tells.
    uuid: Option<String>,
}

impl Card {
    pub fn is_software(&self) -> bool {
        matches!(self.kind, DeviceKind::Cpu)
    }
}

fn uuid(bus: &str) -> Option<String> {
    let facts =
        std::fs::read_to_string(format!("/proc/driver/nvidia/gpus/{bus}/information")).ok()?;
    facts.lines().find_map(|line| Some(line.strip_prefix("GPU UUID:")?.trim().to_owned()))
}

fn behind(backend: Backend) -> Vec<Card> {
    let wanted = wgpu::InstanceDescriptor {
        backends: backend.into(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    let adapters =
        cubecl::future::block_on(wgpu::Instance::new(wanted).enumerate_adapters(backend.into()));
    let (all, mut cards): (Vec<_>, _) =
        (adapters.iter().map(wgpu::Adapter::get_info).collect(), Vec::new());
    for (at, info) in all.iter().enumerate() {
        let number = all[..at].iter().filter(|other| other.device_type == info.device_type).count();
        let (rank, kind) = match info.device_type {
            DeviceType::DiscreteGpu => (0, DeviceKind::DiscreteGpu(number)),
            DeviceType::IntegratedGpu => (1, DeviceKind::IntegratedGpu(number)),
            DeviceType::VirtualGpu => (2, DeviceKind::VirtualGpu(number)),
            DeviceType::Cpu if number == 0 => (3, DeviceKind::Cpu),
            DeviceType::Cpu | DeviceType::Other => continue,
        };
        let (name, bus) = (info.name.clone(), &info.device_pci_bus_id);
        cards.push((
            (rank, bus),
            Card { name, kind, is_nvidia: info.vendor == NVIDIA, uuid: uuid(bus) },
        ));
    }
    cards.sort_by_key(|card| card.0);
    cards.into_iter().map(|card| card.1).collect()
}

/// Those of the first interface that has a real one, or else any in software. Discrete cards come
/// first, in the order of the PCI bus, which is that of `nvidia-smi`.
pub(super) fn list() -> Vec<Card> {
    let mut software = Vec::new();
    for cards in [Backend::Vulkan, Backend::Metal, Backend::Dx12].into_iter().map(behind) {
        if cards.iter().any(|card| !card.is_software()) {
            return cards;
        }
        software.extend(cards);
    }
    software
}

/// What CUDA's variables say. Vulkan ignores them, though schedulers hand out cards by them.
pub(super) struct Visible {
    devices: Option<String>,
    is_in_bus_order: bool,
}

impl Visible {
    pub fn from_environment() -> Self {
        let variable =
            |name| std::env::var_os(name).map(|value| value.to_string_lossy().into_owned());
        let is_in_bus_order =
            variable("CUDA_DEVICE_ORDER").is_some_and(|order| order == "PCI_BUS_ID");
        Self { devices: variable("CUDA_VISIBLE_DEVICES"), is_in_bus_order }
    }

    /// The place of the first real card that is allowed, or why there is none.
    pub fn first(&self, cards: &[Card]) -> Result<usize, String> {
        let Some(real) = cards.iter().position(|card| !card.is_software()) else {
            return Err(match cards.first() {
                _ if std::path::Path::new("/dev/nvidiactl").exists() => {
                    "Vulkan does not reach the NVIDIA card. It needs its loader, such as \
                    libvulkan1, and in a container `graphics` in NVIDIA_DRIVER_CAPABILITIES"
                        .to_owned()
                }
                Some(_) => "the only adapter is in software".to_owned(),
                None => "no graphics driver shows a card".to_owned(),
            });
        };
        let Some(devices) = &self.devices else { return Ok(real) };
        let nvidia: Vec<_> = (0..cards.len()).filter(|&at| cards[at].is_nvidia).collect();
        let are_alike = nvidia.iter().all(|&at| cards[at].name == cards[nvidia[0]].name);
        let first = devices.split(',').next().unwrap_or_default().trim();
        let has_uuid = |at: &&usize| {
            first.len() > 4 && cards[**at].uuid.as_ref().is_some_and(|uuid| uuid.starts_with(first))
        };
        match first.parse::<usize>() {
            // CUDA puts the fastest card first, and which that is cannot be told from here.
            Ok(_) if !(are_alike || self.is_in_bus_order) => {
                return Err(
                    "the cards differ, so CUDA_VISIBLE_DEVICES needs CUDA_DEVICE_ORDER=PCI_BUS_ID"
                        .to_owned(),
                );
            }
            Ok(number) => nvidia.get(number),
            Err(_) => nvidia.iter().find(has_uuid),
        }
        .copied()
        .ok_or_else(|| format!("CUDA_VISIBLE_DEVICES={devices} allows none of the cards"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_card_outside_cuda_visible_devices_is_taken() {
        let card = |(at, name): (usize, &str)| Card {
            name: name.to_owned(),
            kind: if name == "llvmpipe" { DeviceKind::Cpu } else { DeviceKind::DiscreteGpu(at) },
            is_nvidia: name.starts_with(['H', 'T']),
            uuid: Some(format!("GPU-{at}abc")),
        };
        let first = |names: &str, devices: Option<&str>, is_in_bus_order| {
            let cards: Vec<_> = names.split(' ').enumerate().map(card).collect();
            Visible { devices: devices.map(str::to_owned), is_in_bus_order }.first(&cards).ok()
        };
        let cards = "Radeon H100 H100 llvmpipe";
        assert_eq!(
            [None, Some("0"), Some("1,0"), Some("GPU-2a")].map(|set| first(cards, set, false)),
            [0, 1, 2, 2].map(Some)
        );
        for none in ["", "-1", "2", "NoDevFiles", "GPU-", "GPU-0abc", "MIG-1abc"] {
            assert_eq!(first(cards, Some(none), false), None, "{none}");
        }
        assert_eq!([false, true].map(|order| first("T4 H100", Some("0"), order)), [None, Some(0)]);
        assert_eq!(first("llvmpipe", None, false), None);
    }
}
