from __future__ import annotations

from typing import NamedTuple

from . import _core


class DeviceInfo(NamedTuple):
    """A device. It can be used if `problem` is empty."""

    name: str
    description: str
    total_bytes: int
    free_bytes: int
    problem: str


def devices() -> list[DeviceInfo]:
    """The CPU, then each GPU. If there is none, or the build is CPU-only, a `problem` says so."""
    return [DeviceInfo(*row) for row in _core.devices()]


def release_memory() -> None:
    """Frees the working storage that is kept for later sorts, which is 4 GiB at most."""
    _core.release_memory()
