"""Runs jobs on local processes, or on a Dask cluster."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, ProcessPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from multiprocessing.queues import SimpleQueue
from typing import Annotated, TypeVar

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from lab.errors import LabError

Job = TypeVar("Job")
Result = TypeVar("Result")

CORES = os.cpu_count() or 1
WorkersOption = Annotated[int, typer.Option(min=1, help="Jobs to run at once.")]
ClusterOption = Annotated[
    str | None,
    typer.Option(help="A Dask scheduler's address. Its workers need the checkout and the engines."),
]


def _pin(free_cores: "SimpleQueue[int]") -> None:
    if sys.platform == "linux":
        os.sched_setaffinity(0, {free_cores.get()})


def _local_pool(workers: int) -> Executor:
    """With a worker for each core, pin them: waking an engine on another core is slow."""
    cores = os.sched_getaffinity(0) if sys.platform == "linux" else set()
    if workers != len(cores):
        return ProcessPoolExecutor(workers)
    free_cores: SimpleQueue[int] = multiprocessing.SimpleQueue()
    for core in cores:
        free_cores.put(core)
    return ProcessPoolExecutor(workers, initializer=_pin, initargs=(free_cores,))


@contextmanager
def _executor(workers: int, cluster: str | None) -> Iterator[Executor]:
    if cluster is None:
        with _local_pool(workers) as pool:
            yield pool
        return
    try:
        from distributed import Client
    except ImportError:
        raise LabError("a cluster needs Dask: pip install -e '.[cluster]'") from None
    try:
        client = Client(cluster, timeout=10)
    except (OSError, ValueError) as error:
        raise LabError(f"no Dask scheduler answers at {cluster}: {error}") from None
    with client, client.get_executor(pure=False) as pool:
        yield pool


def run_jobs(
    work: Callable[[Job], Result], jobs: Iterable[Job], workers: int, cluster: str | None = None
) -> Generator[Result, None, None]:
    """Yield results as they finish. Jobs are drawn as needed, so `jobs` may be endless."""
    waiting = iter(jobs)
    with _executor(workers, cluster) as pool:
        running = {pool.submit(work, job) for job in islice(waiting, workers)}
        while running:
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            for future in finished:
                yield future.result()
                running |= {pool.submit(work, job) for job in islice(waiting, 1)}


def progress_bar() -> Progress:
    """A bar on standard error, which leaves standard output to the results."""
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    return Progress(*columns, console=Console(stderr=True), refresh_per_second=1)
