//! A mix with the names of its systems.

use pronomix_task::{Gaps, Pair, Posteriors};
use serde::{Deserialize, Serialize};

use super::{Mix, Mixing, Place, flatten, tidy, to_table};
use crate::Result;
use crate::error::ensure;

/// What weights were tuned on, and how. On that file, they can then be scored held out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// The hash of the file's text, as in its signature.
    pub gold: String,
    /// The count of each class for the prior, unless it came from that file or played no part.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class_counts: Option<Vec<usize>>,
    /// The settings of tuning.
    pub settings: toml::Table,
}

/// How to mix the tables of some systems.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    pub(crate) pair: Pair,
    pub(crate) names: Vec<String>,
    pub(crate) mix: Mix,
    pub(crate) origin: Option<Origin>,
}

impl Weights {
    /// The plain mean of some systems.
    pub fn equal(pair: &Pair, names: Vec<String>) -> Self {
        let mix = Mix::plain(
            Mixing::Linear,
            &vec![1.0 / names.len() as f64; names.len()],
            pair.class_count(),
        );
        Self { pair: pair.clone(), names, mix, origin: None }
    }

    /// The language pair.
    pub fn pair(&self) -> &Pair {
        &self.pair
    }

    /// The systems, in the order in which their tables are expected.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    /// The same mix for tables called `names`. A table that has a system's name gets its weight,
    /// and the other tables get the remaining weights in their order.
    pub fn in_order_of(&self, names: &[&str]) -> Result<Self> {
        self.check_count(names.len())?;
        let mut left: Vec<_> = (0..self.names.len()).collect();
        let take =
            |name: &&str| Some(left.remove(left.iter().position(|&own| self.names[own] == *name)?));
        let named: Vec<_> = names.iter().map(take).collect();
        let order: Vec<_> =
            named.into_iter().map(|own| own.unwrap_or_else(|| left.remove(0))).collect();
        let mut ordered = self.clone();
        ordered.names = order.iter().map(|&own| self.names[own].clone()).collect();
        ordered.mix.parts = order.iter().map(|&own| self.mix.parts[own].clone()).collect();
        Ok(ordered)
    }

    /// The weight of the first system, if this is a plain interpolation of two.
    pub fn lambda(&self) -> Option<f64> {
        let [first, second] = &self.mix.parts[..] else { return None };
        let weights = [first.weights[0], second.weights[0]];
        let is_plain = self.mix == Mix::plain(Mixing::Linear, &weights, self.pair.class_count());
        is_plain.then(|| tidy(weights[0] / (weights[0] + weights[1])))
    }

    /// Whether this is one system as it is.
    pub(crate) fn changes_nothing(&self) -> bool {
        self.mix == Mix::plain(Mixing::Linear, &[1.0], self.pair.class_count())
    }

    /// The same mix with one system's weight at zero, unless no other has any.
    pub(crate) fn without(&self, system: usize) -> Option<Self> {
        let mut rest = self.clone();
        rest.mix.parts[system].weights.fill(0.0);
        // A log-linear bias keeps its say only if the others make up the weight that was lost.
        let total = |mix: &Mix| mix.parts.iter().flat_map(|part| &part.weights).sum::<f64>();
        let scale = total(&self.mix) / total(&rest.mix);
        if scale.is_finite() && scale > 0.0 {
            rest.mix
                .parts
                .iter_mut()
                .flat_map(|part| &mut part.weights)
                .for_each(|weight| *weight *= scale);
        }
        let has_weight =
            rest.mix.parts.iter().flat_map(|part| &part.weights).any(|&weight| weight != 0.0);
        has_weight.then_some(rest)
    }

    /// Whether a gap's probabilities depend on other gaps of its document.
    pub fn uses_documents(&self) -> bool {
        self.mix.second_pass.is_some()
    }

    /// Mixes one table for each system, all for the gaps of one document.
    pub fn apply(&self, tables: &[Posteriors]) -> Result<Posteriors> {
        self.apply_at(&Place::in_one_document(tables.first().map_or(&[], Posteriors::ids)), tables)
    }

    /// The same for the `gaps` of a file, which may have several documents.
    pub fn apply_to(&self, gaps: &Gaps, tables: &[Posteriors]) -> Result<Posteriors> {
        let file = gaps.path().display();
        ensure!(tables.iter().all(|table| table.ids() == gaps.ids()), "a table is not for {file}");
        self.apply_at(&Place::of_gaps(gaps), tables)
    }

    fn apply_at(&self, places: &[Place], tables: &[Posteriors]) -> Result<Posteriors> {
        self.check_count(tables.len())?;
        let rows = self.mix.apply(&flatten(&self.pair, tables)?, places);
        Ok(to_table(&self.pair, tables[0].ids(), &rows))
    }

    fn check_count(&self, tables: usize) -> Result<()> {
        let names = self.names.join(", ");
        ensure!(tables == self.names.len(), "the weights are for {names}; give one table for each");
        Ok(())
    }
}
