"""`python -m kernel_build.sanitize PYTEST_ARGUMENT...`: run tests under the sanitizers.

Cython's own bounds checks ignore C arrays, so AddressSanitizer and UBSan stand in for them.
"""

import os
import subprocess
import sys

from kernel_build.checkout import build_in_place


def main() -> None:
    build_in_place(["sanitized"])
    compiler = os.environ.get("CC", "cc")
    runtime = subprocess.check_output([compiler, "-print-file-name=libasan.so"], text=True).strip()
    environment = os.environ | {
        "ZEITNOT_KERNEL": "sanitized",
        # Python itself is not instrumented, so the runtime has to be loaded ahead of it.
        "LD_PRELOAD": runtime,
        "PYTHONMALLOC": "malloc",
        "ASAN_OPTIONS": "detect_leaks=0",
        "UBSAN_OPTIONS": "print_stacktrace=1",
    }
    # A sanitizer's report must reach the terminal before it ends the process.
    pytest = [sys.executable, "-m", "pytest", "-q", "--capture=sys", *sys.argv[1:]]
    sys.exit(subprocess.call(pytest, env=environment))


if __name__ == "__main__":
    main()
