//! Matrices of `f32`, and their product.

/// A row-major matrix.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Matrix {
    pub columns: usize,
    pub values: Vec<f32>,
}

impl Matrix {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self { columns, values: vec![0.0; rows * columns] }
    }

    /// The given rows of another matrix.
    pub fn gather(from: &Self, rows: impl ExactSizeIterator<Item = usize>) -> Self {
        let mut values = Vec::with_capacity(rows.len() * from.columns);
        rows.for_each(|row| values.extend_from_slice(from.row(row)));
        Self { columns: from.columns, values }
    }

    pub fn view(&self) -> View<'_> {
        View::new(&self.values, self.columns)
    }

    #[inline]
    pub fn rows(&self) -> usize {
        self.values.len() / self.columns
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.columns..][..self.columns]
    }

    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        &mut self.values[row * self.columns..][..self.columns]
    }
}

/// A row-major matrix, some of its columns, or the transpose of either.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(super) values: &'a [f32],
    pub(super) size: (usize, usize),
    pub(super) strides: (isize, isize),
}

impl<'a> View<'a> {
    pub fn new(values: &'a [f32], columns: usize) -> Self {
        Self { values, size: (values.len() / columns, columns), strides: (columns as isize, 1) }
    }

    /// Some columns, from `start` on.
    pub fn columns(self, start: usize, count: usize) -> Self {
        assert!(self.strides.1 == 1 && start + count <= self.size.1, "the columns must exist");
        Self { values: &self.values[start..], size: (self.size.0, count), strides: self.strides }
    }

    pub fn transposed(self) -> Self {
        Self {
            values: self.values,
            size: (self.size.1, self.size.0),
            strides: (self.strides.1, self.strides.0),
        }
    }
}

/// `sum += left · right`, on this thread.
pub(crate) fn add_product(sum: &mut [f32], left: View<'_>, right: View<'_>) {
    assert!(sum.len() == left.size.0 * right.size.1, "the sizes of a product must agree");
    gemm(sum, right.size.1, true, left, right);
}

/// Writes `left · right` into rows that are `stride` apart, or adds it to them.
#[allow(unsafe_code)]
pub(super) fn gemm(out: &mut [f32], stride: usize, adds: bool, left: View<'_>, right: View<'_>) {
    let ((rows, depth), columns) = (left.size, right.size.1);
    assert!(
        depth == right.size.0 && columns <= stride && rows * stride + columns <= out.len() + stride,
        "the sizes of a product must agree"
    );
    // SAFETY: a view's size and strides never reach past its slice, and `out` was just checked
    // to hold the whole product. Being borrowed mutably, it overlaps neither factor.
    unsafe {
        #[rustfmt::skip]
        gemm::gemm(
            rows, columns, depth,
            out.as_mut_ptr(), 1, stride as isize, adds,
            left.values.as_ptr(), left.strides.1, left.strides.0,
            right.values.as_ptr(), right.strides.1, right.strides.0,
            1.0, 1.0, false, false, false, gemm::Parallelism::None,
        );
    }
}
