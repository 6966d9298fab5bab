"""Heuristics compiled by Numba, by Cython and by a C compiler."""

import ctypes
import importlib
import multiprocessing
import os
import pickle
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

import numba
import numpy as np
import pytest
from doc_blocks import ROOT, run_page
from scipy import LowLevelCallable

import freecell as fc

SIGNATURE = "float64(CPointer(uint8), voidptr)"
OPTIONS = {"seeds": range(40), "max_nodes": 60, "record": True}


def load(library, name):
    function = ctypes.CDLL(str(library))[name]
    function.restype = ctypes.c_double
    function.argtypes = (ctypes.POINTER(ctypes.c_uint8), ctypes.c_void_p)
    return function


def test_the_recipe_gives_what_its_weights_give(tmp_path):
    text = (ROOT / "docs/heuristics.md").read_text("utf-8")
    assert text.count("```py\n") == 1
    (tmp_path / "page.md").write_text(text.replace("```py\n", "```python\n"), "utf-8")
    run_page(tmp_path / "page.md", tmp_path)


def test_both_kinds_run_in_other_processes_and_stored_ones_open(tmp_path, monkeypatch):
    source, library = tmp_path / "mine.c", tmp_path / "mine.so"
    source.write_text("double f(unsigned char *grid, void *data) { return 1.0 / (grid[0] - 52); }")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
    function = load(library, "f")
    # The option must travel too: without it, dividing by zero raises.
    same = numba.cfunc(SIGNATURE, error_model="numpy")(lambda grid, _: 1.0 / (grid[0] - 52))
    expected = fc.evaluate(fc.Heuristic(same), **OPTIONS).table
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        for compiled in (same, LowLevelCallable(function)):
            heuristic = fc.Heuristic(compiled)
            assert b"freecell._" not in pickle.dumps(heuristic)
            assert fc.evaluate(heuristic, executor=pool, **OPTIONS).table == expected
    assert fc.evaluate(fc.Heuristic(LowLevelCallable(same.ctypes)), **OPTIONS).table == expected
    monkeypatch.chdir(tmp_path)  # One sample names the function `f` of "./mine.so".
    for sample in ("added-v2/library_heuristic", "added-v2/numba_heuristic", "numba-with-scores"):
        stored = pickle.loads((ROOT / f"tests/data/{sample}.pickle").read_bytes())
        assert fc.evaluate(stored, **OPTIONS).table == expected


def test_an_exception_inside_stops_the_run_with_its_cause(capfd):
    @numba.cfunc(SIGNATURE)
    def picky(grid, _):
        if grid[0] == 51:
            raise KeyError("no kings in cells")
        return 0.0

    heuristic = fc.Heuristic(picky)
    with pytest.raises(KeyError, match="no kings in cells"):
        fc.evaluate(heuristic, seeds=range(10**9))
    assert capfd.readouterr().err == ""
    assert np.array_equal(heuristic(fc.Positions(seeds=[1])), [0])


WEIGHT = 1.0


@pytest.mark.parametrize("through", ["global", "helper", "module"])
def test_a_global_that_has_changed_is_refused(through, monkeypatch, tmp_path):
    (tmp_path / "my_settings.py").write_text("WEIGHT = 0.0")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "my_settings", raising=False)
    my_settings = importlib.import_module("my_settings")
    my_settings.WEIGHT = 1.0  # A worker imports the file, and finds 0.
    helper = numba.njit(lambda card: WEIGHT * card)
    function = {
        "global": lambda grid, _: WEIGHT * grid[0],
        "helper": lambda grid, _: helper(grid[0]),
        "module": lambda grid, _: my_settings.WEIGHT * grid[0],
    }[through]
    heuristic = fc.Heuristic(numba.cfunc(SIGNATURE)(function))
    monkeypatch.setitem(globals(), "WEIGHT", 0.0)
    refusal = pytest.raises(ValueError, match="a global that it reads has changed")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool, refusal:
        fc.evaluate(heuristic, executor=pool, **OPTIONS)


def test_a_function_that_draws_random_numbers_still_pickles():
    noise = numba.cfunc(SIGNATURE)(lambda grid, _: np.random.random())
    scores = pickle.loads(pickle.dumps(fc.Heuristic(noise)))(fc.Positions(seeds=range(9)))
    assert len(set(scores)) == 9


CYTHON_KINDS = {
    "plain": "",
    "gil_free": "nogil",
    "starred": "except * nogil",
    "silent": "noexcept",
    "silent_and_free": "noexcept nogil",
}


@pytest.fixture(scope="module")
def cython_module(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cython")
    (folder / "picky.pyx").write_text(
        "".join(
            f"cdef public api double {name}(unsigned char *grid, void *data) {ending}:\n"
            f"    if grid[0] == 51:\n"
            f"        {'with gil: ' * ('nogil' in ending)}raise KeyError('no kings in cells')\n"
            f"    return grid[0] - 53.0\n"  # For an empty cell, this is Cython's sign of an error.
            for name, ending in CYTHON_KINDS.items()
        )
    )
    build = [sys.executable, "-m", "Cython.Build.Cythonize", "-3", "-i", "picky.pyx"]
    subprocess.run(build, cwd=folder, env=os.environ | {"CFLAGS": "-O0"}, check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        return importlib.import_module("picky")


@pytest.mark.parametrize("kind", [*CYTHON_KINDS, "as a library"])
def test_an_exception_in_cython_is_raised(cython_module, kind):
    if kind in CYTHON_KINDS:
        heuristic = fc.Heuristic(LowLevelCallable.from_cython(cython_module, kind))
    else:
        heuristic = fc.Heuristic(LowLevelCallable(load(cython_module.__file__, "silent_and_free")))
    with pytest.raises(KeyError, match="no kings in cells"):
        fc.evaluate(heuristic, seeds=range(500))
    with pytest.raises(KeyError, match="no kings in cells"):
        heuristic(fc.Positions(seeds=range(500)).expand()[0])
    without_kings = OPTIONS | {"rules": fc.Rules(ranks=8)}
    same = fc.Heuristic(lambda positions: positions.observe("grid")[:, 0, 0] - 53.0)
    assert fc.evaluate(heuristic, **without_kings).table == fc.evaluate(same, **without_kings).table


def test_a_wrong_signature_is_refused():
    with pytest.raises(ValueError, match=r"not `float \(ubyte \*, void \*\)`"):
        fc.Heuristic(numba.cfunc("float32(CPointer(uint8), voidptr)")(lambda grid, _: 0.0))
