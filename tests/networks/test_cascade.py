import pytest

from edgetab.networks.readers.cascade import cascade
from edgetab.networks.readers.ctc import Reading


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
    (reading,) = cascade([None], lambda lines: [Reading(*quick)], lambda lines: [Reading(*thorough)], 0.85)
    assert reading.text == text
