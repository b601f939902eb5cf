//! The library, as other programs call it.

#[cfg(feature = "wgpu")]
mod device;
mod run;
#[cfg(feature = "wgpu")]
#[allow(dead_code, reason = "only the benchmark takes times")]
#[path = "../../benches/steps/workload.rs"]
mod workload;
