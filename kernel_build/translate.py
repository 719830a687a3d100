"""Runs Cython, and points its errors and the C's line numbers back at the kernel's files."""

import contextlib
import io
import re
from pathlib import Path

from Cython.Compiler.Main import compile_single
from Cython.Compiler.Options import CompilationOptions

from kernel_build.source import KernelSourceError
from kernel_build.unit import Unit

DIRECTIVES = {
    "auto_pickle": False,
    "binding": False,
    "boundscheck": False,
    "cdivision": True,
    "infer_types": True,
    "language_level": 3,
    "wraparound": False,
}


def translate(unit: Unit, pyx: Path) -> str:
    """Write the unit to `pyx`, and return it as C."""
    pyx.parent.mkdir(parents=True, exist_ok=True)
    pyx.write_text(unit.text)
    options = CompilationOptions(compiler_directives=DIRECTIVES, emit_linenums=True)
    with contextlib.redirect_stderr(io.StringIO()) as report:
        result = compile_single(str(pyx), options, pyx.stem)
    if result.num_errors:
        errors = re.findall(r"^(?!warning).*\.pyx:(\d+):\d+: (.*)", report.getvalue(), re.MULTILINE)
        located = dict.fromkeys(f"{unit.origin(int(line))}: {reason}" for line, reason in errors)
        raise KernelSourceError("\n".join(located) or report.getvalue())

    def relocate(directive: re.Match[str]) -> str:
        path, line = unit.origin(int(directive[1]))
        return f'#line {line} "{path.as_posix()}"'

    code = re.sub(r'#line (\d+) ".*\.pyx"', relocate, Path(result.c_file).read_text())
    # Cython's `inline` is only a hint, but specialising on constant arguments must always happen.
    own_inline_function = rf"static CYTHON_INLINE(?= [^(\n]*__pyx_f_\d+{pyx.stem}_)"
    return re.sub(own_inline_function, "static inline __attribute__((always_inline))", code)
