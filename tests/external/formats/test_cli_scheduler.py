"""`--scheduler`, on a Dask cluster of our own on loopback."""

import json
import subprocess
import sys

from distributed import LocalCluster


def test_a_function_from_the_current_folder_runs_on_workers_that_lack_it(tmp_path):
    source = "def score(positions):\n    return -positions.features(['free_cells'])[:, 0]\n"
    (tmp_path / "mine.py").write_text(source)

    def evaluate(*options):
        line = "-m freecell evaluate mine:score --seeds 0-99 --ranks 6 --max-nodes 20 --json"
        command = [sys.executable, *line.split(), *options]
        return json.loads(subprocess.check_output(command, cwd=tmp_path)) | {"seconds": None}

    with LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        assert evaluate("--scheduler", cluster.scheduler_address) == evaluate()
        assert cluster.scheduler.n_tasks > 0
