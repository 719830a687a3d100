"""Zeitnot as it was at another commit, to play against."""

import io
import shlex
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from lab.errors import LabError

CHECKOUT = Path(__file__).parents[2]
BUILDS = CHECKOUT / "runs" / "builds"


def _git(*arguments: str) -> bytes:
    run = subprocess.run(["git", *arguments], cwd=CHECKOUT, capture_output=True, check=False)
    if run.returncode:
        raise LabError(f"git {' '.join(arguments)}: {run.stderr.decode().strip()}")
    return run.stdout


def command_at(revision: str) -> str:
    """Build the engine at a git revision, once, and return the command that runs it."""
    tree = _git("rev-parse", "--verify", "--end-of-options", f"{revision}:engine").decode()
    folder = BUILDS / tree[:12]
    if not folder.exists():
        BUILDS.mkdir(parents=True, exist_ok=True)
        partial = Path(tempfile.mkdtemp(dir=BUILDS))
        archive = _git("archive", revision, "engine", "kernel_build")
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(partial, filter="data")
        if subprocess.call([sys.executable, "-m", "kernel_build"], cwd=partial):
            raise LabError(f"the engine does not build at {revision}")
        partial.rename(folder)
    return shlex.join(["env", f"PYTHONPATH={folder}", sys.executable, "-P", "-m", "engine.uci"])
