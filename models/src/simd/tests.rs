//! Each instruction set's products against plain arithmetic.

use std::io::Write;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::kernel::{InstructionSet, Product};
use super::packed::add_products_with;
use super::portable::Portable;
use super::*;

/// Says what cannot be tested past the test harness, which would hide it.
fn instruction_sets() -> Vec<Box<dyn InstructionSet + Send>> {
    let all = dispatch::candidates();
    let (count, sets) = (all.len(), all.into_iter().flatten().collect::<Vec<_>>());
    if sets.len() < count {
        let names: Vec<_> = sets.iter().map(|set| set.name()).collect();
        let missing = count - sets.len();
        let note = format!("this processor cannot run {missing} kernels; tested are {names:?}\n");
        std::io::stderr().write_all(note.as_bytes()).unwrap();
    }
    sets
}

/// Portable code, which rounds as another instruction set does.
struct Reference<'a>(&'a dyn InstructionSet);

impl InstructionSet for Reference<'_> {
    fn name(&self) -> &'static str {
        Portable.name()
    }

    fn storage(&self, precision: Precision) -> Precision {
        Portable.storage(precision)
    }

    fn has_acc16(&self) -> bool {
        self.0.has_acc16()
    }

    fn multiply(&self, storage: Precision, product: Product<'_>) {
        Portable.multiply(storage, product);
    }
}

fn random(rows: usize, columns: usize, shape: fn(f32) -> f32) -> Matrix {
    let mut rng = ChaCha8Rng::seed_from_u64(rows as u64);
    let values = (0..rows * columns).map(|_| shape(rng.random_range(-1.0..1.0))).collect();
    Matrix { columns, values }
}

fn transposed(matrix: &Matrix) -> Matrix {
    let column = |at| (0..matrix.rows()).map(move |row| matrix.row(row)[at]);
    Matrix { columns: matrix.rows(), values: (0..matrix.columns).flat_map(column).collect() }
}

fn product(set: &dyn InstructionSet, precision: Precision, left: View, right: View) -> Vec<f32> {
    let mut sums = Matrix::zeros(left.size.0, right.size.0);
    let left = Packed::new(set, left, precision, false);
    add_products_with(set, &mut sums, &[(&left, &Packed::new(set, right, precision, true))]);
    sums.values
}

fn exact(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum::<f64>() as f32
}

#[test]
fn every_kernel_gives_the_product_at_any_size_and_rounds_as_the_others_do() {
    let sets = instruction_sets();
    // Parallel vectors reach int16's bound, and so does a single spike.
    let shapes: [fn(f32) -> f32; 4] = [|_| 1.0, |x| x, |x| x.powi(99), |_| 0.0];
    for (rows, depth, columns) in [(1, 1, 1), (16, 128, 32), (7, 131, 19), (150, 904, 33)] {
        for shape in shapes {
            let [left, right] = [rows, columns].map(|count| random(count, depth, shape));
            let turned = [&left, &right].map(transposed);
            for (precision, error) in Precision::ALL.into_iter().zip([3e-6, 8e-3, 3e-4, 2e-2]) {
                for set in &sets {
                    let portable =
                        product(&Reference(&**set), precision, left.view(), right.view());
                    let found = product(&**set, precision, left.view(), right.view());
                    let [a, b] = turned.each_ref().map(|matrix| matrix.view().transposed());
                    assert_eq!(found, product(&**set, precision, a, b));
                    for (at, (found, portable)) in found.iter().zip(&portable).enumerate() {
                        let (a, b) = (left.row(at / columns), right.row(at % columns));
                        let size = exact(a, a).sqrt() * exact(b, b).sqrt() + 1e-12;
                        let case = (set.name(), precision, depth, found);
                        assert!((found - exact(a, b)).abs() <= error * size, "{case:?}");
                        assert!((found - portable).abs() <= 5e-6 * size, "{case:?}");
                    }
                }
            }
        }
    }
}

/// A vector's product with itself, or its opposite, gives each accumulator the most that it can hold.
#[test]
fn no_sum_of_int8_products_overflows() {
    let left = random(400, 128, |x| x);
    let opposite = Matrix { columns: 128, values: left.values.iter().map(|x| -x).collect() };
    for set in instruction_sets() {
        for right in [&left, &opposite] {
            let found = product(&*set, Precision::Int8, left.view(), right.view());
            for row in 0..400 {
                let ratio = found[row * 401] / exact(left.row(row), right.row(row));
                assert!((ratio - 1.0).abs() < 0.01, "{}: {ratio}", set.name());
            }
        }
    }
}

#[test]
fn several_products_are_added_to_what_is_there_or_to_a_bias() {
    let factors = [40, 170].map(|depth| [random(21, depth, |x| x), random(35, depth, |x| x)]);
    let bias = random(1, 35, |x| 9.0 * x).values;
    for (precision, error) in Precision::ALL.into_iter().zip([1e-4, 0.1, 0.01, 0.3]) {
        let packed = factors.each_ref().map(|[left, right]| {
            (Packed::left(left.view(), precision), Packed::right(right.view(), precision))
        });
        let packed = packed.each_ref().map(|(left, right)| (left, right));
        let mut sums = Matrix { columns: 35, values: bias.repeat(21) };
        add_products(&mut sums, &packed);
        assert_eq!(sums, biased_product(&packed, &bias));
        for (at, found) in sums.values.iter().enumerate() {
            let terms =
                factors.iter().map(|[left, right]| exact(left.row(at / 35), right.row(at % 35)));
            assert!((found - bias[at % 35] - terms.sum::<f32>()).abs() < error, "{precision:?}");
        }
    }
}

#[test]
fn a_small_product_fills_its_columns_and_no_others() {
    for (rows, depth, columns) in [(1, 1, 1), (2, 64, 74), (75, 74, 64), (13, 5, 147)] {
        let [left, right] = [rows, columns].map(|count| random(count, depth, |x| x));
        let turned = [&left, &right].map(transposed);
        for a in [left.view(), turned[0].view().transposed()] {
            for b in [turned[1].view(), right.view().transposed()] {
                let mut out = vec![7.0; rows * (columns + 3)];
                set_product(&mut out[3..], columns + 3, a, b);
                for (row, found) in out.chunks(columns + 3).enumerate() {
                    assert_eq!(found[..3], [7.0; 3]);
                    for (column, found) in found[3..].iter().enumerate() {
                        assert!((found - exact(left.row(row), right.row(column))).abs() < 1e-4);
                    }
                }
            }
        }
    }
}

#[test]
fn a_softmax_finds_its_highest_value_anywhere() {
    for columns in [1, 7, 8, 21] {
        let spike = |at| if at / columns == at % columns { 900.0 } else { 800.0 };
        let mut values: Vec<f32> = (0..columns * columns).map(spike).collect();
        softmax_rows(&mut values, columns, 0.5);
        assert!(
            values.iter().enumerate().all(|(at, p)| (p * 100.0 + 800.0 - spike(at)).abs() < 1e-3)
        );
    }
}

/// Plain int8 would round the other values of such a block to steps of 0.4, for an error of 0.7.
#[test]
fn an_outlier_leaves_int8_its_precision_and_a_nan_shows() {
    let (mut left, mut right) = (random(16, 128, |x| x), random(32, 128, |x| x));
    (0..16).for_each(|row| left.row_mut(row)[5] = 50.0);
    (0..32).for_each(|row| right.row_mut(row)[5] = 0.0);
    let found = product(dispatch::chosen(), Precision::Int8, left.view(), right.view());
    let error = |(at, found): (usize, &f32)| found - exact(left.row(at / 32), right.row(at % 32));
    let squares: f32 = found.iter().enumerate().map(|one| error(one).powi(2)).sum();
    assert!((squares / found.len() as f32).sqrt() < 0.35);

    left.values[0] = f32::NAN;
    assert!(product(dispatch::chosen(), Precision::Int8, left.view(), right.view())[0].is_nan());
}
