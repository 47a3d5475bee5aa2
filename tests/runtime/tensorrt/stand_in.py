"""TensorRT and CUDA for a machine with no GPU. Graphs really run, on ONNX Runtime, and the real rules are enforced.

Work is queued until its stream is waited for, so a missing wait gives garbage. Every call needs the context on the
calling thread, every address must lie in a live allocation, and every shape within its profile.
"""

import ctypes
import pickle
import threading
import weakref
from enum import Enum, IntEnum
from types import SimpleNamespace

import numpy as np
import onnx

from edgetab.runtime.onnxruntime import ort

Result = Enum("CUresult", "CUDA_SUCCESS CUDA_ERROR_OUT_OF_MEMORY")
Severity = IntEnum("Severity", "INTERNAL_ERROR ERROR WARNING", start=0)


class Device:
    def __init__(self):
        self.memory, self.pinned, self.streams, self.capturing = {}, {}, {}, {}
        self.thread, self.capacity = threading.local(), 2**33
        self.allocations = self.replays = 0
        self.downloads = []
        self.cuda_version, self.is_rtx, self.compilations = 13020, False, 0

    def push(self):
        self.thread.depth = getattr(self.thread, "depth", 0) + 1

    def pop(self):
        self.require_context()
        self.thread.depth -= 1

    def require_context(self):
        assert getattr(self.thread, "depth", 0) > 0, "no current context on this thread"

    def allocate(self, size, pool):
        self.require_context()
        if size + sum(block.size for block in list(self.memory.values())) > self.capacity:
            raise MemoryError
        block = np.full(size, 0xFF, np.uint8)  # NaN as a float
        pool[block.ctypes.data], self.allocations = block, self.allocations + 1
        return block.ctypes.data

    def free(self, address, pool):
        self.require_context()
        del pool[address]

    def view(self, address, shape, dtype):
        size = int(np.prod(shape)) * np.dtype(dtype).itemsize
        assert size <= self.memory[address].size, "past the end of an allocation"
        return self.memory[address][:size].view(dtype).reshape(shape)

    def stream(self):
        self.require_context()
        queue = []
        self.streams[handle := id(queue)] = queue
        return handle

    def enqueue(self, stream, work):
        self.require_context()
        self.capturing.get(stream, self.streams[stream]).append(work)

    def wait(self, stream):
        self.require_context()
        while self.streams[stream]:
            self.streams[stream].pop(0)()

    def copy(self, address, host, size, stream, down):
        assert host in self.pinned and size <= min(self.memory[address].size, self.pinned[host].size)
        self.downloads += [size] * down
        self.enqueue(stream, lambda: ctypes.memmove(*((host, address) if down else (address, host)), size))

    def zero(self, address, value, size, stream):
        self.enqueue(stream, lambda: self.view(address, size, np.uint8).fill(value))


def cuda_bindings(device):
    def call(function):
        def checked(*arguments):
            try:
                value = function(*arguments)
            except MemoryError:
                return Result.CUDA_ERROR_OUT_OF_MEMORY, None
            return (Result.CUDA_SUCCESS,) if value is None else (Result.CUDA_SUCCESS, value)

        return checked

    def replay(graph, stream):
        device.replays += 1
        for work in graph:
            device.enqueue(stream, work)

    functions = {
        "cuInit": lambda flags: None,
        "cuDriverGetVersion": lambda: device.cuda_version,
        "cuDeviceGet": lambda ordinal: 0,
        "cuDevicePrimaryCtxRetain": lambda gpu: "primary",
        "cuDeviceGetName": lambda length, gpu: b"Stand-in\0  ",
        "cuDeviceGetAttribute": lambda attribute, gpu: attribute,
        "cuCtxPushCurrent": lambda context: device.push(),
        "cuCtxPopCurrent": device.pop,
        "cuMemAlloc": lambda size: device.allocate(size, device.memory),
        "cuMemFree": lambda address: device.free(address, device.memory),
        "cuMemAllocHost": lambda size: device.allocate(size, device.pinned),
        "cuMemFreeHost": lambda address: device.free(address, device.pinned),
        "cuStreamCreate": lambda flags: device.stream(),
        "cuStreamDestroy": lambda stream: device.free(stream, device.streams),
        "cuStreamSynchronize": device.wait,
        "cuMemcpyHtoDAsync": lambda address, host, size, stream: device.copy(address, host, size, stream, down=False),
        "cuMemcpyDtoHAsync": lambda host, address, size, stream: device.copy(address, host, size, stream, down=True),
        "cuMemsetD8Async": device.zero,
        "cuStreamBeginCapture": lambda stream, mode: device.capturing.update({stream: []}),
        "cuStreamEndCapture": device.capturing.pop,
        "cuGraphInstantiate": lambda graph, flags: list(graph),
        "cuGraphDestroy": list.clear,
        "cuGraphExecDestroy": list.clear,
        "cuGraphLaunch": replay,
    }
    return SimpleNamespace(
        CUresult=Result,
        CUdevice_attribute=SimpleNamespace(
            CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR=9, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR=0
        ),
        CUstreamCaptureMode=SimpleNamespace(CU_STREAM_CAPTURE_MODE_THREAD_LOCAL=1),
        **{name: call(function) for name, function in functions.items()},
    )


def pycuda(device):
    class Allocation(int):
        def free(self):
            device.free(self, device.memory)

    def pagelocked_empty(size, dtype):
        address = device.allocate(size, device.pinned)
        kind = type("Block", (ctypes.c_uint8 * size,), {"free": lambda _: device.free(address, device.pinned)})
        return np.ndarray(size, dtype, kind.from_address(address))

    def stream(flags):
        return SimpleNamespace(handle=(handle := device.stream()), synchronize=lambda: device.wait(handle))

    gpu = SimpleNamespace(
        name=lambda: "Stand-in", compute_capability=lambda: (9, 0), retain_primary_context=lambda: device
    )
    return SimpleNamespace(
        init=lambda: None,
        get_driver_version=lambda: device.cuda_version,
        Device=lambda ordinal: gpu,
        Context=device,
        MemoryError=MemoryError,
        Stream=stream,
        mem_alloc=lambda size: Allocation(device.allocate(size, device.memory)),
        pagelocked_empty=pagelocked_empty,
        memcpy_htod_async=lambda address, host, s: device.copy(
            address, host.ctypes.data, host.nbytes, s.handle, down=False
        ),
        memcpy_dtoh_async=lambda host, address, s: device.copy(
            address, host.ctypes.data, host.nbytes, s.handle, down=True
        ),
        memset_d8_async=lambda address, value, size, s: device.zero(address, value, size, s.handle),
    )


def tensorrt(device, version, is_rtx=False):
    def builder(logger):
        if not is_rtx:
            device.require_context()

        def network(flags):
            assert flags == 1 << 1, "not strongly typed"
            return SimpleNamespace()

        def config():
            profiles = []
            return SimpleNamespace(
                hardware_compatibility_level=None,
                profiles=profiles,
                add_optimization_profile=profiles.append,
                clear_flag=lambda flag: None,
            )

        def profile():
            ranges = {}
            return SimpleNamespace(ranges=ranges, set_shape=lambda name, *shapes: ranges.update({name: shapes}))

        def build(network, config):
            assert is_rtx or config.hardware_compatibility_level == "same", "a plan for this very model of GPU only"
            assert all((np.diff(shapes, axis=0) >= 0).all() for shapes in config.profiles[0].ranges.values())
            return memoryview(pickle.dumps((network.graph, config.profiles[0].ranges)))

        return SimpleNamespace(
            create_network=network,
            create_builder_config=config,
            create_optimization_profile=profile,
            build_serialized_network=build,
        )

    def parser(network, logger):
        def parse(graph):
            network.graph, proto = graph, onnx.load_from_string(graph).graph
            tensors = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in proto.initializer}
            zeros = [tensors[node.input[2]] for node in proto.node if node.op_type.endswith("uantizeLinear")]
            return all(zero.dtype == np.int8 and not zero.any() for zero in zeros)

        return SimpleNamespace(parse=parse, num_errors=0)

    def runtime(logger):
        def deserialize(plan):
            try:
                return Engine(device, logger, *pickle.loads(plan))
            except pickle.UnpicklingError:
                return logger.log(Severity.ERROR, "Serialization assertion failed")

        return SimpleNamespace(deserialize_cuda_engine=deserialize)

    return SimpleNamespace(
        __version__=version,
        ILogger=type("ILogger", (), {"Severity": Severity}),
        Builder=builder,
        OnnxParser=parser,
        Runtime=runtime,
        nptype=lambda dtype: dtype,
        ExecutionContextAllocationStrategy=SimpleNamespace(USER_MANAGED="user"),
        HardwareCompatibilityLevel=SimpleNamespace(SAME_COMPUTE_CAPABILITY="same"),
        CudaGraphStrategy=SimpleNamespace(WHOLE_GRAPH_CAPTURE="whole"),
        BuilderFlag=SimpleNamespace(TF32=6),
        NetworkDefinitionCreationFlag=SimpleNamespace(STRONGLY_TYPED=1),
        TensorIOMode=SimpleNamespace(OUTPUT="output"),
    )


class Engine:
    device_memory_size_v2 = 4096

    def __init__(self, device, logger, graph, ranges):
        device.require_context()
        self.device, self.logger, self.ranges = device, logger, ranges
        options = ort.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        self.session, proto = ort.InferenceSession(graph, options), onnx.load_from_string(graph).graph
        self.inputs, self.outputs = ([port.name for port in ports] for ports in (proto.input, proto.output))
        self.dtypes = {
            p.name: onnx.helper.tensor_dtype_to_np_dtype(p.type.tensor_type.elem_type)
            for p in (*proto.input, *proto.output)
        }
        self.shapes = {port.name: tuple(port.shape) for port in self.session.get_inputs() if port.name not in ranges}
        assert all(isinstance(size, int) for shape in self.shapes.values() for size in shape), "an input has no profile"
        self.known, self.num_io_tensors = {}, len(self.dtypes)

    def get_tensor_name(self, index):
        return list(self.dtypes)[index]

    def get_tensor_mode(self, name):
        return "output" if name in self.outputs else "input"

    def get_tensor_dtype(self, name):
        return self.dtypes[name]

    def create_runtime_config(self):
        config = SimpleNamespace(create_runtime_cache=Kernels)
        config.set_runtime_cache = lambda kernels: setattr(config, "kernels", kernels)
        return config

    def create_execution_context(self, settings):
        if settings == "user":  # any other strategy would give each context scratch memory of its own
            return Context(self)
        self.device.compilations += not settings.kernels
        settings.kernels[:] = b"compiled"
        return Context(self)


class Kernels(bytearray):
    deserialize = bytearray.extend

    def serialize(self):
        return memoryview(self)


class Context:
    """Queued or captured work reads the context's state when it runs, so that state must not have changed."""

    def __init__(self, engine):
        self.engine, self.shapes, self.addresses, self.busy = engine, dict(engine.shapes), {}, threading.Lock()
        self.scratch = self.last_run = None

    def set_device_memory(self, address, size):
        self.scratch = address, size

    def set_input_shape(self, name, shape):
        least, _, most = self.engine.ranges[name]
        if len(shape) != len(most) or np.less(shape, least).any() or np.greater(shape, most).any():
            return bool(self.engine.logger.log(Severity.ERROR, f"{name} is outside the profile"))
        self.shapes[name] = tuple(shape)
        return True

    def set_tensor_address(self, name, address):
        self.addresses[name] = address
        return True

    def get_tensor_shape(self, name):
        engine = self.engine
        if name in engine.inputs:
            return self.shapes[name]
        if (key := str(sorted(self.shapes.items()))) not in engine.known:
            feed = {name: np.ones(self.shapes[name], engine.dtypes[name]) for name in engine.inputs}
            engine.known[key] = {
                n: v.shape for n, v in zip(engine.outputs, engine.session.run(None, feed), strict=True)
            }
        return engine.known[key][name]

    def execute_async_v3(self, stream):
        engine, device = self.engine, self.engine.device
        assert self.busy.acquire(blocking=False), "a context serves one thread at a time"
        shapes, addresses = dict(self.shapes), {name: self.addresses[name] for name in engine.dtypes}
        assert not {addresses[n] for n in engine.inputs} & {addresses[n] for n in engine.outputs}, "aliased"
        if stream in device.capturing:
            assert self.last_run == shapes, "a new shape must run once before it is captured"
        self.last_run, alive = shapes, weakref.ref(self)

        def work():
            assert alive(), "its context is gone"
            assert (alive().last_run, alive().addresses) == (shapes, addresses), "its context has changed"
            if not device.is_rtx:
                device.view(*alive().scratch, np.uint8)
            feed = {name: device.view(addresses[name], shapes[name], engine.dtypes[name]) for name in engine.inputs}
            results = dict(zip(engine.outputs, engine.session.run(None, feed), strict=True))
            engine.known[str(sorted(shapes.items()))] = {name: value.shape for name, value in results.items()}
            for name, value in results.items():
                device.view(addresses[name], value.shape, value.dtype)[...] = value

        device.enqueue(stream, work)
        self.busy.release()
        return True
