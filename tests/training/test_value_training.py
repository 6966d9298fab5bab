"""What the engine's trainer learns, and the files of weights."""

import gzip
import hashlib
import os
import signal
import subprocess
import sys
import threading
import zlib

import pytest
from doc_blocks import ROOT

import freecell as fc

VALIDATION = range(500_000_000, 500_000_500)
SMALL = fc.Rules(cells=1, columns=5, ranks=7)


def stored(heuristic, folder):
    heuristic.save(folder / "saved.bin")
    return (folder / "saved.bin").read_bytes()


def loaded(data, folder):
    (folder / "loaded.bin").write_bytes(data)
    return fc.Heuristic.load(folder / "loaded.bin")


def sample(version):
    return gzip.decompress((ROOT / f"tests/data/value-network-v{version}.bin.gz").read_bytes())


def won(heuristic, seeds=VALIDATION, rules=SMALL):
    return fc.evaluate(heuristic, seeds=seeds, rules=rules, search="greedy").win_rate


def test_it_learns_and_its_curve_is_greedy_play_under_the_first_rules():
    mine = fc.train_value(60_000, rules=[SMALL, fc.Rules(ranks=5)])
    assert mine.curve["steps"].to_pylist() == [0, 50_000, 60_000]
    assert mine.curve["win_rate"][-1].as_py() == won(mine)
    assert won(mine) > 0.1 + max(won(fc.Heuristic("tuned")), won(fc.train_value(1, rules=SMALL)))


def test_the_weights_are_the_same_on_any_threads_and_any_processor(tmp_path):
    """A change to the trainer changes this digest, and calls for new figures in the docs."""
    for threads in (1, 2, 3):
        weights = stored(fc.train_value(10_000, rules=SMALL, threads=threads), tmp_path)
        assert hashlib.sha256(weights).hexdigest()[:16] == "24fd1b8393227105"
    assert stored(fc.train_value(10_000, rules=SMALL, rng_seed=1), tmp_path) != weights


def test_trials_improve_a_network_alike_on_any_threads_and_any_processor(tmp_path):
    start = loaded(sample(3), tmp_path)
    for threads in (1, 3):
        mine = fc.train_value(100_000, rules=SMALL, start=start, threads=threads)
        assert hashlib.sha256(stored(mine, tmp_path)).hexdigest()[:16] == "69c96ce7d7c4371a"
    assert won(mine) > won(start) + 0.01
    assert mine.curve["win_rate"][0].as_py() == won(start)


def test_the_deals_are_those_of_the_pool(tmp_path):
    one, twice, other = (
        stored(fc.train_value(10_000, rules=SMALL, seeds=pool), tmp_path)
        for pool in ([5], [5, 5], [6])
    )
    assert one == twice != other


def test_deals_that_are_over_at_once_still_end_the_run():
    assert fc.train_value(3000, rules=fc.Rules(ranks=1)).curve["win_rate"].to_pylist() == [1.0, 1.0]


def test_a_file_of_the_cargo_example_plays_as_that_reported(tmp_path):
    old, seeds = loaded(sample(3), tmp_path), range(500_000_000, 500_001_000)
    assert won(old, seeds, fc.Rules()) == 0.948


def test_a_file_is_a_header_the_rows_and_a_checksum(tmp_path):
    rows = sample(3).removeprefix(b"freecell value network 3\n")
    data = stored(loaded(sample(3), tmp_path), tmp_path)
    assert data.startswith(b"FCvn\x04")
    assert data.endswith(rows + zlib.crc32(data[:-4]).to_bytes(4, "little"))
    assert stored(loaded(sample(4), tmp_path), tmp_path) == sample(4)


def test_damage_is_refused(tmp_path):
    new, old = sample(4), sample(3)
    flipped = [
        new[:at] + bytes([new[at] ^ 1]) + new[at + 1 :] for at in (4, 6, 300_000, len(new) - 1)
    ]
    for data in [*flipped, b"", new[:-1], new + b"\0", old[:-1], old[:-64], old + b"\0" * 64]:
        with pytest.raises(ValueError, match="truncated or damaged"):
            loaded(data, tmp_path)
    with pytest.raises(ValueError, match="not a stored value network"):
        loaded(fc.Positions(seeds=[1]).to_bytes(), tmp_path)
    later = b"FCvn\x05" + new[5:-4]
    with pytest.raises(ValueError, match="upgrade freecell"):
        loaded(later + zlib.crc32(later).to_bytes(4, "little"), tmp_path)


@pytest.mark.linux
def test_another_thread_runs_meanwhile_and_its_ctrl_c_ends_training():
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        fc.train_value(10**12, rules=SMALL)


def test_the_study_of_pool_sizes_runs(tmp_path):
    options = ["--sizes", "3", "9", "--steps", "2000", "--deals", "5", "--out", tmp_path / "a.png"]
    command = [sys.executable, ROOT / "examples/pool_size.py", *options]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    assert output.count("of test deals") == 2
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
