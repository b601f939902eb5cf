//! Minimising a smooth function by L-BFGS (Liu and Nocedal 1989), with a backtracking line search.

use std::collections::VecDeque;

const MEMORY: usize = 12;
const MOST_ITERATIONS: usize = 150;
/// The functions are sums of log-likelihoods, in which less than this means nothing.
const SMALLEST_GAIN: f64 = 1e-4;

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `a + scale · b`
fn plus(a: &[f64], scale: f64, b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + scale * b).collect()
}

/// `function` gives the value and the gradient at a point. `curvature` is a positive guess at its
/// second derivative along each axis.
pub(crate) fn minimise(
    mut point: Vec<f64>,
    curvature: &[f64],
    function: impl Fn(&[f64]) -> (f64, Vec<f64>),
) -> Vec<f64> {
    let (mut value, mut gradient) = function(&point);
    // The latest moves, each with the change of the gradient over it.
    let mut history: VecDeque<(Vec<f64>, Vec<f64>)> = VecDeque::new();
    for _ in 0..MOST_ITERATIONS {
        let (mut direction, mut alphas) = (gradient.clone(), Vec::new());
        for (moved, change) in &history {
            alphas.push(dot(moved, &direction) / dot(moved, change));
            direction = plus(&direction, -alphas[alphas.len() - 1], change);
        }
        let scale = history.front().map_or(0.5, |(moved, change)| {
            dot(moved, change) / change.iter().zip(curvature).map(|(y, c)| y * y / c).sum::<f64>()
        });
        direction.iter_mut().zip(curvature).for_each(|(along, c)| *along *= scale / c);
        for ((moved, change), alpha) in history.iter().zip(alphas).rev() {
            direction =
                plus(&direction, alpha - dot(change, &direction) / dot(moved, change), moved);
        }

        let slope = dot(&gradient, &direction);
        let attempt = |halvings: i32| {
            let length = 0.5f64.powi(halvings);
            let next = plus(&point, -length, &direction);
            let (next_value, next_gradient) = function(&next);
            (next_value <= value - 1e-4 * length * slope).then_some((
                next,
                next_value,
                next_gradient,
            ))
        };
        let Some((next, next_value, next_gradient)) = (0..30).find_map(attempt) else { break };
        let (moved, change) = (plus(&next, -1.0, &point), plus(&next_gradient, -1.0, &gradient));
        if dot(&moved, &change) > 0.0 {
            history.push_front((moved, change));
            history.truncate(MEMORY);
        }
        let gain = value - next_value;
        (point, value, gradient) = (next, next_value, next_gradient);
        if gain < SMALLEST_GAIN {
            break;
        }
    }
    point
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_bottom_of_a_long_narrow_valley() {
        let valley = |p: &[f64]| {
            let (along, across) = (p[0] + p[1] - 3.0, p[0] - p[1] + 1.0);
            (
                along * along + 500.0 * across * across,
                vec![2.0 * along + 1000.0 * across, 2.0 * along - 1000.0 * across],
            )
        };
        let found = minimise(vec![-4.0, 7.0], &[1.0, 5.0], valley);
        assert!((found[0] - 1.0).abs() < 1e-3 && (found[1] - 2.0).abs() < 1e-3, "{found:?}");
    }
}
