"""`evaluate` on a real Dask cluster of worker processes."""

import os
import signal
import threading
import time

import dask
import pytest
from distributed import Client, LocalCluster, get_worker
from doc_blocks import ROOT, run_page

import freecell as fc


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        yield client


def tasks_held(client):
    return client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))


def assert_drains(client):
    deadline = time.monotonic() + 60
    while tasks_held(client):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_worker_killed_mid_run_loses_no_deal(client, tmp_path):
    victim = next(iter(client.run(os.getpid).values()))
    seen = {}

    def kill_once_parts_arrive():
        while len(list(tmp_path.glob("*.parquet"))) < 3:
            time.sleep(0.005)
        os.kill(victim, signal.SIGKILL)
        seen["parts"] = len(list(tmp_path.glob("*.parquet")))

    tuned = fc.Heuristic("tuned")
    agent = fc.Heuristic(lambda positions: positions.features()[:, :12].sum(axis=1))
    options = {"seeds": range(20_000), "search": "greedy", "max_steps": 30, "name": "lambda"}
    killer = threading.Thread(target=kill_once_parts_arrive, daemon=True)
    killer.start()
    report = fc.evaluate(agent, executor=client, out=tmp_path, **options)
    killer.join()
    assert seen["parts"] < len(list(tmp_path.glob("*.parquet")))
    assert victim not in client.run(os.getpid).values()
    assert report.table == fc.evaluate(agent, **options).table
    native = {"seeds": range(1000)}
    assert fc.evaluate(tuned, executor=client, **native).table == fc.evaluate(tuned, **native).table
    assert_drains(client)


def test_a_repeated_call_is_played_again(client, tmp_path):
    log = tmp_path / "calls"

    def act(observations, masks):
        with log.open("a") as file:
            file.write("." * len(masks))
        return masks.argmax(axis=1)

    for executor in (client, client, client.get_executor()):
        fc.evaluate(fc.Policy(act), seeds=range(600), max_steps=1, executor=executor)
    assert len(log.read_text()) == 3 * 600


def test_an_error_stops_the_run_and_cancels_its_tasks(client):
    def slow_to_fail(positions):
        time.sleep(0.5)
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        fc.evaluate(fc.Heuristic(slow_to_fail), seeds=range(10**6), executor=client)
    assert_drains(client)
    assert client.submit(abs, -1).result() == 1


def waiting_for(count, folder, name):
    """A policy that sleeps until `count` different values of `name()` have been in it at once."""

    def act(_, masks):
        (folder / str(name())).touch()
        deadline = time.monotonic() + 240
        while not (folder / "full").exists():
            assert time.monotonic() < deadline
            if len(os.listdir(folder)) >= count:
                (folder / "full").touch()
            else:
                time.sleep(0.2)
        return masks.argmax(axis=1)

    return fc.Policy(act, observation="cards")


@pytest.fixture
def no_stealing():
    with dask.config.set({"distributed.scheduler.work-stealing": False}):
        yield {
            "host": "127.0.0.1",
            "dashboard_address": None,
            "processes": False,
            "protocol": "tcp",
        }


def test_a_run_fills_every_slot(no_stealing, tmp_path):
    policy = waiting_for(40, tmp_path, threading.get_ident)
    with (
        LocalCluster(n_workers=4, threads_per_worker=10, **no_stealing) as cluster,
        Client(cluster) as client,
    ):
        assert len(fc.evaluate(policy, seeds=range(50), max_steps=1, executor=client)) == 50
        assert not [name for name in cluster.scheduler.worker_plugins if "freecell" in name]


def test_a_run_grows_an_adaptive_cluster(no_stealing, tmp_path):
    policy = waiting_for(3, tmp_path, lambda: get_worker().id)
    with (
        LocalCluster(n_workers=0, threads_per_worker=1, **no_stealing) as cluster,
        Client(cluster) as client,
    ):
        cluster.adapt(minimum=0, maximum=3, target_duration="1s", interval="100ms")
        assert len(fc.evaluate(policy, seeds=range(400), max_steps=1, executor=client)) == 400


def test_a_lost_scheduler_is_named_and_the_run_resumes(no_stealing, tmp_path):
    def act(_, masks):
        time.sleep(0.05)
        return masks.argmax(axis=1)

    def close_once_parts_arrive():
        while len(list(tmp_path.glob("*.parquet"))) < 2:
            time.sleep(0.01)
        cluster.sync(cluster.scheduler.close)

    options = {"seeds": range(3000), "max_steps": 1, "name": "slow", "out": tmp_path}
    with LocalCluster(n_workers=1, threads_per_worker=1, **no_stealing) as cluster:
        threading.Thread(target=close_once_parts_arrive, daemon=True).start()
        with (
            Client(cluster.scheduler_address, timeout=5) as client,
            pytest.raises(
                ConnectionError, match=r"scheduler at tcp://127.0.0.1:\d+ was lost.*resume"
            ),
        ):
            fc.evaluate(fc.Policy(act), executor=client, **options)
    assert len(fc.evaluate(fc.Policy(act), **options)) == 3000


def test_the_page_runs(tmp_path):
    run_page(ROOT / "docs/evaluation.md", tmp_path)


def test_a_trained_heuristic_goes_to_the_workers(client):
    mine = fc.train_value(2000, rules={"ranks": 4})
    options = {"seeds": range(40), "rules": {"ranks": 7}, "search": "greedy"}
    assert fc.evaluate(mine, executor=client, **options).table == fc.evaluate(mine, **options).table
