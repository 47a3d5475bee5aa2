"""Draws HTML pages in one tab of headless Chromium."""

import base64
import json
import os
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import cv2
import numpy as np
from playwright.sync_api import sync_playwright

from training.dataset import TextLine
from training.typeset.engines import find_chromium
from training.typeset.labels import ASCENT_EMS, Part, Sheet
from training.typeset.languages import Language
from training.typeset.styling import StyledTable
from training.typeset.typefaces import write_fontconfig

_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-lcd-text", "--host-resolver-rules=MAP * ~NOTFOUND"]
_PAGES_PER_TAB = 500  # a tab keeps every font and size that it has drawn


@dataclass(frozen=True)
class WebPage:
    html: str
    width: int
    most_height: int
    tables: list[StyledTable]
    kind: str
    language: Language


class Chromium:
    def __enter__(self) -> Self:
        executable, is_root = find_chromium(), hasattr(os, "geteuid") and os.geteuid() == 0
        with ExitStack() as stack:
            environment = {**os.environ, **write_fontconfig(Path(stack.enter_context(TemporaryDirectory())))}
            self._browser = stack.enter_context(sync_playwright()).chromium.launch(
                executable_path=executable, args=_FLAGS, env=dict(environment), chromium_sandbox=not is_root
            )
            stack.callback(self._browser.close)
            self._open_tab()
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def draw(self, page: WebPage) -> Sheet:
        if self._pages_drawn == _PAGES_PER_TAB:
            self._tab.close()
            self._open_tab()
        self._pages_drawn += 1
        size = {"width": page.width, "height": page.most_height, "deviceScaleFactor": 1, "mobile": False}
        self._devtools.send("Emulation.setDeviceMetricsOverride", size)
        measured = json.loads(self._evaluate(f"typeset({json.dumps(page.html)}, {ASCENT_EMS})"))
        shot = self._devtools.send("Page.captureScreenshot", {"format": "png", "optimizeForSpeed": True})
        grey = cv2.imdecode(np.frombuffer(base64.b64decode(shot["data"]), np.uint8), cv2.IMREAD_GRAYSCALE)
        parts = [Part(part["name"], tuple(part["box"]), list(map(_line, part["lines"]))) for part in measured["parts"]]
        return Sheet(grey[: measured["height"]], parts, page.tables, page.kind, page.language)

    def _open_tab(self) -> None:
        here = Path(__file__).parent
        self._tab = self._browser.new_page(no_viewport=True, offline=True)
        self._tab.set_content(f"<!doctype html><style>{(here / 'page.css').read_text(encoding='utf-8')}</style>")
        self._devtools = self._tab.context.new_cdp_session(self._tab)
        self._evaluate((here / "measure.js").read_text(encoding="utf-8"))
        self._pages_drawn = 0

    def _evaluate(self, script: str) -> Any:
        reply = self._devtools.send("Runtime.evaluate", {"expression": script})
        if "exceptionDetails" in reply:
            raise RuntimeError(reply["result"]["description"])
        return reply["result"].get("value")


def _line(measured: dict[str, Any]) -> TextLine:
    text = measured["text"]
    return TextLine(tuple(measured["box"]), text and " ".join(text.split()), measured["px"])
