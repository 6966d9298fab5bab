"""Runs with `out=`: what is written, and resuming after every kind of stop."""

import contextlib
import errno
import json
import multiprocessing
import os
import pickle
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from unittest import mock

import numpy as np
import pyarrow.parquet as pq
import pytest
from doc_blocks import ROOT

import freecell as fc
from freecell._evaluation import chunks
from freecell._evaluation import parts as part_format
from freecell._evaluation.folder import Folder

SAMPLE = ROOT / "tests/data/run-v1"
RUN = {"seeds": range(100), "max_steps": 1, "name": "first legal"}
RECHECKED = 8  # finished games that a function plays again


class FirstLegal:
    """Counts the deals that it plays, one step each, and raises once it has played `limit`."""

    def __init__(self, limit=None, error=RuntimeError):
        self.played, self.limit, self.error = 0, limit, error

    def __call__(self, observations, masks):
        if self.played == self.limit:
            raise self.error
        self.played += len(masks)
        return masks.argmax(axis=1)


@pytest.fixture(autouse=True)
def chunks_of_ten(monkeypatch):
    monkeypatch.setattr(chunks, "chunk_size", lambda *_, **__: 10)


def run(out, player=None, **options):
    return fc.evaluate(fc.Policy(player or FirstLegal()), out=out, **RUN | options)


def parts(folder):
    return sorted(folder.glob("*.parquet"))


def snapshot(folder):
    files = [path for path in folder.iterdir() if path.name != ".lock"]
    return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def assert_resumes(folder, deals_left):
    player, expected = FirstLegal(), run(None)
    report = run(folder, player)
    assert player.played == deals_left + (RECHECKED if deals_left < 100 else 0)
    assert report.table == expected.table == fc.Report.load(folder).table
    assert str(report) == str(expected) == str(fc.Report.load(folder))
    assert pq.read_table(folder) == expected.table


def test_a_finished_run_is_not_played_again(tmp_path):
    folder = tmp_path / "runs" / "a [1]"
    run(str(folder))
    before = snapshot(folder)
    assert len(parts(folder)) == 10
    assert (
        run(folder, FirstLegal(limit=RECHECKED), seeds=list(range(100)), threads=1).table
        == run(None).table
    )
    assert snapshot(folder) == before


@pytest.mark.parametrize("error", [RuntimeError, KeyboardInterrupt])
@pytest.mark.parametrize("threads", [0, 1])
def test_a_stopped_run_keeps_its_parts_and_resumes_in_other_chunks(
    error, threads, tmp_path, monkeypatch
):
    with ThreadPoolExecutor(1) as executor, pytest.raises(error):
        run(tmp_path, FirstLegal(30, error), executor=executor if threads else None)
    with pytest.raises(ValueError, match="unfinished, with 30 of 100"):
        fc.Report.load(tmp_path)
    monkeypatch.setattr(chunks, "chunk_size", lambda *_, **__: 23)
    assert_resumes(tmp_path, 70)


def flipped(content, bit):
    index = bit // 8 % len(content)
    return content[:index] + bytes([content[index] ^ 1 << bit % 8]) + content[index + 1 :]


@pytest.mark.parametrize(
    "damage",
    [
        lambda c: b"",
        lambda c: c[:-1],
        lambda c: c[: len(c) // 2],
        lambda c: flipped(c, 800),
        lambda c: flipped(c, -800),
    ],
)
def test_a_damaged_part_is_redone(damage, tmp_path):
    run(tmp_path)
    part = parts(tmp_path)[3]
    part.write_bytes(damage(part.read_bytes()))
    with pytest.raises(ValueError, match=f"{part.name} is damaged"):
        fc.Report.load(tmp_path)
    assert_resumes(tmp_path, 10)


def test_no_flipped_bit_in_a_part_goes_unnoticed(tmp_path):
    run(tmp_path, seeds=range(10), record=True)
    folder, (path,) = Folder.existing(tmp_path), parts(tmp_path)
    whole, stamp = path.read_bytes(), folder._stamp(range(10))
    for bit in range(8 * len(whole)):
        with pytest.raises(part_format.Damaged):
            part_format.decode(flipped(whole, bit), stamp)


def test_a_flipped_bit_never_changes_a_table_of_the_first_release():
    folder, (path,) = Folder.existing(SAMPLE), parts(SAMPLE)
    whole, arguments = path.read_bytes(), (folder._stamp(range(6)), "deal")
    expected = part_format.decode_version_1(whole, *arguments)
    for bit in range(0, 8 * len(whole), 5):
        with contextlib.suppress(part_format.Damaged, part_format.Foreign):
            table = part_format.decode_version_1(flipped(whole, bit), *arguments)
            assert table == expected or len(table) != 6  # The folder checks the length.


def test_a_line_says_what_was_read_and_not_played(tmp_path, capsys):
    run(tmp_path)
    assert capsys.readouterr() == ("", "")
    for read in (100, 90):
        run(tmp_path)
        line = f"freecell: {read} of 100 deals were read from {tmp_path}, and not played\n"
        assert capsys.readouterr() == ("", line)
        parts(tmp_path)[0].unlink()


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    assert run("~/runs/a").table == fc.Report.load("~/runs/a").table
    assert [path.name for path in tmp_path.iterdir()] == ["home"]


def test_a_run_on_boards_keeps_them(tmp_path):
    boards = {"seeds": None, "boards": [fc.Game(deal=number) for number in (1, 2, 1)]}
    expected = run(tmp_path, record=True, **boards).replay(1)
    assert fc.Report.load(tmp_path).replay(1) == expected
    (tmp_path / "_boards.bin").write_bytes(fc.Positions(seeds=range(3)).to_bytes())
    with pytest.raises(ValueError, match=r"_boards\.bin is damaged"):
        fc.Report.load(tmp_path)
    run(tmp_path, FirstLegal(limit=RECHECKED), record=True, **boards)
    assert "3 games on 2 deals" in str(fc.Report.load(tmp_path))


def test_missing_and_overlapping_parts_leave_no_deal_lost_or_doubled(tmp_path, monkeypatch):
    ours, twin = tmp_path / "ours", tmp_path / "twin"
    run(ours)
    monkeypatch.setattr(chunks, "chunk_size", lambda *_, **__: 25)
    run(twin)
    shutil.copy(parts(twin)[1], ours)
    parts(ours)[0].unlink()
    assert_resumes(ours, 10)


def test_a_full_disk_loses_no_finished_part(tmp_path, monkeypatch):
    def fsync(descriptor):
        if len(parts(tmp_path)) == 4:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        with pytest.raises(OSError, match="finished parts are kept") as error:
            run(tmp_path)
    assert error.value.errno == errno.ENOSPC
    assert len([path for path in tmp_path.iterdir() if path.name != ".lock"]) == 4 + 1
    assert_resumes(tmp_path, 60)


@pytest.mark.parametrize(
    "change",
    [
        {"agent": fc.Heuristic({"blockers": 2})},
        {"agent": fc.Policy("random"), "search": None},
        {"seeds": range(21)},
        {"seeds": range(1, 21)},
        {"seeds": range(19, -1, -1)},
        {"seeds": None, "deals": range(1, 21)},
        {"rules": fc.Rules(cells=3)},
        {"search": "best-first"},
        {"max_nodes": 51},
        {"beam_width": 3},
        {"autoplay": "off"},
        {"record": True},
        {"repeats": 2},
        {"name": "other"},
    ],
    ids=lambda change: next(iter(change)),
)
@pytest.mark.filterwarnings("ignore:.*has no effect")
def test_a_folder_of_a_different_run_is_refused_and_untouched(change, tmp_path):
    first = {"agent": fc.Heuristic({"blockers": 1}), "seeds": range(20), "out": tmp_path}
    first |= {"search": "beam", "beam_width": 2, "max_nodes": 50}
    fc.evaluate(**first)
    before = snapshot(tmp_path)
    with pytest.raises(ValueError, match="different run"):
        fc.evaluate(**first | change)
    assert snapshot(tmp_path) == before


def test_what_is_not_this_runs_is_refused_and_untouched(tmp_path):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    run(ours)
    run(theirs, name="another")
    shutil.copy(parts(theirs)[5], ours)
    (theirs / "_run.json").unlink()
    before = snapshot(ours), snapshot(theirs)
    for out, cause in [(ours, "not that part"), (theirs, "no _run.json"), (parts(ours)[0], "file")]:
        with pytest.raises(ValueError, match=cause):
            run(out)
    assert (snapshot(ours), snapshot(theirs)) == before


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda text: text[:50], "damaged"),
        (lambda text: "[]", "damaged"),
        (lambda text: text.replace('"count"', '"cuont"'), "damaged"),
        (lambda text: text.replace('"format_version": 4', '"format_version": 99'), "upgrade"),
    ],
)
def test_an_unreadable_record_is_refused(edit, cause, tmp_path):
    run(tmp_path)
    record = tmp_path / "_run.json"
    record.write_text(edit(record.read_text()))
    for call in (run, fc.Report.load):
        with pytest.raises(ValueError, match=cause):
            call(tmp_path)


def test_another_release_reads_a_run_but_does_not_add_to_it(tmp_path, monkeypatch):
    run(tmp_path)
    monkeypatch.setattr(fc._core, "__version__", "99.0")
    assert fc.Report.load(tmp_path).settings["version"] == fc.__version__
    with pytest.raises(ValueError, match="version is"):
        run(tmp_path)


def test_the_stored_sample_opens():
    assert json.loads((SAMPLE / "_run.json").read_text())["format_version"] == 1
    report = fc.Report.load(SAMPLE)
    assert report.table["deal"].to_pylist() == list(range(11980, 11986))
    assert report.counts == {"solved": 5, "unsolvable": 1, "stuck": 0, "unknown": 0}
    assert "5 of 6 deals" in str(report)
    again = fc.evaluate(fc.Heuristic("tuned"), deals=range(11980, 11986), max_nodes=1)
    assert fc.compare(report, again).only_first == 5


def test_the_stored_samples_of_version_2_open():
    """Both are of `Policy("random")` on the boards of deals 1, 617 and 1, twice each."""
    folder = SAMPLE.with_name("run-v2")
    pickled = pickle.loads(folder.with_suffix(".pickle").read_bytes())
    for report in (fc.Report.load(folder), pickled):
        assert "of 6 games on 2 deals" in str(report)
        assert report.table["repeat"].to_pylist() == [0, 1] * 3
        game, row = fc.Game(deal=617, autoplay="safe"), report.table.to_pylist()[3]
        for action in row["actions"]:
            game.play(action)
        assert (report.replay(3), row["moves"]) == (game, game.moves) != (game, 0)
    for value in (pickled, pickled.transitions()):
        assert b"freecell._" not in pickle.dumps(value)


def test_a_run_of_the_first_release_is_not_resumed(tmp_path):
    folder = shutil.copytree(SAMPLE, tmp_path / "run")
    before, budget = snapshot(folder), fc.Report.load(folder).settings["max_nodes"]
    with pytest.raises(ValueError, match=r"a run of freecell 0\.1\.0"):
        fc.evaluate(fc.Heuristic("tuned"), deals=range(11980, 11986), max_nodes=budget, out=folder)
    assert snapshot(folder) == before


def test_a_folder_takes_one_run_at_a_time(tmp_path):
    with pytest.raises(ValueError, match="in use"):
        run(tmp_path, lambda observations, masks: run(tmp_path))
    assert_resumes(tmp_path, 100)


def is_in_use(folder):
    """Whether another process finds the folder locked."""
    code = "import sys, filelock; filelock.FileLock(sys.argv[1]).acquire(blocking=False)"
    command = [sys.executable, "-c", code, folder / ".lock"]
    return b"Timeout" in subprocess.run(command, capture_output=True).stderr


@pytest.mark.linux
def test_the_lock_holds_when_its_process_copies_the_folder(tmp_path):
    def back_up(observations, masks):
        shutil.copytree(tmp_path / "run", tmp_path / "copy")
        assert is_in_use(tmp_path / "run")
        return masks.argmax(axis=1)

    run(tmp_path / "run", back_up, seeds=[0])


@pytest.mark.linux
def test_a_forked_worker_neither_frees_the_folder_nor_keeps_it(tmp_path):
    def fork_a_worker(observations, masks):
        pool.submit(int).result()
        with pytest.raises(ValueError, match="in use"):
            run(tmp_path, seeds=[0])
        return masks.argmax(axis=1)

    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        first = run(tmp_path, fork_a_worker, seeds=[0])
        assert run(tmp_path, seeds=[0]).table == first.table


class Checkpoint:
    def __init__(self, seed):
        self.scores = np.random.default_rng(seed).random(260)

    def __call__(self, observations, masks):
        return masks * self.scores


class SeenCheckpoint(Checkpoint):
    def _freecell_weights(self):
        return [self.scores]


def test_other_weights_never_resume_a_run_where_they_can_be_seen(tmp_path):
    player = SeenCheckpoint(0)
    first = run(tmp_path, player)
    assert run(tmp_path, SeenCheckpoint(0)).table == first.table
    player.scores[259] += 1e-9
    with pytest.raises(ValueError, match="different run: weights_hash is"):
        run(tmp_path, player)


@pytest.mark.parametrize("options", [{}, {"repeats": 3, "record": True}])
def test_any_other_function_that_has_changed_is_refused(options, tmp_path):
    options = {"max_steps": 50, "seeds": range(20), "rules": {"ranks": 6}} | options
    first = run(tmp_path, Checkpoint(0), **options)
    with ThreadPoolExecutor(1) as executor:
        assert run(tmp_path, Checkpoint(0), **options, executor=executor).table == first.table
    parts(tmp_path)[-1].unlink()
    before = snapshot(tmp_path)
    for player, cause in [(Checkpoint(1), "games otherwise"), (FirstLegal(0), "not be checked")]:
        with pytest.raises(ValueError, match=cause):
            run(tmp_path, player, **options)
    assert snapshot(tmp_path) == before


def test_other_code_on_the_same_weights_is_refused(tmp_path):
    class Reversed(SeenCheckpoint):
        def __call__(self, observations, masks):
            return -super().__call__(observations, masks)

    run(tmp_path, SeenCheckpoint(0), max_steps=50, record=True)
    with pytest.raises(ValueError, match="games otherwise"):
        run(tmp_path, Reversed(0), max_steps=50, record=True)


@pytest.mark.parametrize("is_loaded", [False, True])
def test_a_report_never_reads_a_later_run_in_its_folder(is_loaded, tmp_path):
    options = {"max_steps": 50, "rules": {"ranks": 6}, "record": True}
    first = run(tmp_path / "run", Checkpoint(0), **options)
    first = fc.Report.load(tmp_path / "run") if is_loaded else first
    shutil.rmtree(tmp_path / "run")
    with pytest.raises(ValueError, match="deleted or replaced after this report was made"):
        first.replay(0)
    later = run(tmp_path / "run", Checkpoint(1), **options)
    for read in (lambda: fc.compare(first, later), lambda: first.table, first.mistakes):
        with pytest.raises(ValueError, match="deleted or replaced"):
            read()


def test_a_function_that_answers_to_any_name_is_a_plain_function(tmp_path):
    assert run(tmp_path, mock.Mock(side_effect=FirstLegal())).settings == run(None).settings


def test_a_saved_report_is_a_run_that_loads_and_resumes(tmp_path):
    report = run(None)
    for _ in range(2):
        report.save(tmp_path / "new" / "run")
    assert_resumes(tmp_path / "new" / "run", 0)


@pytest.mark.parametrize("name", ["run-v1", "run-v2"])
def test_the_run_of_any_release_can_be_saved(name, tmp_path):
    report = fc.Report.load(SAMPLE.with_name(name))
    report.save(tmp_path)
    again = fc.Report.load(tmp_path)
    assert (again.table, again.settings, str(again)) == (report.table, report.settings, str(report))


def test_saving_never_replaces_other_results(tmp_path):
    action = fc.Game(seed=0, autoplay="safe").legal_actions()[0]
    fc.Report.from_actions([[action]], seeds=[0]).save(tmp_path)
    before = snapshot(tmp_path)
    for other, cause in [
        (fc.Report.from_actions([[]], seeds=[0]), "other games"),
        (run(None), "different run"),
    ]:
        with pytest.raises(ValueError, match=cause):
            other.save(tmp_path)
    for folder in ("", None, parts(tmp_path)[0]):
        with pytest.raises(ValueError, match="folder"):
            other.save(folder)
    assert snapshot(tmp_path) == before


def test_a_report_outlives_a_change_of_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = run("relative")
    monkeypatch.chdir(tmp_path.parent)
    assert len(report.table) == 100


def start_run(folder, arguments):
    code = f"import sys, time, freecell as fc; fc.evaluate({arguments}, out=sys.argv[1])"
    return subprocess.Popen([sys.executable, "-c", code, folder], stderr=subprocess.PIPE, text=True)


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.002)


def test_a_killed_run_resumes(tmp_path, monkeypatch):
    monkeypatch.undo()
    options = {"seeds": range(30_000), "max_steps": 1, "name": "first legal"}
    # The last chunk is smaller, and never finishes in the process that is to be killed.
    act = "lambda _, masks: masks.argmax(axis=1) if len(masks) == 4096 else time.sleep(600)"
    arguments = f"fc.Policy({act}, observation='cards'), **{options}"
    with start_run(tmp_path, arguments) as process:
        wait_until(lambda: len(parts(tmp_path)) >= 2, process)
        process.kill()
    kept, player = len(pq.read_table(tmp_path)), FirstLegal()
    policy = fc.Policy(player, observation="cards")
    resumed = fc.evaluate(policy, out=tmp_path, **options)
    assert player.played == 30_000 - kept + RECHECKED
    assert resumed.table == pq.read_table(tmp_path) == fc.evaluate(policy, **options).table


@pytest.mark.linux
def test_ctrl_c_stops_a_native_search_and_frees_its_folder(tmp_path):
    # Searching for the worst position first would take hours.
    options = {"agent": fc.Heuristic({"cards_left": -1}), "seeds": range(10**9), "max_nodes": 10**5}
    arguments = "fc.Heuristic({'cards_left': -1}), seeds=range(10**9), max_nodes=10**5"
    with start_run(tmp_path, arguments) as process:
        try:
            wait_until((tmp_path / "_run.json").exists, process)
            with pytest.raises(ValueError, match="in use"):
                fc.evaluate(**options, out=tmp_path)
            time.sleep(0.1)
            process.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in process.communicate(timeout=20)[1]
        finally:
            process.kill()


def test_the_step_cost_is_part_of_a_best_first_run(tmp_path):
    options = {"seeds": [1], "max_nodes": 5, "out": tmp_path}
    fc.evaluate(fc.Heuristic("tips"), **options)
    with pytest.raises(ValueError, match="step_cost is"):
        fc.evaluate(fc.Heuristic("tips", step_cost=9), **options)
