"""The compiled builds of `lab.kernel`."""
