from dataclasses import replace

import pytest

from bench.peer import table_from_html, table_from_rows
from bench.scorers import Verdict, box_f1, holds, items_right, judge

PRICES = [["Item", "Total"], ["Green tea", "4,50"], ["Rice", "12,00"]]
STAFF = [["Name", "Room"], ["Ada", "7"]]
BOX, OTHER_BOX = [0.1, 0.1, 0.9, 0.4], [0.1, 0.6, 0.9, 0.9]


def test_spaces_and_empty_rows_cost_nothing():
    assert judge([[["Name ", "", "Room"], [], ["A da", "", "7"]]], [STAFF]) == Verdict(1, 1, 1, 0)


def test_a_peers_rows_are_scored_as_it_gave_them():
    assert table_from_rows([["Name", None], ["Ada", "7"]]).to_rows() == [["Name", ""], ["Ada", "7"]]


def test_a_false_table_costs():
    assert judge([PRICES, STAFF], [PRICES]) == Verdict(pytest.approx(14 / 18), clean=1, wanted=1, false=1)
    assert judge([STAFF], []) == Verdict(0, clean=0, wanted=0, false=1)
    assert box_f1([([BOX, OTHER_BOX], [BOX])]) == pytest.approx(200 / 3)


def test_a_missed_table_costs():
    assert judge([PRICES], [PRICES, STAFF]) == Verdict(pytest.approx(14 / 18), clean=1, wanted=2, false=0)
    assert box_f1([([BOX], [BOX]), ([], [BOX])]) == pytest.approx(200 / 3)


def test_an_item_must_be_printed_and_share_a_row_with_its_total():
    items = [{"name": "green tea", "total": "4.5"}, {"name": "Rice", "total": "4.5"}, {"name": "Salt", "total": "1"}]
    assert items_right(items, "Green tea 4,50 Rice 12,00", [PRICES]) == [True, False]


def test_facts_see_merged_cells_and_header_rows():
    markup = (
        '<table><tr><th colspan="2">Net sales</th></tr><tr><th>May</th><th>June</th></tr>'
        "<tr><td>10</td><td>25</td></tr></table>"
    )
    table, fact = replace(table_from_html(markup), header_rows=2), {"cell": "25", "max_diffs": 0}
    assert holds(fact | {"left": "10", "top_heading": "Net sales"}, table)
    assert holds(fact | {"top_heading": "June"}, table)
    assert not holds(fact | {"top_heading": "May"}, table)
