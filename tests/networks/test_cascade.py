import numpy as np
import pytest

from edgetab.core.line_crops import LineCrop
from edgetab.networks.readers.cascade import cascade
from edgetab.networks.readers.ctc import Reading, decode, search


def read(quick, wide, thorough, full=None, em=10):
    """Each argument has one reader's answers. One that is None must not be asked for."""
    answers = quick, wide, full or [("合", 0.5)] * len(quick), thorough
    readers = (lambda lines, own=own: [Reading(*own[line.box[1]]) for line in lines] for own in answers)
    blank = np.zeros((10, 30), np.uint8)
    return cascade([LineCrop(blank, em, (0, n, 30, n + 10), blank) for n in range(len(quick))], *readers, 0.85)


def texts(*answers, **options):
    return [reading.text for reading in read(*answers, **options)]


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
        (("Grôße", 0.7), "Größe", "Größe"),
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
    [
        (("13,4", 0.99), 28, "13,4"),
        (("13,4", 0.6), 28, "13.4"),
        (("13.4", 0.99), 28, "13.4"),
        (("13,4", 0.99), 9, "13.4"),
    ],
    ids=["confirmed", "unsure", "contradicted", "small print"],
)
def test_a_figure_that_wideread_confirms_is_spared_the_slow_reader(wide, em, text):
    assert texts([("13,4", 0.99)], [wide], [("13.4", 0.99)], em=em) == [text]


@pytest.mark.parametrize(("em", "text"), [(28, "Total"), (9, "Totals")], ids=["crisp", "small"])
def test_wideread_settles_a_doubtful_word_only_in_crisp_print(em, text):
    assert texts([("Tolal", 0.6)], [("Total", 0.99)], [("Totals", 0.99)], em=em) == [text]


def test_a_figure_on_which_the_small_readers_differ_goes_to_the_slow_one():
    assert texts([("681,493", 0.8)], [("681,483", 0.98)], [("681,493", 0.99)], em=28) == ["681,493"]


def test_a_lone_sign_among_characters_is_left_to_the_slow_reader():
    assert texts([("\ufffd", 0.9)] * 2, [("☐", 0.95), ("\ufffd", 0.9)], [("口", 1), ("合", 1)]) == ["口", "合"]


def test_in_a_hebrew_table_fullread_takes_words_that_look_latin_and_quickread_keeps_the_figures():
    quick = [("\ufffd", 0.9), ("\ufffd", 0.9), ("nn", 0.95), ("17.4", 0.99), ("USB", 0.99)]
    full = [("מלח", 0.4), ("קמח", 0.9), ("תה", 0.9), None, ("US8", 0.9)]
    assert texts(quick, [("\ufffd", 0.9)] * 5, [None] * 5, full) == ["מלח", "קמח", "תה", "17.4", "USB"]


@pytest.mark.parametrize(("full", "text"), [(("서울", 0.9), "서울"), (("서울", 0.4), "合计"), (("을", 0.9), "合计")])
def test_among_chinese_a_line_is_korean_only_if_it_clearly_is(full, text):
    unknown = [("\ufffd", 0.9)] * 3
    assert texts(unknown, unknown, [("合计", 0.9)] * 3, [full, ("合计", 0.5), ("合计", 0.5)])[0] == text


def test_a_script_that_no_reader_knows_has_a_low_confidence():
    unknown = [("\ufffd \ufffd", 0.9)]
    assert read(unknown, unknown, [("qR", 0.99)], unknown)[0].confidence == pytest.approx(0.1)


def test_where_two_readers_disagree_the_surer_stands_with_less_confidence():
    (reading,) = read([("Ibs.", 0.5)], [("lbs.", 0.6)], [("Ibs.", 0.8)], em=28)
    assert reading == ("Ibs.", pytest.approx(8 / 11))
    assert texts([("\ufffd Paid \ufffd", 0.3)], [("Paid", 0.7)], [("(Paid)", 0.5)], em=28) == ["Paid"]


def test_handwriting_that_fullread_takes_for_a_mixture_of_scripts_is_left_to_the_slow_reader():
    unknown, mixed = [("\ufffd", 0.4)] * 3, [("menוT", 0.6), ("QillحN", 0.6), ("d๘wمN", 0.6)]
    assert texts(unknown, unknown, [("Quill", 0.9)] * 3, mixed) == ["Quill"] * 3


def test_the_search_finds_a_letter_that_wins_in_no_frame():
    classes = np.array([[1, 0], [0, 2], [0, 2], [0, 2], [3, 0]])
    probabilities = np.array([[1, 0], [0.6, 0.4], [0.6, 0.4], [0.6, 0.4], [1, 0]])
    assert (decode(classes[:, 0], ["", *"Fit"]), search(classes, probabilities, ["", *"Fit"])) == ("Ft", "Fit")


def test_a_space_that_only_wideread_sees_does_not_split_a_figure():
    assert texts([("181", 0.6)], [("118 1", 0.99)], [("1181", 0.9)], em=28) == ["1181"]
