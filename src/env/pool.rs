//! Changing and weighting the pool of deals.

use super::{InvalidSettings, Settings};
use crate::Deals;
use crate::support::random::{Random, fraction};

/// How likely each deal of a pool is to be drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct PoolWeights {
    /// The sum of the weights up to and with each deal's.
    pub(crate) totals: Vec<f64>,
}

impl PoolWeights {
    fn new(mut weights: Vec<f64>, pool: Option<&Deals>) -> Result<Self, InvalidSettings> {
        let (expected, found) = (pool.ok_or(InvalidSettings::NoPool)?.len(), weights.len());
        if expected != found as u128 {
            return Err(InvalidSettings::WeightCount { expected, found });
        }
        if let Some(index) = weights.iter().position(|&w| !(0.0..f64::INFINITY).contains(&w)) {
            return Err(InvalidSettings::Weight { index, weight: weights[index] });
        }
        // Dividing by the largest keeps the sum finite.
        let (largest, mut total) = (weights.iter().copied().fold(0.0, f64::max), 0.0);
        if largest == 0.0 {
            return Err(InvalidSettings::AllZero);
        }
        for weight in &mut weights {
            total += *weight / largest;
            *weight = total;
        }
        Ok(Self { totals: weights })
    }

    /// Whether there is a weight for each deal of `pool`.
    pub(crate) fn fit(&self, pool: Option<&Deals>) -> bool {
        pool.is_some_and(|pool| pool.len() == self.totals.len() as u128)
    }

    /// The index of a deal. One of weight 0 is never drawn.
    pub(super) fn draw(&self, random: &mut Random) -> u64 {
        let (&total, before_last) = self.totals.split_last().expect("a pool is not empty");
        let point = fraction(random.next()) * total;
        before_last.partition_point(|&so_far| so_far <= point) as u64
    }
}

impl Settings {
    /// Makes later resets draw from `pool`, in proportion to `weights` or else uniformly.
    ///
    /// Weights alone apply to the present pool. With neither, there is no pool any more.
    /// After an error the old pool stays.
    pub fn set_pool(
        &mut self,
        pool: Option<Deals>,
        weights: Option<Vec<f64>>,
    ) -> Result<(), InvalidSettings> {
        pool.iter().try_for_each(|pool| self.check_pool(pool))?;
        let weighed = pool.as_ref().or(self.pool.as_ref());
        self.weights = weights.map(|weights| PoolWeights::new(weights, weighed)).transpose()?;
        if pool.is_some() || self.weights.is_none() {
            self.pool = pool;
        }
        Ok(())
    }
}
