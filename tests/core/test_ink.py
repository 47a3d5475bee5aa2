"""Paper and leaders."""

import numpy as np

from edgetab.core.leaders import blank_leaders, strip_trailing_leader
from edgetab.core.paper import margin_level, on_light_paper, paper_level


def test_a_dark_page_is_inverted_and_a_light_one_is_not():
    light = np.full((50, 50), 240, np.uint8)
    light[10:14] = 20
    assert paper_level(light) == margin_level(light) == 240
    for page in (light, ~light):
        pixels, paper = on_light_paper(page)
        assert np.array_equal(pixels, light) and paper == 240


def test_leaders_go_and_an_ellipsis_stays():
    assert blank_leaders("Tax....12 etc...") == "Tax    12 etc..."
    assert [strip_trailing_leader(text) for text in ("Tax . . . . .", "etc...")] == ["Tax", "etc..."]
