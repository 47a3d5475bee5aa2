"""Names for the array and box types that cross module borders."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Pixels: TypeAlias = NDArray[Any]  # uint8, height x width
Box: TypeAlias = tuple[float, float, float, float]  # x0, y0, x1, y1
Point: TypeAlias = tuple[float, float]  # x, y
