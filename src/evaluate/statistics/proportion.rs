//! The binomial interval of a proportion, which holds where the normal approximation fails.

use std::cell::RefCell;
use std::collections::HashMap;

use statrs::function::beta::inv_beta_reg;

/// The 97.5% point of the normal distribution.
pub(super) const Z: f64 = 1.959_963_984_540_054;

/// What is added to the successes for the lower end: 0.5 gives Jeffreys's interval, and 0 that of
/// Clopper and Pearson (Brown, Cai and DasGupta 2001). With Jeffreys's, a class of one gap takes
/// the coverage of macro-recall just below 93%, and with 0.4 its mean passes 98%.
const PRIOR: f64 = 0.45;

/// With more successes and more failures than this, the normal approximation is as good.
const MANY: usize = 1000;

thread_local! {
    /// Small buckets ask for the same few quantiles again and again.
    static LOWER_ENDS: RefCell<HashMap<(usize, usize), f64>> = RefCell::default();
}

/// The half width of the normal approximation's 95% interval.
pub(super) fn normal_margin(successes: usize, trials: usize) -> f64 {
    let p = successes as f64 / trials as f64;
    Z * (p * (1.0 - p) / trials as f64).sqrt()
}

/// The ends of the 95% interval. There must be a trial.
pub(super) fn ends(successes: usize, trials: usize) -> [f64; 2] {
    [lower_end(successes, trials), 1.0 - lower_end(trials - successes, trials)]
}

fn lower_end(successes: usize, trials: usize) -> f64 {
    let failures = trials - successes;
    if successes == 0 {
        return 0.0;
    }
    if successes.min(failures) > MANY {
        return successes as f64 / trials as f64 - normal_margin(successes, trials);
    }
    let quantile = || inv_beta_reg(successes as f64 + PRIOR, failures as f64 + 1.0 - PRIOR, 0.025);
    LOWER_ENDS.with_borrow_mut(|known| *known.entry((successes, trials)).or_insert_with(quantile))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_ends_are_scipys_beta_quantiles() {
        for (successes, trials, expected) in [
            (1, 1, [0.126819, 1.0]),
            (0, 13, [0.0, 0.1812502]),
            (9, 36, [0.1304755, 0.4083875]),
            (900, 1_000_000, [0.0008426, 0.0009603]),
        ] {
            let found = super::ends(successes, trials);
            assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6), "{found:?}");
        }
    }
}
