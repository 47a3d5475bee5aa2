"""What a frame costs the viewfinder."""

import numpy as np

from bench.harness import Bench, goal, timed
from edgetab import Recognizer, Viewfinder
from tests.helpers import ROWS
from tests.video import Camera, page


def camera(bench: Bench) -> None:
    recognizer, paper, video = Recognizer().warm_up(), page(ROWS * 4, px=18), Camera()
    seconds: dict[str, list[float]] = {"following": [], "searching": [], "reading": []}
    for _ in range(bench.count(8)):
        viewfinder, has_outlines = Viewfinder(recognizer), False
        for shake in [30] * 5 + [1.5] * 15:
            state, taken = timed(viewfinder.feed, video.frame(paper, shake))
            kind = "reading" if state.is_new else "searching" if state.outlines and not has_outlines else "following"
            seconds[kind].append(taken)
            has_outlines = bool(state.outlines)
    rows = {kind: {"frames": len(some), "median ms": 1e3 * np.median(some)} for kind, some in seconds.items() if some}
    bench.report("The viewfinder, on 1080p frames", rows)
    slowest = 1e3 * max(seconds["following"] + seconds["searching"])
    goal("the time of the slowest frame that is not read, in ms,", slowest, at_most=15)
