//! What the kernels of a transformer layer share. A workgroup takes one row, or some columns.

use burn::tensor::DType;
use cubecl::prelude::*;

use crate::device::adapter::{Adapter, Buffer};
use crate::layers::gpu::{arg, cubes, over_workgroup, shape};

/// The number of units that share a row.
pub(super) const LANES: usize = 64;
/// A workgroup that sums columns takes this many, each with some units that share its rows.
pub(super) const COLUMNS: usize = 32;
pub(super) const SHARERS: usize = 8;

/// Launches a kernel whose type parameter is that of a buffer: f16 or f32.
macro_rules! launch_as {
    ($kernel:ident, $buffer:expr, $adapter:expr, $size:expr, $($argument:expr),+ $(,)?) => {{
        let is_f16 = $buffer.dtype == burn::tensor::DType::F16;
        let launch = if is_f16 { $kernel::launch::<half::f16> } else { $kernel::launch::<f32> };
        let (cubes, dim) = $size;
        launch($adapter.client(), cubes, dim, $($argument),+)
    }};
}
pub(super) use launch_as;

pub(super) fn by_rows(adapter: &Adapter, rows: usize) -> (CubeCount, CubeDim) {
    (cubes(adapter, rows), CubeDim::new_1d(LANES as u32))
}

pub(super) fn by_columns(adapter: &Adapter, columns: usize) -> (CubeCount, CubeDim) {
    (cubes(adapter, columns.div_ceil(COLUMNS)), CubeDim::new_2d(COLUMNS as u32, SHARERS as u32))
}

/// The sum of the values of a row's units, or their maximum. All of them get it.
#[cube]
pub(super) fn over_row(value: f32, #[comptime] is_maximum: bool) -> f32 {
    over_workgroup(value, LANES, is_maximum)
}

/// Writes the sum of the values of a column's units.
#[cube]
pub(super) fn write_column_sum(value: f32, sums: &mut [f32]) {
    let mut all = Shared::<[f32]>::new_slice(comptime!(COLUMNS * SHARERS));
    all[UNIT_POS as usize] = value;
    sync_cube();
    if UNIT_POS_Y == 0 && own_column() < sums.len() {
        let mut total = 0.0f32;
        for sharer in 0..SHARERS {
            total += all[sharer * COLUMNS + UNIT_POS_X as usize];
        }
        sums[own_column()] = total;
    }
    sync_cube();
}

#[cube]
pub(super) fn own_column() -> usize {
    CUBE_POS * COLUMNS + UNIT_POS_X as usize
}

/// A factor of a product. In 16 bits, one that is too large is cut off and not infinite.
#[cube]
pub(super) fn as_factor<F: Float>(value: f32) -> F {
    let most = f32::cast_from(F::max_value());
    F::cast_from(select(value > most, most, select(value < -most, -most, value)))
}

#[cube(launch)]
fn sum_columns<F: Float>(values: &[F], sums: &mut [f32]) {
    let mut sum = 0.0f32;
    let mut at = UNIT_POS_Y as usize * sums.len() + own_column();
    while own_column() < sums.len() && at < values.len() {
        sum += f32::cast_from(values[at]);
        at += SHARERS * sums.len();
    }
    write_column_sum(sum, sums);
}

pub(super) fn column_sums(adapter: &Adapter, values: &Buffer) -> Buffer {
    let columns = shape(values)[1];
    let sums = adapter.empty_as([1, columns], DType::F32);
    launch_as!(sum_columns, values, adapter, by_columns(adapter, columns), arg(values), arg(&sums));
    sums
}
