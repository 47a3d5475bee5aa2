"""The thresholds whose right values depend on a checkpoint.

Export writes them into the model's manifest, under `settings.thresholds`. The defaults suit the bundled checkpoints,
and stand in for any that a manifest lacks.
"""

import math
from dataclasses import asdict, dataclass, fields
from typing import Self

from edgetab.runtime.modelfile import ModelFile


@dataclass(frozen=True)
class Thresholds:
    @classmethod
    def of(cls, model: ModelFile) -> Self:
        """Raises ValueError or TypeError for a value that is not a finite number. Unknown names are ignored."""
        stored = dict(model.settings.get("thresholds", {}))
        values = {item.name: float(stored.get(item.name, item.default)) for item in fields(cls)}
        if not all(map(math.isfinite, values.values())):
            raise ValueError("a threshold is not finite")
        return cls(**values)

    def as_settings(self) -> dict[str, dict[str, float]]:
        return {"thresholds": asdict(self)}


@dataclass(frozen=True)
class FastTabThresholds(Thresholds):
    """Losses are in nats. Confidences are a table's mean over its cells, from 0 to 1."""

    least_run_logits: float = 2.0  # a run of content or gap whose logits add up to less is noise
    augmentation_loss: float = 0.6  # a grid with more loss gets a second forward pass
    hollow_line_loss: float = 0.1  # a blank row or column that rules mark out has less
    sure_probability: float = 0.95  # of the whole structure; below it, the grid is checked against the rules
    doubtful_confidence: float = 0.8  # a cell below this gets a warning
    empty_grid_confidence: float = 0.5  # a grid with no text needs more, to be a table

    # For rectifying.
    suspect_logit: float = -5.0  # an orientation logit above this is checked
    faintly_suspect_logit: float = -12.0  # a ruled grid of centred text looks much the same upside down
    clear_lead_logits: float = 4.0  # a smaller lead of one way up over another is settled by reading
    logits_per_legibility: float = 30.0  # text outweighs FastTab, which misjudges scripts that it has never seen
    logits_per_confidence: float = 3.0
    upright_prior_logits: float = 4.0  # most pictures come upright
    rectified_prior_logits: float = 2.0  # the same, for a picture that had to be searched
    crooked_logit: float = 0.0  # above this, a typeset table is searched like a scan
    crooked_onset_logit: float = -6.0  # from here up, a dewarped candidate is charged for being crooked
    straight_probability: float = 0.5  # of the whole structure; above it, a level table is not dewarped

    # For pipeline/patches.
    prose_logit: float = 4.0
    one_column_prose_logit: float = 1.0
    columns_confidence: float = 0.6  # above this, columns overrule the prose logit
    whole_picture_confidence: float = 0.8  # enough for a table that the detector missed
    doubtful_region_confidence: float = 0.5  # enough for one that it doubts


@dataclass(frozen=True)
class PageThresholds(Thresholds):
    least_score: float = 0.4  # the mean probability of "table" within a box
    certain_score: float = 0.8  # a box below this is kept only if FastTab finds a clear table in it
    font_error: float = 0.3  # the log of the ratio by which the text's size may be off, without another pass
    context_probability: float = 0.3  # of "caption" and "note" together, within a block of either
    flat_logit: float = 2.0  # a page above this is not searched for bends


@dataclass(frozen=True)
class MaskThresholds(Thresholds):
    """Scores are the mean probability of "table" within a box."""

    edge_logit: float = 0.5
    least_score: float = 0.75
    certain_score: float = 0.96


@dataclass(frozen=True)
class QuickReadThresholds(Thresholds):
    accepted_confidence: float = 0.85  # a line below this goes to the second reader
    repeat_probability: float = 0.97  # a letter detected twice, both times above this, is two letters
    space_probability: float = 0.3  # summed over the frames between two letters
