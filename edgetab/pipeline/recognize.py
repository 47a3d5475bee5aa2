"""A layout, together with the picture that it lies on."""

from dataclasses import dataclass

from edgetab.core.crop import Crop, crop_to_ink
from edgetab.core.structure import TableStructure
from edgetab.core.view import Shift, View
from edgetab.networks.fasttab.model import FastTab


@dataclass(frozen=True)
class Prediction:
    view: View  # of the crop's pixels
    crop: Crop
    structure: TableStructure

    @property
    def is_prose(self) -> bool:
        """Columns that FastTab is sure of overrule its first impression."""
        has_columns = len(self.structure.xs) > 2 and self.structure.mean_confidence > 0.6
        return self.structure.orientation.prose > (1 if len(self.structure.xs) == 2 else 4) and not has_columns


def predict(fasttab: FastTab, view: View) -> Prediction | None:
    """None if the picture is blank, or shows neither text nor a grid."""
    if (crop := crop_to_ink(view.pixels)) is None or (structure := fasttab.predict(crop)) is None:
        return None
    return Prediction(view.then(crop.grey, Shift(*crop.origin)), crop, structure)
