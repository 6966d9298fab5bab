//! The `freecell._core` extension module. It converts and calls, and holds no rules.

mod arguments;
mod arrays;
mod batch;
mod classes;
mod compiled;
mod deal_list;
mod deals;
mod episode;
mod errors;
mod evaluate;
mod game;
mod games;
mod interrupt;
mod labels;
mod notation;
mod observe;
mod pickling;
mod playout;
mod positions;
mod recorded;
mod row_arguments;
mod rules;
mod settings;
mod solver;
mod spare_room;
mod train;

use pyo3::prelude::*;

/// The instructions in use: `"avx2"`, `"neon"` or `"portable"`.
#[pyfunction]
fn cpu() -> PyResult<&'static str> {
    Ok(crate::cpu()?)
}

// Nothing has been tested without the GIL, so a free-threaded Python must turn it on.
#[pymodule(gil_used = true)]
fn _core(module: &Bound<PyModule>) -> PyResult<()> {
    // Refusing the import is what keeps the engine from panicking later.
    cpu()?;
    module.add_function(wrap_pyfunction!(cpu, module)?)?;
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<classes::PyGame>()?;
    module.add_class::<settings::PySettings>()?;
    module.add_class::<episode::PyEpisode>()?;
    module.add_class::<batch::PyBatch>()?;
    module.add_class::<deal_list::PyDeals>()?;
    module.add_class::<games::Games>()?;
    module.add_class::<playout::PyPlayout>()?;
    module.add_class::<classes::PyPositions>()?;
    module.add_class::<solver::PySolver>()?;
    module.add_function(wrap_pyfunction!(row_arguments::action_batch, module)?)?;
    module.add_function(wrap_pyfunction!(solver::macro_searches, module)?)?;
    rules::register(module)?;
    evaluate::register(module)?;
    train::register(module)?;
    labels::register(module)?;
    recorded::register(module)?;
    observe::register(module)?;
    notation::register(module)
}
