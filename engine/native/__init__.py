"""The compiled builds of the kernel, and the choice between them."""
