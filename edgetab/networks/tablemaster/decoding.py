"""The one decoding loop, for every back end: greedy, inside the grammar, checking a draft as it goes."""

from collections.abc import Iterator, Mapping
from itertools import islice

import numpy as np

from edgetab.core.types import Array
from edgetab.errors import EdgetabError
from edgetab.networks.shapes import padded_count
from edgetab.networks.tablemaster.canvas import Canvas
from edgetab.networks.tablemaster.drafting import Drafter
from edgetab.networks.tablemaster.grammar import Cursor
from edgetab.networks.tablemaster.vocabulary import Role, Vocabulary
from edgetab.runtime.pool import Sessions
from edgetab.runtime.protocol import Tensor

MAX_TOKENS = 500
LONGEST_STEP = 64
CACHE_LENGTH = MAX_TOKENS + LONGEST_STEP  # a step's padding is written too
STEP_MEMORY = ("key0", "value0", "key1", "value1", "key2", "value2")
BOX_MEMORY = ("key3", "value3")


class OutOfTokens(EdgetabError):
    pass


class Decoding:
    """One picture's tokens so far. The caches stay in `sessions`, where a rejected draft is simply overwritten."""

    def __init__(self, sessions: Sessions, vocabulary: Vocabulary, canvas: Canvas, drafter: Drafter | None) -> None:
        self._sessions, self._vocabulary, self._canvas, self._drafter = sessions, vocabulary, canvas, drafter
        sessions.reset()
        self._memory: Mapping[str, Tensor] = sessions.run("encoder", pixels=canvas.pixels[None])
        self._shape: tuple[int, int] | None = None  # the published network does not count rows and columns
        if "shape" in self._memory:
            rows, cols = np.asarray(self._memory["shape"])[0].round().clip(min=1).astype(int).tolist()
            self._shape = rows, cols
        self._cursor, self._reach = Cursor(), LONGEST_STEP // 2
        self._unboxed: list[Array] = []  # what the box branch has yet to see
        self._boxes = np.empty((0, 4))
        self.ids: list[int] = []
        self.probabilities: list[float] = []

    @property
    def done(self) -> bool:
        return self._cursor.last is Role.END

    def advance(self) -> None:
        """One run of the step graph, which adds at least one token."""
        if len(self.ids) >= MAX_TOKENS:
            raise OutOfTokens(
                f"TableMASTER wrote {MAX_TOKENS} tokens without reaching this table's end. "
                "Use FastTab, the default model, which has no such limit."
            )
        last = self.ids[-1] if self.ids else self._vocabulary.ids["<SOS>"]
        tokens, cursors = zip((last, self._cursor), *self._draft(), strict=True)
        size = padded_count(len(tokens))
        feed = np.zeros((1, size, 4), np.int32)
        feed[0, : len(tokens), :3] = [(token, at.row, at.col) for token, at in zip(tokens, cursors, strict=True)]
        feed[0, :, 3] = np.arange(len(self.ids), len(self.ids) + size)
        outputs = self._sessions.run("step", tokens=feed, **{name: self._memory[name] for name in STEP_MEMORY})
        probabilities = np.asarray(outputs["chances"])[0]
        if probabilities.shape[1] != len(self._vocabulary.tokens):
            raise EdgetabError("This model's manifest is damaged: it lists the wrong number of tokens. Rebuild it.")
        for kept, best in enumerate(probabilities[: len(tokens)].argmax(1).tolist(), 1):
            token = best if self._allows(self._cursor, best) else self._best_allowed(probabilities[kept - 1])
            self.ids.append(token)
            self.probabilities.append(float(probabilities[kept - 1, token]))
            if kept == len(tokens) or token != tokens[kept]:
                self._cursor = self._after(self._cursor, token)
                break
            self._cursor = cursors[kept]
        self._unboxed.append(np.array(outputs["hidden"])[0, :kept])
        self._reach = min(max(2 * kept, self._reach // 2, 16), LONGEST_STEP)

    def finish(self) -> None:
        while not self.done:
            self.advance()

    def boxes(self) -> Array:
        """A box for every token so far, in the picture's pixels. The box branch sees each position once."""
        if self._unboxed:
            rows, start = np.concatenate(self._unboxed), len(self._boxes)
            hidden = np.pad(rows, ((0, padded_count(len(rows)) - len(rows)), (0, 0)))[None]
            places = np.arange(start, start + hidden.shape[1], dtype=np.int32)
            found = self._sessions.run(
                "boxes", hidden=hidden, places=places, **{n: self._memory[n] for n in BOX_MEMORY}
            )
            self._boxes = np.vstack([self._boxes, self._canvas.to_picture(np.asarray(found["boxes"])[0, : len(rows)])])
            self._unboxed = []
        return self._boxes

    def _draft(self) -> Iterator[tuple[int, Cursor]]:
        cursor, room = self._cursor, min(self._reach, MAX_TOKENS - len(self.ids)) - 1
        for token in islice(self._drafter.draft(self.ids) if self._drafter else (), room):
            if not self._allows(cursor, token) or self._vocabulary.roles[token] is Role.END:
                return
            yield token, (cursor := self._after(cursor, token))

    def _allows(self, cursor: Cursor, token: int) -> bool:
        role, span = self._vocabulary.roles[token], self._vocabulary.spans[token]
        return cursor.allows(role, span) and (self._shape is None or cursor.fits(role, span, self._shape))

    def _after(self, cursor: Cursor, token: int) -> Cursor:
        return cursor.after(self._vocabulary.roles[token], self._vocabulary.spans[token])

    def _best_allowed(self, probabilities: Array) -> int:
        for token in np.argsort(-probabilities, kind="stable").tolist():
            if self._allows(self._cursor, token):
                return int(token)
        raise EdgetabError("This model's dictionary has no token that could come next. Import it with its own.")
