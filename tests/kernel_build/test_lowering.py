import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from textwrap import dedent

import pytest
from setuptools.errors import PlatformError

from kernel_build.command import installed_builds
from kernel_build.source import KernelSourceError, read_modules
from kernel_build.toolchain import host_builds, portable_builds, require_build_tools
from kernel_build.translate import translate
from kernel_build.unit import join_kernel

KERNEL = Path(__file__).parents[2] / "engine" / "kernel"
IMPORTS = "from typing import Final\nfrom .dialect import *\nfrom .intrinsics import divide\n"


@pytest.fixture
def compile_sample(tmp_path):
    """Writes a package around one kernel file, whose own lines start at 4, and returns its C."""

    def compile_sample(source, variant=0):
        package = tmp_path / "sample"
        package.mkdir()
        for name in ("dialect.py", "intrinsics.py"):
            shutil.copy(KERNEL / name, package)
        (package / "code.py").write_text(IMPORTS + dedent(source).lstrip("\n"))
        return translate(join_kernel(package, variant), tmp_path / "compiled.pyx")

    return compile_sample


def test_every_form_means_the_same_compiled_and_interpreted(compile_sample, tmp_path):
    code = compile_sample("""
        LOW_BYTE: Final[U64] = 0xFF
        SIZES: Final[tuple[Int, ...]] = (3, -5)
        GRID = array(I16, 2, 3)

        @struct
        class Pair:
            cells = array(Int, 2)
            total: U64

        PAIRS = array(Pair, 2)

        @inline
        def fill(pair: Pair, cells: Array[Int]) -> None:
            cells[0] = divide(SIZES[1], 2)
            for square in squares(LOW_BYTE << 48):
                if square == 50:
                    continue
                pair.total += square

        @exported
        def run() -> list[int]:
            same = PAIRS[0]
            with nogil():
                fill(same, tail(same.cells, 1))
            copy(PAIRS[1], PAIRS[0])
            same.total = 0
            GRID[1][2] = cast(I16, 40_000)
            return [LOW_BYTE << 48, PAIRS[1].total, PAIRS[0].total, PAIRS[1].cells[1], GRID[1][2]]
    """)
    (tmp_path / "compiled.c").write_text(code)
    flags = ["-shared", "-fPIC", f"-I{KERNEL}", f"-I{sysconfig.get_path('include')}"]
    flags += ["-undefined", "dynamic_lookup"] if sys.platform == "darwin" else []
    subprocess.run(["cc", *flags, "compiled.c", "-o", "compiled.so"], cwd=tmp_path, check=True)
    script = "import compiled, sample.code; print(compiled.run()); print(sample.code.run())"
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.splitlines() == [str([0xFF << 48, 362, 0, -2, -25536])] * 2
    assert f'#line 17 "{tmp_path}/sample/code.py"' in code


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("SIZE: Final = 3", "code.py:4: write a constant with its type"),
        ("SIZE: Final[Int] = 1 << 40", "code.py:4: 1099511627776 does not fit Int"),
        ("A: Final[Int] = 1\nA: Final[Int] = 2", r"code.py:5: A is already defined at .*code.py:4"),
        ("import os", "code.py:4: not one of the kernel's forms"),
        ("def plain() -> None: ...", "code.py:4: not one of the kernel's forms"),
        ("@kernel\ndef f(x) -> Int:\n  return x", "code.py:5: a type annotation is missing"),
        ("@kernel\ndef f(x: int) -> Int:\n  return x", "code.py:5: int is not a kernel type"),
        ("@kernel\ndef f(x: Int) -> Int:\n  return x // 2", "code.py:6: .*use divide"),
        ("@kernel\ndef f(x: Int) -> U64:\n  return 1 << x", "code.py:6: .*32 bits"),
        ("@kernel\ndef f(x: Int) -> Int:\n  return [x][0]", "code.py:6: .*cannot use List"),
        ("@kernel\ndef f(x: Int) -> Int:\n  raise x", "code.py:6: .*Raise statement"),
        ("@kernel\ndef f(x: U64) -> None:\n  for s in squares(x):\n    y = z", "code.py:7: .*z"),
        (
            "@struct\nclass S:\n  a: U64\n@exported\ndef f(s: S) -> None:\n  assign(S, s, {})",
            "code.py:9: S is not a struct of Int",
        ),
        ("def (", "code.py:4: invalid syntax"),
    ],
)
def test_any_other_form_is_refused_with_its_file_and_line(compile_sample, source, message):
    with pytest.raises(KernelSourceError, match=message):
        compile_sample(f"{source}\n@exported\ndef run() -> None:\n  f(1)")


@pytest.mark.parametrize(("variant", "kept"), [(0, "usual"), (1, "special")])
def test_a_build_has_only_its_own_variants_branches_fields_and_functions(
    compile_sample, variant, kept
):
    source = """
        VARIANT: Final[Int] = built_variant()
        IS_SPECIAL: Final[bool] = VARIANT in (1, 2)

        @struct
        class Box:
            common: Int
            if IS_SPECIAL:
                special_field: Int
            else:
                usual_field: Int

        @inline
        def special_rule(box: Box) -> bool:
            return box.special_field > 0

        @inline
        def usual_rule(box: Box) -> bool:
            return box.usual_field > 0

        @exported
        def run() -> bool:
            box = Box()
            if IS_SPECIAL and special_rule(box):
                return True
            if VARIANT != 0:
                return special_rule(box) if IS_SPECIAL else usual_rule(box)
            return IS_SPECIAL or usual_rule(box)
    """
    code = compile_sample(source, variant)
    assert set(re.findall(r"(usual|special)_(?:rule|field)", code)) == {kept}


def write_files(folder, sources):
    for name, source in sources.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(source)


def test_files_in_subfolders_are_joined_after_those_that_they_import(tmp_path):
    sources = {
        "api.py": "from .one.same import A",
        "one/__init__.py": "",
        "one/same.py": "from ..two.same import B",
        "two/same.py": "from .types import C",
        "two/types.py": "from ..dialect import Int",
    }
    write_files(tmp_path, sources)
    order = [module.path.relative_to(tmp_path).as_posix() for module in read_modules(tmp_path)]
    assert order == ["two/types.py", "two/same.py", "one/same.py", "api.py"]


def test_a_circle_of_imports_across_folders_is_named(tmp_path):
    write_files(tmp_path, {"a/x.py": "from ..b.y import Y", "b/y.py": "from ..a.x import X"})
    with pytest.raises(KernelSourceError, match=r"circular imports: a/x\.py -> b/y\.py -> a/x"):
        read_modules(tmp_path)


def test_a_missing_compiler_says_what_to_install(monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    with pytest.raises(PlatformError, match=r"(?s)no-such-compiler is missing.*build-essential"):
        require_build_tools()


def test_an_install_compiles_the_hosts_build_and_the_most_portable_or_else_all(monkeypatch):
    monkeypatch.delenv("ZEITNOT_BUILDS", raising=False)
    assert set(installed_builds()) == {host_builds()[0], portable_builds()[0]}
    monkeypatch.setenv("ZEITNOT_BUILDS", "all")
    assert installed_builds() == portable_builds()
    monkeypatch.setenv("ZEITNOT_BUILDS", "v9")
    with pytest.raises(PlatformError, match="set it to `all`"):
        installed_builds()
