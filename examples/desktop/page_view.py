"""The page, with its tables drawn over it. The scene is in the units of `Table.bbox`."""

import math
from collections.abc import Iterable, Sequence
from enum import Enum, auto

import numpy as np
from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import Qt

from edgetab.core.types import Array, Point

from .document import Picture
from .draft import Draft, Span
from .grid_view import DOUBTFUL
from .mesh import lines_at, locate

_GRID, _OTHER_TABLE = QtGui.QColor(210, 30, 90, 150), QtGui.QColor(20, 150, 80)
_CHOSEN = QtGui.QColor(20, 100, 240)
_LEAST_DRAG_PX = 8
_ZOOM_RANGE = 0.02, 12
_TABLE_MARGIN = 0.06  # of its longer side


class Tool(Enum):
    CHOOSE = auto()
    DRAW_REGION = auto()
    SPLIT_ROW = auto()
    SPLIT_COLUMN = auto()

    @property
    def axis(self) -> int | None:
        return {Tool.SPLIT_ROW: 0, Tool.SPLIT_COLUMN: 1}.get(self)


class PageView(QtWidgets.QGraphicsView):
    clicked = QtCore.Signal(float, float)
    region_drawn = QtCore.Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setScene(QtWidgets.QGraphicsScene(self))
        self.setBackgroundBrush(QtGui.QColor(110, 110, 115))
        self.setRenderHints(QtGui.QPainter.RenderHint.Antialiasing | QtGui.QPainter.RenderHint.SmoothPixmapTransform)
        self.setAcceptDrops(False)  # the window takes them
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # keys stay with the grid
        self.setMouseTracking(True)
        # Bars that come and go would resize the view while it is being fitted.
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.picture: Picture | None = None
        self.tool = Tool.CHOOSE
        self.highlight = QtGui.QPolygonF()
        self._image, self._reduced = QtGui.QImage(), QtGui.QImage()
        self._current: Draft | None = None
        self._cells, self._doubts, self._outlines = (QtGui.QPainterPath() for _ in range(3))
        self._guide = QtGui.QPolygonF()
        self._pressed: QtCore.QPoint | None = None
        self._fitted: QtCore.QRectF | None = None  # what stays in view when the window is resized

    @property
    def _magnification(self) -> float:
        return math.sqrt(self.transform().determinant())

    def show_picture(self, picture: Picture | None) -> None:
        self.picture, self._image, self._reduced = picture, QtGui.QImage(), QtGui.QImage()
        if picture:
            pixels, formats = np.ascontiguousarray(picture.pixels), QtGui.QImage.Format
            height, width = pixels.shape[:2]
            kind = formats.Format_Grayscale8 if pixels.ndim == 2 else formats.Format_BGR888
            self._image = QtGui.QImage(pixels.data, width, height, pixels.strides[0], kind).copy()
            self.setSceneRect(0, 0, width / picture.scale, height / picture.scale)
        self.viewport().update()

    def show_tables(self, current: Draft | None, outlines: Iterable[Array | Sequence[Point]]) -> None:
        """The current table gets its cells drawn, and the others only their `outlines`."""
        self._current, self._outlines = current, _path(outlines)
        self._cells = _path(current.outline(cell.span) for cell in current.cells) if current else _path([])
        self.viewport().update()

    def show_span(self, span: Span | None) -> None:
        self.highlight = _polygon(self._current.outline(span) if self._current and span else [])
        self._doubts = _path(_doubtful_outlines(self._current, span) if self._current else [])
        if not self.highlight.isEmpty():
            self.ensureVisible(self.highlight.boundingRect(), 10, 10)
        self.viewport().update()

    def use(self, tool: Tool) -> None:
        self.tool, self._guide, self._pressed = tool, QtGui.QPolygonF(), None
        self.viewport().setCursor(Qt.CursorShape.ArrowCursor if tool is Tool.CHOOSE else Qt.CursorShape.CrossCursor)
        self.viewport().update()

    def fit_page(self) -> None:
        self._fit(self.sceneRect())

    def fit_table(self) -> None:
        """A page is turned so that its table stands upright."""
        across, down = self._current.mesh[0, -1] - self._current.mesh[0, 0] if self._current else (1, 0)
        self.resetTransform()
        self.rotate(-90 * round(math.degrees(math.atan2(down, across)) / 90))
        box = self._cells.boundingRect() if self._current else self.sceneRect()
        margin = _TABLE_MARGIN * max(box.width(), box.height())
        self._fit(box.adjusted(-margin, -margin, margin, margin) & self.sceneRect())

    def zoom(self, factor: float) -> None:
        if _ZOOM_RANGE[0] < self._magnification * factor < _ZOOM_RANGE[1]:
            self._fitted = None
            self.scale(factor, factor)

    def _fit(self, box: QtCore.QRectF) -> None:
        self._fitted = box
        self.fitInView(box, Qt.AspectRatioMode.KeepAspectRatio)

    def resizeEvent(self, event: QtGui.QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._fitted is not None:
            self._fit(self._fitted)

    def wheelEvent(self, event: QtGui.QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.setTransformationAnchor(self.ViewportAnchor.AnchorUnderMouse)
            self.zoom(1.002 ** event.angleDelta().y())
            self.setTransformationAnchor(self.ViewportAnchor.AnchorViewCenter)
        else:
            super().wheelEvent(event)

    def mousePressEvent(self, event: QtGui.QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.picture:
            self._pressed = event.position().toPoint()

    def mouseMoveEvent(self, event: QtGui.QMouseEvent) -> None:
        super().mouseMoveEvent(event)  # it notes the point that the wheel zooms about
        point = self.mapToScene(event.position().toPoint())
        if self.tool is Tool.DRAW_REGION and self._pressed is not None:
            self._guide = QtGui.QPolygonF(QtCore.QRectF(self.mapToScene(self._pressed), point))
            self.viewport().update()
        elif (axis := self.tool.axis) is not None and self._current:
            position = locate(self._current.mesh, point.x(), point.y())
            self._guide = _polygon(
                lines_at(self._current.mesh, axis, [position[axis]]).take(0, axis) if position else []
            )
            self.viewport().update()

    def mouseReleaseEvent(self, event: QtGui.QMouseEvent) -> None:
        start, end, self._pressed = self._pressed, event.position().toPoint(), None
        if start is None:
            return
        point = self.mapToScene(end)
        if self.tool is not Tool.DRAW_REGION:
            self.clicked.emit(point.x(), point.y())
            return
        self.use(Tool.DRAW_REGION)  # clears the guide
        box = QtCore.QRectF(self.mapToScene(start), point).normalized() & self.sceneRect()
        if min(box.width(), box.height()) * self._magnification >= _LEAST_DRAG_PX:
            self.region_drawn.emit((box.left(), box.top(), box.right(), box.bottom()))

    def drawForeground(self, painter: QtGui.QPainter, exposed: QtCore.QRectF | QtCore.QRect) -> None:
        if self.picture is None:
            return
        # A painter drops thin strokes when it shrinks a picture, and `scaledToWidth` does not.
        width = max(round(self.sceneRect().width() * self._magnification * self.devicePixelRatioF()), 1)
        if (width := min(width, self._image.width())) != self._reduced.width():
            self._reduced = self._image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        painter.drawImage(self.sceneRect(), self._reduced)
        painter.fillPath(self._doubts, DOUBTFUL)
        for path, colour, thickness in ((self._cells, _GRID, 1), (self._outlines, _OTHER_TABLE, 3)):
            painter.setPen(_pen(colour, thickness))
            painter.drawPath(path)
        painter.setPen(_pen(_CHOSEN, 3))
        painter.drawPolyline(self._guide)
        painter.drawPolygon(self.highlight)


def _doubtful_outlines(draft: Draft, chosen: Span | None) -> list[Array]:
    """Chosen cells get no tint, since their print is about to be read."""
    spans = (draft.cell_at[place].span for place in draft.doubts)
    return [draft.outline(span) for span in spans if not (chosen and span.overlaps(chosen))]


def _pen(colour: QtGui.QColor, thickness: int) -> QtGui.QPen:
    pen = QtGui.QPen(colour, thickness)
    pen.setCosmetic(True)
    return pen


def _polygon(points: Array | Sequence[Point]) -> QtGui.QPolygonF:
    return QtGui.QPolygonF([QtCore.QPointF(x, y) for x, y in points])


def _path(polygons: Iterable[Array | Sequence[Point]]) -> QtGui.QPainterPath:
    path = QtGui.QPainterPath()
    for points in polygons:
        path.addPolygon(_polygon(points))
        path.closeSubpath()
    return path
