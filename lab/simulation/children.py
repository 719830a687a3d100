"""Tells when a loop's child processes can do nothing more without time passing."""

import asyncio

import psutil


class Children:
    """A child that sleeps counts as idle, so an engine thinks in no time, and hangs for ever.

    Writing to a child's input wakes it before the call returns. This is exact only for a child with
    one thread.
    """

    def __init__(self) -> None:
        self._running: dict[asyncio.SubprocessTransport, psutil.Process | None] = {}

    def add(self, transport: asyncio.SubprocessTransport) -> None:
        try:
            self._running[transport] = psutil.Process(transport.get_pid())
        except psutil.NoSuchProcess:
            self._running[transport] = None

    def are_idle(self) -> bool:
        """A child that has ended counts as working until the loop has heard of that."""
        self._running = {
            transport: process
            for transport, process in self._running.items()
            if transport.get_returncode() is None
        }
        try:
            return all(p and p.status() == psutil.STATUS_SLEEPING for p in self._running.values())
        except psutil.NoSuchProcess:
            return False
