import numpy as np
import pytest

from edgetab.core.line_crops import LineCrop
from edgetab.networks.readers.cascade import cascade
from edgetab.networks.readers.ctc import Reading


def texts(*readings, em=10):
    """Each argument has one reader's answers. One that is None must not be asked for."""
    readers = (lambda lines, own=own: [Reading(*own[line.box[1]]) for line in lines] for own in readings)
    lines = [LineCrop(np.zeros((10, 30), np.uint8), em, (0, n, 30, n + 10)) for n in range(len(readings[0]))]
    return [reading.text for reading in cascade(lines, *readers, 0.85)]


@pytest.mark.parametrize(
    ("quick", "thorough", "text"),
    [
        (("Net income", 0.99), ("never asked", 1), "Net income"),
        (("Gr\ufffd\ufffde in m²", 0.9), ("Größein m2", 0.8), "Größe in m²"),
        (("–", 0.4), ("", 0.9), "–"),
        (("$ S00.0", 0.96), ("$500.0", 0.9), "$ 500.0"),
    ],
)
def test_the_two_readers_are_reconciled(quick, thorough, text):
    assert texts([quick], [("\ufffd", 0.5)], [thorough]) == [text]


@pytest.mark.parametrize(
    ("wide", "thorough", "text"),
    [
        (("Hà Nội", 0.6), "Hà Ni", "Hà Nội"),
        (("Grôße", 0.9), "Größe", "Größe"),
        (("4 Я", 0.9), "4 月", "4 月"),
        (("☐", 0.95), "口", "☐"),
        (("Дж\ufffd", 0.9), "合计", "合计"),
    ],
)
def test_wideread_stands_where_it_alone_knows_the_letters(wide, thorough, text):
    assert texts([("\ufffd", 0.9)], [wide], [(thorough, 1)]) == [text]


def test_in_a_cyrillic_table_words_that_look_latin_are_read_again():
    quick = [("My\ufffda", 0.9), ("Co\ufffd", 0.9), ("Caxap", 0.99), ("Lenovo", 0.99), ("17.4", 0.99)]
    wide = [("Myкa", 0.9), ("Coль", 0.9), ("Caxap", 0.9), ("Lenoyo", 0.9), None]
    assert texts(quick, wide, [None] * 5) == ["Мука", "Соль", "Сахар", "Lenovo", "17.4"]


@pytest.mark.parametrize(
    ("wide", "em", "text"),
    [(("13,4", 0.99), 28, "13,4"), (("13,4", 0.6), 28, "13.4"), (("13.4", 0.99), 28, "13.4"), (None, 9, "13.4")],
    ids=["confirmed", "unsure", "contradicted", "small print"],
)
def test_a_figure_that_wideread_confirms_is_spared_the_slow_reader(wide, em, text):
    assert texts([("13,4", 0.99)], [wide], [("13.4", 0.99)], em=em) == [text]


def test_a_doubtful_word_always_goes_to_the_slow_reader():
    assert texts([("Ibs.", 0.6)], [("Ibs.", 0.99)], [("lbs.", 0.99)], em=28) == ["lbs."]
