//! The library, as other programs call it.

#[cfg(feature = "wgpu")]
mod device;
#[cfg(feature = "wgpu")]
#[path = "../../benches/steps/generated.rs"]
mod generated;
mod run;
#[cfg(feature = "wgpu")]
#[allow(dead_code, reason = "only the benchmark takes times")]
#[path = "../../benches/steps/workload.rs"]
mod workload;
