"""`python -m kernel_build [BUILD...]`: compile the kernel inside the checkout."""

import sys

from kernel_build.checkout import build_in_place

build_in_place(sys.argv[1:])
