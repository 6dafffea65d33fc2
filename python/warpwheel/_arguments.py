"""Checks of the keywords that the calls share."""

from __future__ import annotations

import operator
from typing import Any, SupportsIndex, TypedDict

#: A name such as "cuda:1", or a device of PyTorch or CuPy.
Device = Any


class Placement(TypedDict, total=False):
    device: Device
    threads: int
    memory: int | str | None


def natural(value: SupportsIndex, name: str, limit: int = 2**32) -> int:
    number = operator.index(value)
    if not 0 <= number < limit:
        raise ValueError(f"{name} must be from 0 to {limit - 1}, not {number}")
    return number


def choice(value: str, name: str, *choices: str) -> int:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return choices.index(value)


def device_name(device: Device) -> str:
    return f"cuda:{device.id}" if hasattr(device, "id") else str(device)


def placement(
    device: Device, threads: int, memory: int | str | None
) -> tuple[str | None, int, str | None]:
    return (
        None if device is None else device_name(device),
        natural(threads, "threads", 4097),
        None if memory is None else str(memory),
    )
