"""TableMASTER's decoder, one token at a time."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack
from typing import NamedTuple, Self

import numpy as np

from edgetab.core.crop import crop_to_ink
from edgetab.core.imaging import to_grey
from edgetab.core.types import Array, Box
from edgetab.errors import EdgetabError
from edgetab.io.images import ImageSource, load_image
from edgetab.networks.registry import Models
from edgetab.networks.tablemaster.decoding import Decoding
from edgetab.networks.tablemaster.model import draft_tokens
from edgetab.networks.tablemaster.vocabulary import BOXED, Role
from edgetab.recognizer import Recognizer, models_of


class Token(NamedTuple):
    """One structure token.

    Attributes:
        text: the token, such as "<tr>" or "<td></td>".
        confidence: its probability, from 0 to 1.
        bbox: (x0, y0, x1, y1) in pixels around a cell's text, if the token starts a cell that has some.
    """

    text: str
    confidence: float
    bbox: Box | None


class DecoderSession:
    """Decodes one picture at a time with a TableMASTER recognizer. Sessions share weights and nothing else.

    Iterating gives each token as it comes. Only `cancel` may be called from another thread.

    Args:
        recognizer: one that was made with a TableMASTER model.
        image: a picture to `start` with.
        speculate: check several drafted tokens in each run of the network. The tokens are the same either way.

    Attributes:
        tokens: those handed out so far.

    Raises:
        EdgetabError: if the recognizer has another model, or the picture cannot be read.
    """

    def __init__(self, recognizer: Recognizer, image: ImageSource | None = None, *, speculate: bool = True) -> None:
        self._models: Models | None = models_of(recognizer)
        if self._models.tablemaster is None:
            raise EdgetabError('Only TableMASTER decodes tokens. Pass Recognizer("tablemaster"), or its model file.')
        self._speculate, self._cancelled, self._held = speculate, threading.Event(), ExitStack()
        self._decoding: Decoding | None = None
        self._is_blank, self._origin = False, (0, 0)
        self.tokens: list[Token] = []
        if image is not None:
            self.start(image)

    def start(self, image: ImageSource) -> Self:
        """Encode `image`, which is whatever `Recognizer.run` takes, and forget the one before. Returns self.

        Raises:
            EdgetabError: if the picture cannot be read, or the session is closed.
        """
        self.reset()
        if self._models is None or (model := self._models.tablemaster) is None:
            raise EdgetabError("This session is closed. Make a new one.")
        pixels = load_image(image)
        self._vocabulary = model.vocabulary
        if (crop := crop_to_ink(to_grey(pixels))) is None:
            self._is_blank = True
            return self
        fasttab_result = self._models.fasttab.predict(crop) if self._speculate else None
        tokens = (
            draft_tokens(fasttab_result, 0, len(fasttab_result.ys))
            if fasttab_result
            else []
            if self._speculate
            else None
        )
        shown, self._origin = (pixels, (0, 0)) if model.is_published else (crop.grey, crop.origin)
        with ExitStack() as held:
            self._decoding = model.start(held.enter_context(model.acquire()), shown, tokens)
            self._held = held.pop_all()
        return self

    def step(self) -> Token | None:
        """Return the next token, or None at the table's end and once cancelled.

        Raises:
            EdgetabError: if no picture was started, or the table passes the limit of 500 tokens.
        """
        return self._next(whole=False)

    def __iter__(self) -> Iterator[Token]:
        return iter(self.step, None)

    def finish(self) -> list[Token]:
        """Return all the tokens. This is faster than iterating, because the box branch runs only once.

        Raises:
            EdgetabError: as `step` does.
        """
        while self._next(whole=True):
            pass
        return self.tokens

    @property
    def done(self) -> bool:
        """Whether every token of the table has been handed out."""
        decoding = self._decoding
        return self._is_blank or (decoding is not None and decoding.done and len(self.tokens) == len(decoding.ids) - 1)

    def paddle_result(self) -> tuple[list[str], Array]:
        """Return the structure tokens and the N x 4 text boxes, as PaddleOCR's `predict_structure.py` does.

        Raises:
            EdgetabError: as `step` does, or if the session was cancelled.
        """
        tokens = self.finish()
        if not self.done:
            raise EdgetabError("This session was cancelled, so its table is not whole. Start it again.")
        boxes = np.array([token.bbox for token in tokens if token.bbox], np.float32).reshape(-1, 4)
        return [
            "<html>",
            "<body>",
            "<table>",
            *(token.text for token in tokens),
            "</table>",
            "</body>",
            "</html>",
        ], boxes

    def cancel(self) -> None:
        """Stop before the network's next run."""
        self._cancelled.set()

    def reset(self) -> None:
        """Forget the picture and its tokens."""
        self._decoding, self._is_blank, self.tokens = None, False, []
        self._held.close()
        self._cancelled.clear()

    def close(self) -> None:
        """Forget the picture and let go of the model. A later `start` raises an EdgetabError."""
        self.reset()
        self._models = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _next(self, whole: bool) -> Token | None:
        if self.done or self._cancelled.is_set():
            return None
        if (decoding := self._decoding) is None:
            raise EdgetabError("This session has no picture. Call start(image) first.")
        index = len(self.tokens)
        try:
            while not decoding.done and (whole or index == len(decoding.ids)):
                if self._cancelled.is_set():
                    return None
                decoding.advance()
            role = self._vocabulary.roles[decoding.ids[index]]
            bbox = tuple((decoding.boxes()[index] + np.tile(self._origin, 2)).tolist()) if role in BOXED else None
        except BaseException as error:
            self._decoding = None
            self._held.__exit__(type(error), error, error.__traceback__)  # the pool drops what saw a failure
            raise
        if role is Role.END:
            return None
        self.tokens.append(Token(self._vocabulary.tokens[decoding.ids[index]], decoding.probabilities[index], bbox))
        return self.tokens[-1]
