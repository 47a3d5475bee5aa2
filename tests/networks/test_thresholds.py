import math
from dataclasses import asdict, replace

import pytest

from edgetab import EdgetabError, Recognizer
from edgetab.io.images import SAMPLE
from edgetab.networks.thresholds import FastTabThresholds, PageThresholds, QuickReadThresholds
from edgetab.runtime.modelfile import ModelFile
from tests.helpers import ROWS, pdf

KINDS = {"fasttab": FastTabThresholds, "detector": PageThresholds, "quickread": QuickReadThresholds}


def with_thresholds(family, thresholds, folder):
    """A copy of a bundled model. None leaves the thresholds out, as the first model files did."""
    model = ModelFile.open(family)
    settings = {name: value for name, value in model.settings.items() if name != "thresholds"}
    settings |= {} if thresholds is None else {"thresholds": thresholds}
    replace(model, settings=settings).save(path := folder / f"{family}.edgetab")
    return path


@pytest.mark.parametrize(("family", "kind"), KINDS.items())
def test_bundled_manifests_hold_every_threshold(family, kind):
    assert ModelFile.open(family).settings["thresholds"].keys() >= asdict(kind()).keys()


def test_files_without_thresholds_give_the_same_tables(recognizer, tmp_path):
    fasttab, detector = (with_thresholds(family, None, tmp_path) for family in ("fasttab", "detector"))
    document = pdf([[6, ROWS, 20]])
    (table,) = Recognizer(fasttab, detector=detector, threads=1).extract(document)
    assert [table] == list(recognizer.extract(document))


def test_the_manifests_thresholds_decide(tmp_path):
    strict = with_thresholds("detector", {"least_score": 1, "from_a_later_release": 3}, tmp_path)
    assert list(Recognizer(detector=strict, threads=1).extract(pdf([[6, ROWS, 20]]))) == []
    all_prose = with_thresholds("fasttab", {"prose_logit": -1000, "columns_confidence": 1}, tmp_path)
    assert Recognizer(all_prose, threads=1).run(SAMPLE).cells == []


@pytest.mark.parametrize("thresholds", [{"prose_logit": "high"}, {"prose_logit": None}, {"prose_logit": math.nan}, 7])
def test_wrong_thresholds_are_explained(tmp_path, thresholds):
    with pytest.raises(EdgetabError, match="manifest is damaged"):
        Recognizer(with_thresholds("fasttab", thresholds, tmp_path))
