"""Names for the array and box types that cross module borders."""

from typing import Any

from numpy.typing import NDArray

type Array = NDArray[Any]
type Pixels = NDArray[Any]  # uint8, height x width
type Box = tuple[float, float, float, float]  # x0, y0, x1, y1
type Point = tuple[float, float]  # x, y
