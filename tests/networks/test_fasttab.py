from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from edgetab.networks.fasttab.merging import header_depth, merge
from edgetab.networks.tiles import tile_ranges
from tests.helpers import assert_tiles


@given(
    arrays(
        float, st.tuples(st.integers(1, 7), st.integers(1, 7), st.just(4)), elements=st.floats(-5, 5), fill=st.nothing()
    )
)
def test_any_logits_tile_the_grid(cell_logits):
    spans = merge(cell_logits)
    assert_tiles(spans)
    assert spans[:, 2:].max(0).tolist() == list(cell_logits.shape[:2])
    depth = header_depth(cell_logits, spans)
    assert not ((spans[:, 0] < depth) & (spans[:, 2] > depth)).any()


@given(st.integers(1, 2000), st.integers(8, 128))
def test_tiles_decide_every_pixel_once(length, limit):
    tiles = tile_ranges(16 * length, 16 * limit)
    assert [0, *(tile.last for tile in tiles)] == [*(tile.first for tile in tiles), 16 * length]
    for start, end, first, last in tiles:
        assert start <= first < last <= end <= start + 16 * limit
        assert start % 16 == end % 16 == first % 8 == 0
