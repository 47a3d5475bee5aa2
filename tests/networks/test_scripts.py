import pytest

from edgetab.networks.readers.scripts import TO_SHAPES, in_their_scripts


@pytest.mark.parametrize(
    "lines",
    [
        ["Сахар", "Мука пшеничная", "5 кг", "ООО Ромашка", "ПРОДУКТ"],
        ["Бумага", "A4", "Принтер HP LaserJet", "XIX век", "да"],
        ["Цінні папери і облігації"],
        ["Ποσότητα", "το ποσό", "ΣΥΝΟΛΟ", "ΠΟΣΟ", "Φόρος"],
        ["Copy", "5 μM", "TNFα", "ΔΔCT", "αβT", "Γ", "Control group"],
        ["Hà Nội", "có", "Bœuf"],
    ],
)
def test_letters_of_one_shape_follow_their_words_script(lines):
    assert in_their_scripts([line.translate(TO_SHAPES) for line in lines]) == lines


def test_a_misread_letter_does_not_sway_its_word():
    assert in_their_scripts(["кoличecmвo"]) == ["количесmво"]
