"""Arithmetic on arrays of boxes, each (x0, y0, x1, y1)."""

from collections.abc import Sequence

import numpy as np

from edgetab.core.types import Array, Box, Pixels


def stack(boxes: Sequence[Box] | Array) -> Array:
    return np.reshape(np.asarray(boxes, float), (-1, 4))


def as_boxes(boxes: Sequence[Box] | Array) -> list[Box]:
    return [(x0, y0, x1, y1) for x0, y0, x1, y1 in stack(boxes).tolist()]


def union(boxes: Sequence[Box] | Array) -> Box:
    boxes = stack(boxes)
    (x0, y0), (x1, y1) = boxes[:, :2].min(0).tolist(), boxes[:, 2:].max(0).tolist()
    return x0, y0, x1, y1


def grown(boxes: Sequence[Box] | Array, x: float, y: float) -> Array:
    return stack(boxes) + np.array([-x, -y, x, y])


def sizes(boxes: Array) -> Array:
    """Widths and heights."""
    return boxes[:, 2:] - boxes[:, :2]


def centres(boxes: Array) -> Array:
    return (boxes[:, 2:] + boxes[:, :2]) / 2


def share_inside(boxes: Sequence[Box] | Array, regions: Sequence[Box] | Array) -> Array:
    """The share of each box's area in each region: boxes x regions."""
    boxes, regions = stack(boxes), stack(regions)
    common = np.minimum(boxes[:, None, 2:], regions[:, 2:]) - np.maximum(boxes[:, None, :2], regions[:, :2])
    return common.clip(0).prod(2) / np.maximum(sizes(boxes).prod(1), 1e-6)[:, None]


def mostly_inside(boxes: Sequence[Box] | Array, regions: Sequence[Box] | Array) -> Array:
    """Whether over half of each box lies in the regions."""
    return share_inside(boxes, regions).sum(1) > 0.5


def mutual_overlap(first: Sequence[Box] | Array, second: Sequence[Box] | Array) -> Array:
    """The area that each pair shares, over the area of the larger."""
    return np.minimum(share_inside(first, second), share_inside(second, first).T)


def transformed(boxes: Array, matrix: Array) -> Array:
    """`matrix` is 3 x 3 and multiplies row vectors, as in PDF."""
    corners = boxes[:, [[0, 1], [2, 1], [2, 3], [0, 3]]] @ matrix[:2, :2] + matrix[2, :2]
    return np.hstack([corners.min(1), corners.max(1)])


def pixel_boxes(boxes: Sequence[Box] | Array, shape: tuple[int, ...]) -> Array:
    """Rounded outwards, and cut to a picture."""
    boxes = stack(boxes)
    return np.hstack([np.floor(boxes[:, :2]), np.ceil(boxes[:, 2:])]).clip(0, shape[1::-1] * 2).astype(int)


def crop(picture: Pixels, box: Box) -> Pixels:
    x0, y0, x1, y1 = pixel_boxes([box], picture.shape)[0]
    return picture[y0:y1, x0:x1]


def linked_groups(links: Array) -> list[Array]:
    """The indices in each connected group, given a symmetric matrix of links."""
    groups, unseen = [], np.ones(len(links), bool)
    while unseen.any():
        members = newest = np.arange(len(links)) == unseen.argmax()
        while (newest := links[newest].any(0) & ~members).any():
            members = members | newest
        groups.append(np.flatnonzero(members))
        unseen &= ~members
    return groups


def touching_groups(boxes: Array) -> list[Array]:
    return linked_groups(share_inside(boxes, boxes) > 0)
