//! `freecell.Rules`, and the tables that depend on them alone.

use numpy::{PyArray1, PyArrayDyn};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping, PyString};

use super::arguments::{Argument, choice, name_of, optional_integer, wrong_type};
use super::arrays;
use super::errors::at_item;
use crate::{Build, Card, CardSet, EmptyColumn, Position, Rules, Supermoves, observe};

const BUILDS: [(&str, Build); 2] = [("alternate", Build::Alternate), ("suit", Build::Suit)];
const EMPTY_COLUMNS: [(&str, EmptyColumn); 2] =
    [("any", EmptyColumn::Any), ("kings", EmptyColumn::Kings)];
const SUPERMOVES: [(&str, Supermoves); 3] = [
    ("capacity", Supermoves::Capacity),
    ("off", Supermoves::Off),
    ("unlimited", Supermoves::Unlimited),
];
/// The arguments of the class: three sizes, and then the switches.
const ARGUMENTS: [&str; 7] =
    ["cells", "columns", "ranks", "build", "empty_column", "supermoves", "filled_cells"];

/// A game: 0 to 10 cells, 4 to 10 columns, 1 to 13 ranks, and four switches.
///
/// A smaller deck keeps the lowest ranks. `build` is `"alternate"` or `"suit"`, `empty_column` is
/// `"any"` or `"kings"`, and `supermoves` is `"capacity"`, `"off"` or `"unlimited"`. The last
/// `filled_cells` cards of the deal go to the first cells. `GAMES` has the mixes that have a name.
#[pyclass(name = "Rules", module = "freecell", frozen, eq, hash)]
#[derive(PartialEq, Eq, Hash)]
pub struct PyRules(pub Rules);

/// The `rules=` argument, if it is given: a `Rules`, a game's name, or a mapping of arguments.
pub fn given(value: Argument) -> PyResult<Option<Rules>> {
    let Some(value) = value else { return Ok(None) };
    if let Ok(rules) = value.cast::<PyRules>() {
        return Ok(Some(rules.get().0));
    } else if value.is_instance_of::<PyString>() {
        return choice("rules, as the name of a game,", value, Rules::GAMES).map(Some);
    }
    let expected = "a freecell.Rules, the name of a game, or a mapping such as {'cells': 2}";
    let mapping = value.cast::<PyMapping>().map_err(|_| wrong_type("rules", expected, value))?;
    let arguments = PyDict::new(value.py());
    for key in mapping.keys()? {
        let name = choice("a key of rules", &key, &ARGUMENTS.map(|name| (name, name)))?;
        arguments.set_item(name, mapping.get_item(key)?)?;
    }
    let rules = value.py().get_type::<PyRules>().call((), Some(&arguments))?;
    Ok(Some(rules.cast::<PyRules>()?.get().0))
}

/// The `Rules` that a `rules=` argument stands for.
#[pyfunction]
pub fn as_rules(value: Argument) -> PyResult<PyRules> {
    Ok(PyRules(given(value)?.unwrap_or_default()))
}

/// For each card, its parent under target 3 and under target 4, or 52 for none: uint8 (52, 2).
#[pyfunction]
#[pyo3(signature = (rules=None))]
pub fn parents<'py>(py: Python<'py>, rules: Argument) -> PyResult<Bound<'py, PyArrayDyn<u8>>> {
    let build = as_rules(rules)?.0.build();
    let all = CardSet::ALL.iter().flat_map(|card| build.parents(card));
    let numbers: Vec<_> = all.map(|parent| parent.map_or(Card::NONE, u8::from)).collect();
    arrays::filled(py, &[Card::COUNT, 2], |out| out.copy_from_slice(&numbers))
}

/// What turns `"counts"` into `"features"`: float32 (32,), to divide by.
#[pyfunction]
#[pyo3(signature = (rules=None))]
pub fn feature_scales<'py>(
    py: Python<'py>,
    rules: Argument,
) -> PyResult<Bound<'py, PyArray1<f32>>> {
    Ok(PyArray1::from_slice(py, &observe::feature_scales(as_rules(rules)?.0).map(f32::from)))
}

/// Refuses a position whose rules are not the `expected`, which are those of `whose`.
pub fn check(position: &Position, expected: Rules, whose: &str) -> PyResult<()> {
    if position.rules() == expected {
        return Ok(());
    }
    let shown = |rules| Python::attach(|py| PyRules(rules).__repr__(py));
    let (found, expected) = (shown(position.rules())?, shown(expected)?);
    let cause = format!("the game has other rules than {whose}: {found}, not {expected}");
    Err(PyValueError::new_err(cause))
}

/// The one `Rules` of the rows of the argument `name`: those `given`, or else the first row's.
pub fn shared(name: &str, positions: &[Position], given: Option<Rules>) -> PyResult<Rules> {
    let rules = given.or(positions.first().map(Position::rules)).unwrap_or_default();
    if let Some(row) = positions.iter().position(|position| position.rules() != rules) {
        let whose = if given.is_some() { "those given".into() } else { format!("{name}[0]") };
        check(&positions[row], rules, &whose)
            .map_err(|error| Python::attach(|py| at_item(py, error, &format!("{name}[{row}]"))))?;
    }
    Ok(rules)
}

#[pymethods]
impl PyRules {
    #[new]
    #[pyo3(
        signature = (cells=None, columns=None, ranks=None, *, build=None, empty_column=None, supermoves=None, filled_cells=None),
        text_signature = "(cells=4, columns=8, ranks=13, *, build='alternate', empty_column='any', supermoves='capacity', filled_cells=0)"
    )]
    fn new(
        cells: Argument,
        columns: Argument,
        ranks: Argument,
        build: Argument,
        empty_column: Argument,
        supermoves: Argument,
        filled_cells: Argument,
    ) -> PyResult<Self> {
        fn switch<T: Copy>(name: &str, value: Argument, options: &[(&str, T)]) -> PyResult<T> {
            value.map_or(Ok(options[0].1), |value| choice(name, value, options))
        }
        let size = |limits, value, default| {
            PyResult::Ok(optional_integer(limits, value)?.map_or(default, |n| n as u8))
        };
        let rules = Rules::new(
            size(Rules::CELLS, cells, Rules::STANDARD.cells())?,
            size(Rules::COLUMNS, columns, Rules::STANDARD.columns())?,
            size(Rules::RANKS, ranks, Rules::STANDARD.ranks())?,
        )?
        .with_build(switch("build", build, &BUILDS)?)
        .with_empty_column(switch("empty_column", empty_column, &EMPTY_COLUMNS)?)
        .with_supermoves(switch("supermoves", supermoves, &SUPERMOVES)?);
        Ok(Self(rules.with_filled_cells(size(rules.fillable(), filled_cells, 0)?)?))
    }

    /// The number of cells.
    #[getter]
    fn cells(&self) -> u8 {
        self.0.cells()
    }

    /// The number of columns.
    #[getter]
    fn columns(&self) -> u8 {
        self.0.columns()
    }

    /// The number of ranks in each suit.
    #[getter]
    fn ranks(&self) -> u8 {
        self.0.ranks()
    }

    /// How columns are built down: `"alternate"` or `"suit"`.
    #[getter]
    fn build(&self) -> &'static str {
        name_of(self.0.build(), &BUILDS)
    }

    /// What may start an empty column: `"any"` or `"kings"`.
    #[getter]
    fn empty_column(&self) -> &'static str {
        name_of(self.0.empty_column(), &EMPTY_COLUMNS)
    }

    /// How long a run one move may carry: `"capacity"`, `"off"` or `"unlimited"`.
    #[getter]
    fn supermoves(&self) -> &'static str {
        name_of(self.0.supermoves(), &SUPERMOVES)
    }

    /// The number of cells that the deal fills.
    #[getter]
    fn filled_cells(&self) -> u8 {
        self.0.filled_cells()
    }

    /// The sizes, and each switch that is not the default.
    fn _arguments<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (own, usual) = (Bound::new(py, Self(self.0))?, Bound::new(py, Self(Rules::STANDARD))?);
        let arguments = PyDict::new(py);
        for (index, name) in ARGUMENTS.into_iter().enumerate() {
            let value = own.getattr(name)?;
            if index < 3 || value.ne(usual.getattr(name)?)? {
                arguments.set_item(name, value)?;
            }
        }
        Ok(arguments)
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        let each = self
            ._arguments(py)?
            .iter()
            .map(|(name, value)| Ok(format!("{name}={}", value.repr()?)));
        Ok(format!("Rules({})", each.collect::<PyResult<Vec<_>>>()?.join(", ")))
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyAny>, (Bound<'py, PyDict>,))> {
        Ok((py.get_type::<Self>().getattr("_with_switches")?, (self._arguments(py)?,)))
    }

    #[staticmethod]
    fn _with_switches(arguments: &Bound<PyAny>) -> PyResult<Self> {
        as_rules(Some(arguments))
    }
}
