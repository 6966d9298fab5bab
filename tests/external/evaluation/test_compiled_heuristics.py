"""Heuristics compiled by Numba and by a C compiler."""

import ctypes
import multiprocessing
import pickle
import subprocess
from concurrent.futures import ProcessPoolExecutor

import numba
import numpy as np
import pytest
from doc_blocks import ROOT, run_page
from scipy import LowLevelCallable

import freecell as fc

SIGNATURE = "float64(CPointer(uint8), voidptr)"
OPTIONS = {"seeds": range(40), "max_nodes": 60, "record": True}


def test_the_recipe_gives_what_its_weights_give(tmp_path):
    run_page(ROOT / "docs/compiled.md", tmp_path)


def test_both_kinds_run_in_other_processes_and_stored_ones_open(tmp_path, monkeypatch):
    source, library = tmp_path / "mine.c", tmp_path / "mine.so"
    source.write_text("double f(unsigned char *grid, void *data) { return 1.0 / (grid[0] - 52); }")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
    function = ctypes.CDLL(str(library)).f
    function.restype = ctypes.c_double
    function.argtypes = (ctypes.POINTER(ctypes.c_uint8), ctypes.c_void_p)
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
    for kind in ("library", "numba"):
        stored = pickle.loads((ROOT / f"tests/data/added-v2/{kind}_heuristic.pickle").read_bytes())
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


def test_a_wrong_signature_is_refused():
    with pytest.raises(ValueError, match=r"not `float \(ubyte \*, void \*\)`"):
        fc.Heuristic(numba.cfunc("float32(CPointer(uint8), voidptr)")(lambda grid, _: 0.0))
