//! How to tune: the flags of `tune`, and the `[combine]` table of a recipe.

use pronomix_task::Pair;
use serde::{Deserialize, Serialize};
use strum::{EnumMessage, IntoStaticStr, VariantArray};

use super::Objective;
use crate::{Error, Result};

/// How the weights are found.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    IntoStaticStr,
    VariantArray,
    EnumMessage,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Linear weights on a grid, as in the paper
    Grid,
    /// The best linear weight for two systems, from all the points where a prediction changes
    Exact,
    /// A weighted sum of probabilities, by coordinate search
    Linear,
    /// A weighted sum of log probabilities, by coordinate search
    LogLinear,
    /// Regularised logistic regression, with a weight for each system and class
    Stacking,
    /// Stacking, and then a second pass in which each gap also learns from the gaps near it
    Sequential,
    /// Sequential, unless plain stacking has a clearly lower log-loss on held-out documents
    Auto,
}

/// How the mix is shifted towards rare classes.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    IntoStaticStr,
    VariantArray,
    EnumMessage,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Correction {
    /// Not at all
    #[default]
    None,
    /// Divide by the class prior, raised to a tuned power
    Prior,
    /// That, and then a tuned bias for each class
    Bias,
}

/// The settings of tuning. By default, two systems get the paper's grid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tuning {
    /// How the weights are found [default: grid for two tables and auto for more; linear for one,
    /// or with a temperature or a correction]
    pub method: Option<Method>,
    /// The score to optimise [default: the pair's official one]
    pub objective: Option<Objective>,
    /// The step of the grid
    pub step: f64,
    /// Tune a temperature for each system in a linear mix
    pub temperature: bool,
    /// How the mix is shifted towards rare classes
    pub correction: Correction,
    /// How strongly stacking draws a system's class weights to their common value
    pub l2: f64,
    /// The folds of cross-validation by document; 0 skips it
    pub folds: usize,
    /// How often the documents are dealt into folds [default: 10, and fewer for over 2,000 gaps]
    pub repeats: Option<usize>,
    /// The weight of the first of two systems, instead of tuning it
    pub lambda: Option<f64>,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            method: None,
            objective: None,
            step: 0.1,
            temperature: false,
            correction: Correction::None,
            l2: 100.0,
            folds: 5,
            repeats: None,
            lambda: None,
        }
    }
}

impl Tuning {
    /// The score that is optimised for a pair.
    pub fn objective_for(&self, pair: &Pair) -> Objective {
        self.objective.unwrap_or(pair.measure().into())
    }

    /// Whether the class prior may play a part.
    pub(crate) fn uses_prior(&self) -> bool {
        self.correction != Correction::None
    }

    fn is_plain(&self) -> bool {
        !self.temperature && self.correction == Correction::None
    }

    pub(super) fn method_for(&self, systems: usize) -> Method {
        self.method.unwrap_or(match systems {
            _ if systems < 2 || !self.is_plain() => Method::Linear,
            2 => Method::Grid,
            _ if self.folds == 0 => Method::Sequential,
            _ => Method::Auto,
        })
    }

    /// Refuses settings that would have no effect, or do not fit each other or the number of systems.
    pub(crate) fn check(&self, systems: usize) -> Result<()> {
        let (method, usual, candidates) =
            (self.method_for(systems), Self::default(), self.candidates(systems));
        let tries = |method| candidates.iter().any(|one| one.method == Some(method));
        let complaint = match self.lambda {
            Some(lambda) if !(0.0..=1.0).contains(&lambda) => {
                "λ is out of range; choose a value from 0 to 1"
            }
            Some(_) if systems != 2 || method != Method::Grid => {
                "λ is the weight of the first of two plainly mixed systems; leave out --lambda"
            }
            _ if !(1e-5..=1.0).contains(&self.step) => {
                "the step is out of range; choose one from 0.00001 to 1"
            }
            _ if !(0.0..=1e9).contains(&self.l2) => "l2 is out of range; choose a value from 0 up",
            _ if self.folds == 1 || self.folds > 1000 => {
                "choose from 2 to 1000 folds, or 0 for none"
            }
            _ if self.repeats.is_some_and(|repeats| !(1..=1000).contains(&repeats)) => {
                "choose from 1 to 1000 repeats"
            }
            _ if method == Method::Auto && self.folds == 0 => {
                "the method auto chooses by cross-validation; give it 2 folds or more"
            }
            _ if method == Method::Exact && systems != 2 => {
                "the method exact needs two systems; use linear"
            }
            _ if method == Method::Grid && super::grid::size(self.step, systems) > 1e6 => {
                "that grid has over a million points; use a larger step, or the method linear"
            }
            _ if !self.is_plain() && ![Method::Linear, Method::LogLinear].contains(&method) => {
                "a temperature or a correction needs the method linear or log-linear"
            }
            _ if self.temperature && method == Method::LogLinear => {
                "in a log-linear mix the weights are the temperatures; leave out --temperature"
            }
            _ if self.l2 != usual.l2 && !tries(Method::Stacking) && !tries(Method::Sequential) => {
                "only stacking has an L2 penalty; give --method stacking, or leave out --l2"
            }
            _ if self.step != usual.step && !tries(Method::Grid) => {
                "only a grid has a step; give --method grid, or leave out --step"
            }
            Some(_) if ![0, usual.folds].contains(&self.folds) || self.repeats.is_some() => {
                "a fixed λ is not cross-validated; leave out --folds and --repeats"
            }
            _ if self.repeats.is_some() && self.folds == 0 => {
                "without folds there is nothing to repeat; leave out --repeats"
            }
            _ => return Ok(()),
        };
        Err(Error::Request(complaint.to_owned()))
    }

    /// The settings to try: these, or for `auto` several, the simplest first.
    pub(super) fn candidates(&self, systems: usize) -> Vec<Self> {
        let methods = match self.method_for(systems) {
            Method::Auto => vec![Method::Stacking, Method::Sequential],
            method => vec![method],
        };
        methods.into_iter().map(|method| Self { method: Some(method), ..self.clone() }).collect()
    }

    /// The method and its extras, in words.
    pub(super) fn describe(&self) -> String {
        let extras = [
            (self.temperature, "temperature"),
            (self.correction == Correction::Prior, "prior"),
            (self.correction == Correction::Bias, "bias"),
        ];
        let extras = extras.into_iter().filter(|(is_on, _)| *is_on).map(|(_, name)| name);
        match self.lambda {
            Some(_) => "fixed".to_owned(),
            None => {
                self.method.iter().map(<&str>::from).chain(extras).collect::<Vec<_>>().join(" + ")
            }
        }
    }
}
