"""Device memory that is allocated once and freed with its owner, on whichever thread that happens."""

import weakref
from typing import Any

import numpy as np

from edgetab.core.types import Array
from edgetab.runtime.tensorrt.cuda import Driver, Release, current


class Arena:
    """One session's stream, and everything else that it holds on the device. Make it with the context current."""

    def __init__(self, driver: Driver) -> None:
        self.driver = driver
        self._releases: list[Release] = []
        weakref.finalize(self, _release_all, driver, self._releases)
        self.stream = self.own(driver.stream())

    def own[Resource](self, made: tuple[Resource, Release]) -> Resource:
        self._releases.append(made[1])
        return made[0]


def _release_all(driver: Driver, releases: list[Release]) -> None:
    with current(driver):
        while releases:
            releases.pop()()


class Buffer:
    """Room for a tensor's largest shape. It gets pinned host memory only if the host ever touches it."""

    def __init__(self, arena: Arena, dtype: Any, largest: tuple[int, ...]) -> None:
        self.dtype, self.size = np.dtype(dtype), int(np.prod(largest)) * np.dtype(dtype).itemsize
        self.address = arena.own(arena.driver.allocate(self.size))
        self._arena = arena
        self._pinned: Array | None = None

    def upload(self, array: Array) -> None:
        staged = self._staging(array.shape)
        staged[...] = array
        self._arena.driver.upload(self.address, staged, self._arena.stream)

    def download(self, shape: tuple[int, ...]) -> Array:
        driver, stream = self._arena.driver, self._arena.stream
        with current(driver):
            driver.download(staged := self._staging(shape), self.address, stream)
            driver.wait(stream)
        return staged.copy()

    def _staging(self, shape: tuple[int, ...]) -> Array:
        if self._pinned is None:
            self._pinned = self._arena.own(self._arena.driver.pin(self.size))
        return self._pinned[: int(np.prod(shape)) * self.dtype.itemsize].view(self.dtype).reshape(shape)


class DeviceTensor:
    """A result that stays on the device. Another graph reads it there, and `np.asarray` fetches it."""

    def __init__(self, buffer: Buffer, shape: tuple[int, ...]) -> None:
        self.buffer, self.shape = buffer, shape
        self._fetched: Array | None = None

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if self._fetched is None:
            self._fetched = self.buffer.download(self.shape)
        return np.array(self._fetched, dtype, copy=copy)
