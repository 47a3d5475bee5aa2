"""Makes text unreadable, to show that structure is found from layout alone. Training uses this too."""

import cv2

from edgetab.core.types import Array, Pixels

METHODS = ("blur", "pixelate", "fill")


def anonymise(pixels: Pixels, boxes: Array, method: str, block_px: float) -> None:
    """Change the picture in place, inside each box."""
    for x0, y0, x1, y1 in boxes.round().astype(int).clip(0).tolist():
        area = pixels[y0:y1, x0:x1]
        if area.size:
            size = area.shape[1::-1]
            coarse = cv2.resize(area, [max(1, round(side / block_px)) for side in size], interpolation=cv2.INTER_AREA)
            smoothing = cv2.INTER_LINEAR if method == "blur" else cv2.INTER_NEAREST
            area[:] = 0 if method == "fill" else cv2.resize(coarse, size, interpolation=smoothing)
