import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import count, islice

import numpy as np
import pytest
from PIL import Image

import edgetab
from edgetab.io.images import SAMPLE
from edgetab.runtime.modelfile import BUNDLED
from tests.helpers import ROWS, SAMPLE_ROWS, Sheet, pdf, python

backends = pytest.mark.parametrize("backend", ["onnxruntime", "openvino"])
WORK = """
import sys, edgetab
for model in ("fasttab", "tablemaster"):
    recognizer = edgetab.Recognizer(model, backend=sys.argv[1], threads=1).warm_up()
    edgetab.save(recognizer.extract(sys.argv[2]), sys.argv[2] + ".xlsx")
"""


@pytest.fixture
def document(tmp_path):
    (path := tmp_path / "report.pdf").write_bytes(pdf([[4, ROWS, 9]]))
    return path


@backends
@pytest.mark.parametrize("model", ["fasttab", "tablemaster"])
def test_threads_get_the_same_results(model, backend):
    recognizer = edgetab.Recognizer(model, backend=backend, threads=1)
    sources = [SAMPLE, Sheet().image, Sheet(px=13, rules=False).image, pdf([[4, ROWS, 9]])]
    alone = [list(recognizer.extract(source)) for source in sources]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda source: list(recognizer.extract(source)), sources * 4)) == alone * 4


@backends
def test_other_threads_run_while_a_network_does(backend):
    from edgetab.runtime.modelfile import ModelFile
    from edgetab.runtime.pool import SessionPool

    pool, ticks = (
        SessionPool(ModelFile.open("fasttab"), edgetab.runtime.choose_backend("onnx", backend, 1), ("grid",)),
        [],
    )
    patches, stop, interval = np.zeros((1, 320, 512, 16), np.uint8), threading.Event(), sys.getswitchinterval()

    def tick():
        while not stop.wait(0.001):
            ticks.append(None)

    (ticker := threading.Thread(target=tick)).start()
    sys.setswitchinterval(100)  # now the ticker runs only if the GIL is given up
    try:
        with pool.acquire() as sessions:
            ticks.clear()
            sessions.run("grid", patches=patches)
            during = len(ticks)
    finally:
        sys.setswitchinterval(interval)
        stop.set()
        ticker.join()
    assert during > 2


@backends
def test_it_changes_no_setting_prints_nothing_and_rests_when_idle(backend, document):
    before = """
import locale, logging, os, signal, sys, time, warnings, cv2, numpy, PIL.Image
def settings():
    handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    logs, limit = (list(logging.root.handlers), logging.root.level), PIL.Image.MAX_IMAGE_PIXELS
    numbers = numpy.geterr(), numpy.random.get_state()[1].sum(), 1e-40 * numpy.float32(1) > 0
    return cv2.getNumThreads(), logs, locale.setlocale(locale.LC_ALL), handlers, cores, limit, numbers
old = settings()
"""
    after = """
assert settings() == old
assert not {"torch", "onnx", "pandas", "numba"} & sys.modules.keys()
busy = edgetab.Recognizer(backend=sys.argv[1], threads=2).warm_up()
time.sleep(0.2); began = time.process_time(); time.sleep(0.5)
assert time.process_time() - began < 0.05
"""
    result = python(before + WORK + after, backend, document)
    assert result.stdout + result.stderr == ""


@backends
def test_one_thread_means_one(backend):
    code = """
import cv2, sys, time, edgetab
cv2.setNumThreads(1)
recognizer = edgetab.Recognizer(backend=sys.argv[1], threads=1).warm_up()
time.sleep(0.2); began = time.process_time(), time.perf_counter()
for _ in range(20): recognizer.run(sys.argv[2])
print((time.process_time() - began[0]) / (time.perf_counter() - began[1]))
"""
    assert float(python(code, backend, SAMPLE).stdout) < 1.1


@backends
def test_nothing_opens_a_socket_or_writes_to_the_home_folder(backend, document, tmp_path):
    """The runtimes keep quiet when they see a CI variable, so this environment has none."""
    if not shutil.which("strace"):
        pytest.skip("needs strace, to see the calls of native code")
    (home := tmp_path / "home").mkdir()
    # A socket that is asked for is also denied, so that even a failing run sends nothing.
    trace = [
        "strace",
        "-f",
        "--seccomp-bpf",
        "-e",
        "trace=socket",
        "-e",
        "inject=socket:error=EACCES",
        "-o",
        log := tmp_path / "calls",
    ]
    environment = {"HOME": str(home), "TMPDIR": str(home), "PATH": os.environ["PATH"]}
    subprocess.run([*trace, sys.executable, "-c", WORK, backend, document], env=environment, cwd=home, check=True)
    assert "exited with 0" in log.read_text()
    assert "socket(" not in log.read_text()
    assert list(home.iterdir()) == []


def test_a_small_file_that_unpacks_to_gigabytes_is_refused_under_a_memory_cap(tmp_path):
    pytest.importorskip("resource")
    Image.new("1", (45_000, 45_000)).save(bomb := tmp_path / "bomb.tif", compression="group4")
    code = """
import resource, sys, edgetab, psutil
recognizer = edgetab.Recognizer(threads=1)
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 2**27,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
try: list(recognizer.extract(sys.argv[1]))
except edgetab.EdgetabError as error: print(error)
"""
    assert "80,000,000 pixels" in python(code, bomb).stdout


@backends
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_can_read_close_and_exit(backend):
    code = """
import os, signal, sys, edgetab
recognizer = edgetab.Recognizer(backend=sys.argv[1], threads=2).warm_up()
if not (child := os.fork()):
    signal.alarm(120)  # so that a hang ends
    rows = recognizer.run(sys.argv[2]).n_rows
    recognizer.close()
    sys.exit(rows)
print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
"""
    assert python(code, backend, SAMPLE).stdout == "7\n"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_opencv_has_no_threads_during_a_fork_and_gets_them_back():
    code = """
import os, cv2
os.register_at_fork(before=lambda: print(cv2.getNumThreads(), flush=True))  # runs after edgetab's own
import edgetab
cv2.setNumThreads(3)
if not (child := os.fork()):
    os._exit(cv2.getNumThreads())
print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), cv2.getNumThreads())
"""
    assert python(code).stdout == "1\n3 3\n"


def test_a_closed_recognizer_says_so():
    with edgetab.Recognizer(threads=1) as recognizer:
        assert recognizer.run(SAMPLE).n_rows == 7
    with pytest.raises(edgetab.EdgetabError, match="closed"):
        recognizer.run(SAMPLE)


def test_run_many_keeps_order_reports_failures_and_takes_endless_input(recognizer):
    first, failure, last = recognizer.run_many([SAMPLE, b"broken", Sheet().image])
    assert (first.to_rows(), last.to_rows()) == (SAMPLE_ROWS, ROWS)
    assert isinstance(failure, edgetab.EdgetabError)
    assert len(list(islice(recognizer.run_many((SAMPLE for _ in count()), text=False), 5))) == 5
    time.sleep(0.1)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("edgetab")]


def test_it_pickles_as_its_settings(monkeypatch):
    with monkeypatch.context() as patch:
        patch.chdir(BUNDLED)
        recognizer = edgetab.Recognizer("tablemaster.edgetab", threads=1)
    assert len(pickle.dumps(recognizer)) < 500
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert [table.to_rows() for table in pool.map(recognizer.run, [SAMPLE] * 2)] == [SAMPLE_ROWS] * 2


@pytest.mark.parametrize("opted_out", ["", "1"])
def test_a_runtime_that_was_imported_first_is_reported(opted_out):
    code = "import sys; sys.modules['onnxruntime'] = sys; import edgetab"  # the real one would report home
    stderr = python(code, env=os.environ | {"ORT_DISABLE_TELEMETRY": opted_out}).stderr
    assert ("Set ORT_DISABLE_TELEMETRY=1" in stderr) == (not opted_out)
