"""Guides a person who holds a page up to a camera, and reads the page when it can be read."""

import logging
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from edgetab.core.font_size import measure_font_px
from edgetab.core.imaging import grey_levels, to_grey
from edgetab.core.legibility import MOST_BLUR_EMS, blur_ems, cut_sides, find_glare
from edgetab.core.types import Array, Pixels, Point
from edgetab.core.view import bounds, corners
from edgetab.errors import EdgetabError
from edgetab.io.images import ImageSource, load_image
from edgetab.networks.page import Detection
from edgetab.pipeline.camera.combining import combine
from edgetab.pipeline.camera.tracking import Frame, KeyFrame, moved
from edgetab.recognizer import Recognizer, models_of
from edgetab.table import Table

type Advice = Literal["hold_still", "move_closer", "cut_off", "glare", "too_dark"]

_DARKEST = 45  # grey level, of the brightest parts
_EMS_ACROSS = 100  # a first guess, along the frame's longer side
_LEAST_FONT_PX = 11  # a camera's pixels are worth less than a scanner's
_FAR_SHARE = 0.25  # of the frame, for a table
_JUDGED_EM_PX = 12
_STEADY_SHARE = 0.006  # of the frame's longer side, from one frame to the next
_SHIFTED_SHARE = 0.03  # the same, since it was searched
_SETTLING_FRAMES, _SEARCH_FRAMES, _COMBINED_FRAMES, _CHANGED_FRAMES = 1, 4, 4, 3
_BRIEF_FRAMES = 20  # out of sight; after more, the page is read again
_SHARP_RATIO = 1.2  # of a frame's blur to the least, for it to be combined
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ViewfinderState:
    """What one frame shows.

    Attributes:
        outlines: the four corners of each table in the frame, to draw over it.
        advice: what the person should do, or None.
        tables: empty until the page is read. Then the same tables, for as long as it is in view.
        is_new: true for the one frame on which the page was read.
    """

    outlines: list[tuple[Point, ...]] = field(default_factory=list)
    advice: Advice | None = None
    tables: list[Table] = field(default_factory=list)
    is_new: bool = False


@dataclass
class _Scene:
    key: KeyFrame
    outlines: Array | None = None  # in the key frame; None until it has been searched
    em: float = 0
    tables: list[Table] | None = None  # None until it has been read
    pose: Array = field(default_factory=lambda: np.eye(3))  # in the latest frame
    search: "Future[_Scene] | None" = None
    waited_frames: int = 0


class _Shot(NamedTuple):
    blur: float
    frame: Frame
    pose: Array


class Viewfinder:
    """Takes one camera's frames, in order and from one thread. It counts frames, not seconds.

    Raises:
        EdgetabError: if `recognizer` is not a Recognizer.
    """

    def __init__(self, recognizer: Recognizer) -> None:
        if not isinstance(recognizer, Recognizer):
            raise EdgetabError(f"Viewfinder takes a Recognizer, not a {type(recognizer).__name__}.")
        self._recognizer, self._font_px = recognizer, 0.0
        self._scene: _Scene | None = None
        self._last_read: _Scene | None = None
        self._shots: list[_Shot] = []
        self._steady_frames = self._changed_frames = self._frames_away = 0

    def feed(self, frame: ImageSource) -> ViewfinderState:
        """Return what the next frame shows. The call on which a page is read takes as long as `extract` would.

        Args:
            frame: whatever `Recognizer.run` takes, such as an array from `cv2.VideoCapture`. It may be reused.

        Raises:
            EdgetabError: if the frame is no picture, or is past a limit.
        """
        state = self._take(Frame(to_grey(load_image(frame))))
        self._frames_away = 0 if state.tables else self._frames_away + 1
        return state

    def _take(self, now: Frame) -> ViewfinderState:
        if grey_levels(now.thumbnail, [0.98])[0] < _DARKEST:
            self._scene = None
            return ViewfinderState(advice="too_dark")
        if (scene := self._follow(now)) is None:
            return self._start_again(now)
        if scene.outlines is None:
            return self._search(scene, now)
        if scene.tables is not None:
            return self._watch(scene, now)
        scene.waited_frames += 1
        if scene.waited_frames == 1 and (old := self._comes_back(scene, now)):
            _log.debug("the page that was last read is back")
            self._scene = old
            return _state(old)
        return self._aim(scene, now)

    def _follow(self, now: Frame) -> _Scene | None:
        scene = self._scene
        if scene is None or (pose := scene.key.follow(now, scene.pose)) is None:
            return None
        points, side = scene.key.corners * now.step, max(now.grey.shape)
        if np.abs(moved(points, pose) - moved(points, scene.pose)).max() < _STEADY_SHARE * side:
            self._steady_frames += 1
        else:
            self._steady_frames, self._shots = 0, []
        scene.pose = pose
        # More of an unread page may have come into view.
        return scene if scene.tables or np.abs(moved(points, pose) - points).max() < _SHIFTED_SHARE * side else None

    def _start_again(self, now: Frame) -> ViewfinderState:
        self._scene, self._shots, self._steady_frames, self._changed_frames = _Scene(KeyFrame(now)), [], 0, 0
        return ViewfinderState(advice=None if self._scene.key.is_blank else "hold_still")

    def _search(self, scene: _Scene, now: Frame) -> ViewfinderState:
        """A search takes longer than a frame may. So it runs beside the next few, and always ends on the same one."""
        if scene.search is None:
            if self._steady_frames >= _SETTLING_FRAMES:
                worker = ThreadPoolExecutor(1)
                self._scene = _Scene(KeyFrame(now), search=worker.submit(self._find_tables, now))
                worker.shutdown(wait=False)
            return ViewfinderState(advice="hold_still")
        scene.waited_frames += 1
        if scene.waited_frames < _SEARCH_FRAMES:
            return ViewfinderState(advice="hold_still")
        found = self._scene = replace(scene.search.result(), pose=scene.pose)
        self._font_px = found.em if found.tables is None else self._font_px
        return _state(found, "hold_still" if found.tables is None else None)

    def _find_tables(self, frame: Frame) -> _Scene:
        guess = self._font_px or max(frame.grey.shape) / _EMS_ACROSS
        detection = models_of(self._recognizer).detector.predict(frame.grey, guess)
        outlines = corners(detection.boxes)
        if not len(outlines):
            _log.debug("the frame shows no table")
            return _Scene(KeyFrame(frame), outlines, detection.font_px, tables=[])
        em = _font_px(detection, frame.grey)
        _log.debug("the frame shows %d table(s), in print of %.0f px", len(outlines), em)
        return _Scene(KeyFrame(frame, bounds(outlines.reshape(1, -1, 2))[0]), outlines, em)

    def _comes_back(self, scene: _Scene, now: Frame) -> _Scene | None:
        """The page that was last read, if it was lost too briefly to be swapped, and looks the same."""
        if (old := self._last_read) is None or self._frames_away > _BRIEF_FRAMES:
            return None
        if (pose := old.key.follow(now, scene.pose @ _between(old.key.box, scene.key.box))) is None:
            return None
        return None if old.key.has_other_print(now, pose, old.em) else replace(old, pose=pose)

    def _aim(self, scene: _Scene, now: Frame) -> ViewfinderState:
        scale = min(_JUDGED_EM_PX / scene.em, 1)
        patch = scene.key.patch(now, scene.pose, scale)
        x0, y0, x1, y1 = bounds(moved(corners(scene.key.box[None]), scene.pose))[0].tolist()
        blur = blur_ems(patch, scene.em * scale)
        faults: dict[Advice, bool] = {
            "cut_off": bool(cut_sides((x0, y0, x1, y1), now.grey.shape[1::-1], scene.em).any()),
            "move_closer": scene.em < _LEAST_FONT_PX,
            "glare": find_glare(patch, scene.em * scale) is not None,
            "hold_still": blur > MOST_BLUR_EMS or not self._steady_frames,
        }
        advice = next((name for name, is_found in faults.items() if is_found), None)
        if advice != "move_closer" and self._has_changed(scene, now):
            return self._start_again(now)
        if advice or self._changed_frames:
            self._shots = []
            return _state(scene, advice or "hold_still")
        self._shots.append(_Shot(blur, now, scene.pose))
        return self._read(scene) if len(self._shots) == _COMBINED_FRAMES else _state(scene, "hold_still")

    def _read(self, scene: _Scene) -> ViewfinderState:
        (best, *others), self._shots = sorted(self._shots, key=lambda shot: shot.blur), []
        assert scene.outlines is not None
        back, outlines = np.linalg.inv(best.pose), moved(scene.outlines, best.pose)
        box = bounds(outlines.reshape(1, -1, 2))[0]
        sharp = [(shot.frame.grey, shot.pose @ back) for shot in others if shot.blur < _SHARP_RATIO * best.blur]
        picture = combine(best.frame.grey, sharp, box)
        tables = list(self._recognizer.extract(picture))
        found = np.reshape(list(map(_outline, tables)), (-1, 4, 2))
        earlier = self._last_read.tables if self._last_read else None
        if earlier and _say_the_same(earlier, tables):
            _log.debug("the page reads as the last one did")
            tables = earlier
        key = KeyFrame(Frame(picture), box)
        self._scene = self._last_read = _Scene(key, found, scene.em, tables, scene.pose @ back)
        return _state(self._scene, is_new=bool(tables) and tables is not earlier)

    def _watch(self, scene: _Scene, now: Frame) -> ViewfinderState:
        if self._has_changed(scene, now):
            _log.debug("the page was changed")
            return self._start_again(now)
        return ViewfinderState(advice="hold_still") if self._changed_frames else _state(scene)

    def _has_changed(self, scene: _Scene, now: Frame) -> bool:
        """For a few frames running, so that a blur or a passing hand does not count."""
        differs = scene.key.has_other_print(now, scene.pose, scene.em)
        self._changed_frames = self._changed_frames + 1 if differs else 0
        return self._changed_frames >= _CHANGED_FRAMES


def _state(scene: _Scene, advice: Advice | None = None, is_new: bool = False) -> ViewfinderState:
    outlines = [] if scene.outlines is None else moved(scene.outlines, scene.pose).round(1).tolist()
    return ViewfinderState(
        [tuple(map(tuple, outline)) for outline in outlines], advice, list(scene.tables or []), is_new
    )


def _say_the_same(earlier: list[Table], later: list[Table]) -> bool:
    return [table.to_rows() for table in earlier] == [table.to_rows() for table in later]


def _font_px(detection: Detection, grey: Pixels) -> float:
    """The page network misjudges a page that is far off, and measuring misjudges blur and grain."""
    x0, y0, x1, y1 = detection.boxes[detection.scores.argmax()].astype(int).tolist()
    is_far = max(x1 - x0, y1 - y0) < _FAR_SHARE * max(grey.shape)
    return min(detection.font_px, measure_font_px(grey[y0 : y1 + 1, x0 : x1 + 1])) if is_far else detection.font_px


def _between(old: Array, new: Array) -> Array:
    """The pose that takes one box's centre and size to the other's."""
    scale = np.linalg.norm(new[2:] - new[:2]) / np.linalg.norm(old[2:] - old[:2])
    x, y = (new[:2] + new[2:] - scale * (old[:2] + old[2:])) / 2
    return np.array([[scale, 0, x], [0, scale, y], [0, 0, 1]])


def _outline(table: Table) -> list[Point]:
    top, *_, bottom = table.spread([cell.polygon for cell in table.cells], (), "both") * 2
    return [top[0][0], top[-1][len(top[-1]) // 2 - 1], bottom[-1][len(bottom[-1]) // 2], bottom[0][-1]]
