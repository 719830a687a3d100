import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def files_under(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder) for path in found if not path.name.startswith(".")}


def test_every_file_of_the_pages_is_packaged(tmp_path):
    """This step of the build chooses the files of both the wheel and the sdist."""
    command = [sys.executable, "setup.py", "--quiet", "build_py", "--build-lib", tmp_path]
    subprocess.run(command, cwd=CHECKOUT, check=True)
    assert files_under(tmp_path / "bot/web") == files_under(CHECKOUT / "bot/web")
