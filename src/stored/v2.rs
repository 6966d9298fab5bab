//! What version 2 added to the environments. As in version 1, the types never change.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::env::{PoolWeights, Settings};
use crate::observe::View;
use crate::support::memory::list;

#[derive(Serialize, Deserialize)]
pub struct EnvOptions<'a> {
    view: Cow<'a, str>,
    weights: Option<Totals<'a>>,
}

/// The running totals of a pool's weights.
#[derive(Serialize, Deserialize)]
struct Totals<'a>(#[serde(deserialize_with = "list::<_, f64, _>")] Cow<'a, [f64]>);

impl<'a> From<&'a Settings> for EnvOptions<'a> {
    fn from(settings: &'a Settings) -> Self {
        let named = View::NAMED.iter().find(|named| named.1 == settings.view);
        Self {
            view: named.expect("every view has a name").0.into(),
            weights: settings.weights.as_ref().map(|weights| Totals(weights.totals[..].into())),
        }
    }
}

impl EnvOptions<'_> {
    /// Puts the options into `settings`, unless they cannot be those of its environment.
    pub fn apply(self, settings: &mut Settings) -> Option<()> {
        settings.view = View::NAMED.iter().find(|named| named.0 == self.view)?.1;
        settings.weights = self.weights.map(|totals| PoolWeights { totals: totals.0.into_owned() });
        settings.weights.iter().all(|weights| weights.fit(settings.pool.as_ref())).then_some(())
    }
}
