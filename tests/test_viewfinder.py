"""The viewfinder, on generated video."""

import numpy as np
import pytest

import edgetab
from tests.helpers import ROWS
from tests.video import Camera, page

OTHER_ROWS = [*ROWS[:2], *([name, "8.41", "576.12", "33"] for name, *_ in ROWS[2:])]
ONE_DIGIT_OFF = [[text.replace("27.40", "27.90") for text in row] for row in ROWS]
FIRST = page(ROWS)


class Show:
    def __init__(self, recognizer, monkeypatch):
        self.camera, self.viewfinder, self.readings = Camera(), edgetab.Viewfinder(recognizer), 0
        extract = recognizer.extract

        def counted(picture):
            self.readings += 1
            return extract(picture)

        monkeypatch.setattr(recognizer, "extract", counted)

    def __call__(self, paper, count=15, **options):
        return [self.viewfinder.feed(self.camera.frame(paper, **options)) for _ in range(count)]


@pytest.fixture
def show(recognizer, monkeypatch):
    return Show(recognizer, monkeypatch)


def rows(state):
    return [table.to_rows() for table in state.tables]


def test_a_steady_page_is_read_once_and_followed(show):
    states = show(FIRST)
    assert states[0].advice == "hold_still" and not states[0].tables
    assert rows(states[-1]) == [ROWS] and states[-1].advice is None
    states += [show(FIRST, 1, shift=(8 * n, 0))[0] for n in range(1, 11)]
    assert show.readings == sum(state.is_new for state in states) == 1
    assert states[-1].tables[0] is states[14].tables[0]
    assert np.abs(np.subtract(states[-1].outlines, states[14].outlines) - (80, 0)).max() < 9


def test_shake_blur_glare_and_a_hand_do_not_make_a_new_page(show):
    show(FIRST)
    show(FIRST, 4, shake=40, blur=14)
    show(FIRST, 5, glare=(1100, 540))
    show(None, 2)
    assert rows(show(FIRST, 8, shift=(-150, 60))[-1]) == [ROWS]
    assert show.readings == 1


def test_a_page_that_was_taken_away_is_new_only_if_it_reads_differently(show):
    (table,) = show(FIRST)[-1].tables
    show(None, 25)
    states = show(FIRST)
    assert states[-1].tables[0] is table and not any(state.is_new for state in states)
    show(None, 25)
    assert rows(show(page(ONE_DIGIT_OFF))[-1]) == [ONE_DIGIT_OFF]


@pytest.mark.parametrize("other_rows", [OTHER_ROWS, ONE_DIGIT_OFF])
def test_the_next_copy_of_a_form_is_a_new_page(show, other_rows):
    show(FIRST)
    states = show(page(other_rows))
    assert all(rows(state) in ([], [other_rows]) for state in states)
    assert rows(states[-1]) == [other_rows] and show.readings == 2


@pytest.mark.parametrize(
    ("advice", "options"),
    [
        ("hold_still", {"shake": 25}),
        ("hold_still", {"blur": 12}),
        ("move_closer", {"zoom": 0.36}),
        ("cut_off", {"shift": (680, 0)}),
        ("glare", {"glare": (1100, 540)}),
        ("too_dark", {"light": 0.12}),
    ],
)
def test_advice_and_then_the_table(show, advice, options):
    states = show(FIRST, 10, **options)
    assert states[-1].advice == advice and not show.readings
    assert rows(show(FIRST)[-1]) == [ROWS]


@pytest.mark.parametrize("zoom", [0.8, 1.6])
def test_near_and_far(show, zoom):
    assert rows(show(FIRST, 25, zoom=zoom)[14]) == [ROWS] and show.readings == 1


def test_grainy_frames_are_combined(show):
    (table,) = show(FIRST, light=0.45, grain=9)[-1].tables
    assert table.to_rows() == ROWS
    assert table.backdrop.pixels[200:230, 700:1200].std() < 6


def test_an_empty_desk_gives_nothing(show):
    assert show(None, 6)[-1] == edgetab.ViewfinderState()


def test_bad_input_is_explained(recognizer):
    with pytest.raises(edgetab.EdgetabError, match="takes a Recognizer"):
        edgetab.Viewfinder("fasttab")
    with pytest.raises(edgetab.EdgetabError, match="None"):
        edgetab.Viewfinder(recognizer).feed(None)
