//! Embeddings: the pooled rows of a table.

#[cfg(feature = "wgpu")]
pub(crate) mod gpu;

use burn::tensor::Tensor;

use crate::device::{Bags, Graph, Id, Store};
use crate::simd::{self, Matrix};

/// One row for each bag.
pub(crate) fn embed(graph: &mut Graph<'_>, table: Id, bags: Bags) -> Tensor<2> {
    graph.leaf(table, Some(bags), |graph| match graph.weights {
        Store::Host(parameters) => {
            let table = &parameters[table];
            let mut sums = Matrix::zeros(bags.count(), table.columns);
            graph.batch.for_each_row(
                bags,
                #[inline(always)]
                |bag, row, scale| {
                    simd::add_scaled(sums.row_mut(bag), table.row(row as usize), scale)
                },
            );
            Graph::on_host(sums)
        }
        #[cfg(feature = "wgpu")]
        Store::Gpu(adapter, matrices) => gpu::embed(adapter, graph, &matrices[table.0], bags),
    })
}
