"""Draws accuracy against latency from a saved run: python -m bench.chart RESULTS.json CHART.png"""

import json
import sys
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, ScalarFormatter


def _table(results: dict[str, Any], start: str) -> Any:
    return next(rows for title, rows in results.items() if title.startswith(start) and title != "With text: TEDS")


def draw(results: dict[str, Any]) -> Figure:
    times, scores = results["Structure: time"], results["Structure: S-TEDS"]
    text_times, teds = _table(results, "With text: "), results["With text: TEDS"]
    panels = {
        "Structure (S-TEDS)": {
            "edgetab": (times["onnxruntime, 2 threads"], scores["onnxruntime"]),
            "SLANet-plus": (times["SLANet-plus, 2 threads"], scores["SLANet-plus"]),
        },
        "With text (TEDS)": {
            ("edgetab" if "onnx" in name else name): (text_times[name], row) for name, row in teds.items()
        },
    }
    figure = Figure((9, 3.2), dpi=100, layout="constrained")
    for axes, (title, points) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        for name, (time, score) in points.items():
            place = time["median ms"], score["all"]
            axes.plot(*place, "o", markersize=9, color="#d21e5a" if name == "edgetab" else "#667")
            axes.annotate(
                f"{name}\n{place[1]:.1f} in {place[0]:,.1f} ms", place, (0, 10), textcoords="offset points", ha="center"
            )
        axes.set(
            title=title,
            xscale="log",
            xlabel="median ms a table on two cores (log scale)",
            ylabel="mean over all tables",
        )
        axes.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
        axes.margins(0.3, 0.5)
        axes.spines[["top", "right"]].set_visible(False)
    return figure


if __name__ == "__main__":
    draw(json.loads(Path(sys.argv[1]).read_text())).savefig(sys.argv[2])
