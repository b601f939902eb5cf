//! Choosing the instruction set.

use std::sync::LazyLock;

use super::kernel::InstructionSet;
use super::matrix::{View, gemm};
use super::portable::Portable;

type Detected = Option<Box<dyn InstructionSet + Send>>;

/// The instruction sets of this architecture, the fastest first; `None` if the processor lacks one.
pub(super) fn candidates() -> Vec<Detected> {
    fn boxed(set: Option<impl InstructionSet + Send + 'static>) -> Detected {
        Some(Box::new(set?))
    }
    let mut sets = Vec::new();
    #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
    sets.extend([boxed(super::amx::Amx::detect())]);
    #[cfg(target_arch = "x86_64")]
    {
        let extensions = [(true, true), (true, false), (false, false)];
        sets.extend(
            extensions.map(|(vnni, bf16)| boxed(super::avx512::Avx512::detect(vnni, bf16))),
        );
        sets.extend([true, false].map(|vnni| boxed(super::avx2::Avx2::detect(vnni))));
    }
    #[cfg(target_arch = "aarch64")]
    sets.extend([true, false].map(|dot| boxed(super::neon::Neon::detect(dot))));
    sets.extend([boxed(Some(Portable))]);
    sets
}

pub(super) fn chosen() -> &'static dyn InstructionSet {
    static CHOSEN: LazyLock<Detected> = LazyLock::new(|| candidates().into_iter().flatten().next());
    CHOSEN.as_deref().expect("portable code runs anywhere")
}

/// The instructions that an encoder's products use on this processor.
pub fn instruction_set() -> &'static str {
    chosen().name()
}

/// Writes a small `left · right` into rows that are `stride` apart, on this thread.
#[allow(unsafe_code)]
pub(crate) fn set_product(out: &mut [f32], stride: usize, left: View<'_>, right: View<'_>) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512f") && left.size.1 == right.size.0 {
        // SAFETY: the feature has just been detected.
        return unsafe { super::small::set_product(out, stride, left, right) };
    }
    gemm(out, stride, false, left, right);
}
