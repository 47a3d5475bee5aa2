"""Latency and throughput on TensorRT."""

from itertools import cycle, islice

from bench.harness import Bench, Unavailable, goal, latency, timed
from edgetab import EdgetabError, Recognizer
from edgetab.recognizer import models_of


def gpu(bench: Bench) -> None:
    try:
        recognizer = Recognizer(backend="tensorrt").warm_up()
    except EdgetabError as error:
        raise Unavailable(str(error)) from error
    pictures, rows = [case.pixels() for case in bench.cases()], {}
    for name, text in (("structure", False), ("with text", True)):
        rows[name] = latency([timed(recognizer.run, pixels, text=text)[1] for pixels in pictures])
        count = bench.count(1000 if text else 5000)
        batch = recognizer.run_many(islice(cycle(pictures), count), text=text, workers=8)
        rows[name]["tables a second"] = count / timed(lambda tables=batch: sum(1 for _ in tables))[1]
    bench.report(models_of(recognizer).backend.description, rows)
    goal("the median in ms", rows["structure"]["median ms"], at_most=3)
    goal("tables a second in batches", rows["structure"]["tables a second"], 1000)
