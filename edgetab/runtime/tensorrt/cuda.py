"""The few CUDA calls that the back end needs, through pycuda or NVIDIA's cuda-bindings."""

import ctypes
import importlib.util
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, Protocol

import numpy as np

from edgetab.core.files import reason
from edgetab.core.types import Array
from edgetab.errors import EdgetabError

Release = Callable[[], object]
OUT_OF_MEMORY = "The GPU is out of memory. Free some, or rebuild the engine with a smaller --max-size."


class Driver(Protocol):
    """Every call but `push` needs the context to be current. Streams are whatever `stream` returned."""

    gpu: str  # its name and compute capability
    cuda_version: int  # the newest major version that it runs

    def push(self) -> None: ...
    def pop(self) -> None: ...
    def allocate(self, size: int) -> tuple[int, Release]: ...
    def pin(self, size: int) -> tuple[Array, Release]: ...
    def stream(self) -> tuple[int, Release]: ...
    def upload(self, address: int, pinned: Array, stream: int) -> None: ...
    def download(self, pinned: Array, address: int, stream: int) -> None: ...
    def zero(self, address: int, size: int, stream: int) -> None: ...
    def wait(self, stream: int) -> None: ...

    def capture(self, stream: int, enqueue: Callable[[], bool]) -> tuple[Callable[[], object], Release] | None:
        """Record what `enqueue` launches as a CUDA graph, and return its replay. None if that cannot be done."""


@contextmanager
def current(driver: Driver) -> Iterator[None]:
    """The primary context, on the calling thread. One left pushed would abort the process at exit."""
    driver.push()
    try:
        yield
    finally:
        driver.pop()


@cache
def open_driver() -> Driver:
    """The first GPU that CUDA_VISIBLE_DEVICES shows."""
    try:
        return _PyCuda() if importlib.util.find_spec("pycuda") else _Bindings()
    except ModuleNotFoundError as error:
        raise EdgetabError("TensorRT needs pycuda or cuda-bindings. Run: pip install cuda-bindings") from error
    except Exception as error:  # a missing driver is an ImportError to one, and a RuntimeError to the other
        raise EdgetabError(
            f"There is no NVIDIA GPU with a working driver here ({reason(error)}). Check that nvidia-smi lists one, "
            "or use the CPU: Recognizer() with an .edgetab model."
        ) from error


class _PyCuda:
    def __init__(self) -> None:
        from pycuda import driver

        driver.init()
        device = driver.Device(0)
        self._cuda, self._context = driver, device.retain_primary_context()
        self._streams: dict[int, Any] = {}
        self.gpu = "{} ({}.{})".format(device.name(), *device.compute_capability())
        self.cuda_version = driver.get_driver_version() // 1000

    def push(self) -> None:
        self._context.push()

    def pop(self) -> None:
        self._cuda.Context.pop()

    def allocate(self, size: int) -> tuple[int, Release]:
        memory = self._within_memory(self._cuda.mem_alloc, size)
        return int(memory), memory.free

    def pin(self, size: int) -> tuple[Array, Release]:
        array = self._within_memory(self._cuda.pagelocked_empty, size, np.uint8)
        return array, array.base.free

    def stream(self) -> tuple[int, Release]:
        stream = self._cuda.Stream(1)  # non-blocking: it does not wait for the host's default stream
        handle = stream.handle
        self._streams[handle] = stream
        return handle, lambda: self._streams.pop(handle)

    def upload(self, address: int, pinned: Array, stream: int) -> None:
        self._cuda.memcpy_htod_async(address, pinned, self._streams[stream])

    def download(self, pinned: Array, address: int, stream: int) -> None:
        self._cuda.memcpy_dtoh_async(pinned, address, self._streams[stream])

    def zero(self, address: int, size: int, stream: int) -> None:
        self._cuda.memset_d8_async(address, 0, size, self._streams[stream])

    def wait(self, stream: int) -> None:
        self._streams[stream].synchronize()

    def capture(self, stream: int, enqueue: Callable[[], bool]) -> None:
        """pycuda has no CUDA graphs."""

    def _within_memory(self, allocate: Callable[..., Any], *arguments: object) -> Any:
        try:
            return allocate(*arguments)
        except self._cuda.MemoryError as error:
            raise EdgetabError(OUT_OF_MEMORY) from error


class _Bindings:
    def __init__(self) -> None:
        from cuda.bindings import driver

        self._cuda = driver
        self._check(driver.cuInit(0))
        self.cuda_version = self._check(driver.cuDriverGetVersion()) // 1000
        device = self._check(driver.cuDeviceGet(0))
        self._context = self._check(driver.cuDevicePrimaryCtxRetain(device))
        name = self._check(driver.cuDeviceGetName(128, device)).partition(b"\0")[0].decode()
        parts = (
            getattr(driver.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_{p}")
            for p in ("MAJOR", "MINOR")
        )
        self.gpu = "{} ({}.{})".format(
            name, *(self._check(driver.cuDeviceGetAttribute(part, device)) for part in parts)
        )

    def push(self) -> None:
        self._check(self._cuda.cuCtxPushCurrent(self._context))

    def pop(self) -> None:
        self._check(self._cuda.cuCtxPopCurrent())

    def allocate(self, size: int) -> tuple[int, Release]:
        address = int(self._check(self._cuda.cuMemAlloc(size)))
        return address, lambda: self._cuda.cuMemFree(address)

    def pin(self, size: int) -> tuple[Array, Release]:
        address = int(self._check(self._cuda.cuMemAllocHost(size)))
        return np.ctypeslib.as_array((ctypes.c_uint8 * size).from_address(address)), lambda: self._cuda.cuMemFreeHost(
            address
        )

    def stream(self) -> tuple[int, Release]:
        stream = int(self._check(self._cuda.cuStreamCreate(1)))  # non-blocking, as above
        return stream, lambda: self._cuda.cuStreamDestroy(stream)

    def upload(self, address: int, pinned: Array, stream: int) -> None:
        self._check(self._cuda.cuMemcpyHtoDAsync(address, pinned.ctypes.data, pinned.nbytes, stream))

    def download(self, pinned: Array, address: int, stream: int) -> None:
        self._check(self._cuda.cuMemcpyDtoHAsync(pinned.ctypes.data, address, pinned.nbytes, stream))

    def zero(self, address: int, size: int, stream: int) -> None:
        self._check(self._cuda.cuMemsetD8Async(address, 0, size, stream))

    def wait(self, stream: int) -> None:
        self._check(self._cuda.cuStreamSynchronize(stream))

    def capture(self, stream: int, enqueue: Callable[[], bool]) -> tuple[Callable[[], object], Release] | None:
        cuda = self._cuda
        self._check(cuda.cuStreamBeginCapture(stream, cuda.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL))
        try:
            is_whole = enqueue()
        finally:
            status, graph = cuda.cuStreamEndCapture(stream)
        if status != cuda.CUresult.CUDA_SUCCESS:
            return None
        status, ready = cuda.cuGraphInstantiate(graph, 0) if is_whole else (None, None)
        cuda.cuGraphDestroy(graph)
        if status != cuda.CUresult.CUDA_SUCCESS:
            return None
        return lambda: self._check(cuda.cuGraphLaunch(ready, stream)), lambda: cuda.cuGraphExecDestroy(ready)

    def _check(self, result: tuple[Any, ...]) -> Any:
        """Each call returns a status, then its value."""
        if result[0] == self._cuda.CUresult.CUDA_ERROR_OUT_OF_MEMORY:
            raise EdgetabError(OUT_OF_MEMORY)
        if result[0] != self._cuda.CUresult.CUDA_SUCCESS:
            raise RuntimeError(result[0].name)
        return result[-1]
