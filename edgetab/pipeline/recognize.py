"""A layout, together with the picture that it lies on."""

from dataclasses import dataclass

from edgetab.core.crop import Survey, survey
from edgetab.core.structure import Layout
from edgetab.core.view import Shift, View
from edgetab.networks.fasttab.model import FastTab


@dataclass(frozen=True)
class Sighting:
    view: View  # of the survey's pixels
    picture: Survey
    layout: Layout

    @property
    def is_prose(self) -> bool:
        """Columns that FastTab is sure of overrule its first impression."""
        has_columns = len(self.layout.xs) > 2 and self.layout.sureness > 0.6
        return self.layout.pose.prose > (1 if len(self.layout.xs) == 2 else 4) and not has_columns


def sight(fasttab: FastTab, view: View) -> Sighting | None:
    """None if the picture is blank, or shows neither text nor a grid."""
    if (picture := survey(view.pixels)) is None or (layout := fasttab.find_layout(picture)) is None:
        return None
    return Sighting(view.then(picture.grey, Shift(*picture.origin)), picture, layout)
