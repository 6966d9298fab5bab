//! The `freecell._core` extension module. It converts and calls, and holds no rules.

mod arguments;
mod arrays;
mod batch;
mod deals;
mod episode;
mod errors;
mod game;
mod notation;
mod pickling;
mod rules;
mod settings;

use pyo3::prelude::*;
use pyo3::types::PyTuple;

#[pymodule]
fn _core(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("CARD_FEATURES", PyTuple::new(module.py(), crate::env::CARD_FEATURES)?)?;
    module.add_class::<rules::PyRules>()?;
    module.add_class::<game::PyGame>()?;
    module.add_class::<settings::PySettings>()?;
    module.add_class::<episode::PyEpisode>()?;
    module.add_class::<batch::PyBatch>()?;
    notation::register(module)
}
