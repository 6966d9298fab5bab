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
mod _core {
    use pyo3::prelude::*;
    use pyo3::types::{IntoPyDict, PyTuple};

    #[pymodule_export]
    use super::{
        batch::PyBatch,
        classes::{PyGame, PyPositions},
        compiled::PyCompiled,
        cpu,
        deal_list::PyDeals,
        episode::PyEpisode,
        evaluate::{builtin_scores, builtin_weights, check_weights, search_deals},
        labels::{fewest_cells, mistakes, winning_actions},
        notation::{decode, read_solution, to_pddl, write_solution, written_moves},
        playout::{PyPlayout, choose},
        recorded::{check_games, starting_positions, step_through},
        row_arguments::action_batch,
        rules::{PyRules, as_rules, feature_scales, parents},
        settings::PySettings,
        solver::{PySolver, macro_searches},
        train::{PyValueNetwork, train_value},
    };
    use crate::{Rules, Status, observe};

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        // Refusing the import is what keeps the engine from panicking later.
        cpu()?;
        let py = module.py();
        let games = Rules::GAMES.iter().map(|&(name, rules)| (name, PyRules(rules)));
        let features = super::positions::DEFAULT_FEATURES.iter().map(|feature| feature.name());
        module.add("__version__", env!("CARGO_PKG_VERSION"))?;
        module.add("GAMES", games.into_py_dict(py)?)?;
        module.add("STATUSES", PyTuple::new(py, Status::NAMES)?)?;
        module.add("BOARD_FEATURES", PyTuple::new(py, features)?)?;
        module.add("CARD_FEATURES", PyTuple::new(py, observe::CARD_FEATURES)?)?;
        module.add("REACH_FEATURES", PyTuple::new(py, observe::REACH_FEATURES)?)?;
        module.add("MAX_NODES", crate::solver::SolveOptions::default().max_nodes)?;
        // PyO3 lists every name here, and the stub would have to list them all again.
        module.delattr("__all__")
    }
}
