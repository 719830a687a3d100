"""Fits the engines to the machine."""

from dataclasses import dataclass

from bot.config import Config

# The engine refuses more, and would then find no move at all.
MOST_HASH_MB, MOST_THREADS = 65_536, 256
# Beside an external engine, whose options those are, the built-in one needs little.
SUBSTITUTE_HASH_MB = 16


@dataclass(frozen=True)
class Machine:
    cores: int
    memory_mb: int


@dataclass(frozen=True)
class Capacity:
    hash_mb: int  # for each game
    threads: int  # for each game
    searches: int  # at once


def fit_capacity(config: Config, machine: Machine) -> Capacity:
    """The hash of all games gets at most half the memory, and their threads at most the cores."""
    wanted, games = config.engine.uci_options, config.challenge.concurrency
    # Correspondence games take turns at one more engine.
    hash_tables = games + ("correspondence" in config.challenge.time_controls)
    hash_mb = max(1, min(wanted.hash, machine.memory_mb // 2 // hash_tables, MOST_HASH_MB))
    threads = max(1, min(wanted.threads, machine.cores // games, MOST_THREADS))
    searches = machine.cores // threads
    if config.engine.external:
        return Capacity(min(hash_mb, SUBSTITUTE_HASH_MB), 1, searches)
    return Capacity(hash_mb, threads, searches)
