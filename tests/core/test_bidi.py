import pytest
from bidi.algorithm import get_display

from edgetab.core.bidi import logical_order


@pytest.mark.parametrize(
    "typed", ["المجموع الكلي", "السعر 1,250.50 ريال", "رقم ١٢٣", "שלום (12.5)", "מס 17%", "شركة Blue Sky 2 المحدودة"]
)
def test_what_a_display_shows_goes_back_to_what_was_typed(typed):
    assert logical_order(get_display(typed, base_dir="R")) == typed


def test_other_text_is_left_alone():
    assert logical_order(") 12 abc (") == ") 12 abc ("
