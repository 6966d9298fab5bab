"""A job on its way to a worker."""

import operator
from typing import Any

from freecell._evaluation.chunks import GamesToPlay
from freecell._evaluation.job import Job
from freecell._evaluation.tables import Results


class Parcel:
    """Carries a job by cloudpickle, so that lambdas travel, but only if it leaves the process."""

    def __init__(self, job: Job | None, pickled: bytes | None = None) -> None:
        self._job, self._pickled = job, pickled

    def pickled(self) -> bytes:
        import cloudpickle

        if self._pickled is None:
            try:
                self._pickled = cloudpickle.dumps(self._job)
            except Exception as error:
                raise ValueError(f"the agent cannot be pickled for the workers: {error}") from error
        return self._pickled

    def __reduce__(self) -> tuple[Any, ...]:
        return Parcel, (None, self.pickled())

    def play(self, games: GamesToPlay) -> Results:
        """One task."""
        import cloudpickle

        from freecell._evaluation.thread_limits import limited

        # Unpickling inside the task makes a missing module an error, not a dead worker.
        job: Job = self._job or cloudpickle.loads(self.pickled())
        if not job.runs_python:
            return job.play(games)
        # Otherwise each task's matrix products would start a thread for every core.
        with limited(operator.index(job.threads or 1)):
            return job.play(games)
