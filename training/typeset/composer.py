"""What the blocks of one page share."""

from dataclasses import dataclass, field

from training.render.content import Corpus
from training.typeset.chance import Dice
from training.typeset.contents import choose_content
from training.typeset.styling import StyledTable, style_table
from training.typeset.wording import Wording

_UNRULED = {"head": 2, "none": 1.2, "stripes": 1, "frame": 0.5}
_RULINGS: dict[str, dict[str, float]] = {
    "real": {"grid": 6, "rows": 3, "booktabs": 4, "columns": 0.7, "accounts": 0.7} | _UNRULED,
    "figures": {"grid": 3, "rows": 3, "booktabs": 2, "accounts": 5, "columns": 0.7} | _UNRULED,
    "invoice": {"grid": 3, "rows": 3, "columns": 2, "booktabs": 1, "head": 5, "none": 1.5, "stripes": 1},
    "receipt": {"none": 3, "head": 3, "booktabs": 1},
    "statement": {"grid": 2.5, "rows": 3, "columns": 1.5, "head": 3, "none": 1, "stripes": 2},
    "ledger": {"grid": 4, "rows": 2, "columns": 1.5, "frame": 2, "head": 3, "none": 1, "stripes": 1},
    "listing": {"grid": 3, "rows": 5, "stripes": 3, "head": 1, "none": 0.4},
    "office": {"grid": 8, "rows": 2, "booktabs": 1.5, "head": 1.5, "none": 0.7, "stripes": 0.5},
    "timetable": {"grid": 8, "rows": 1},
    "checklist": {"grid": 1},
    "form": {"grid": 1},
    "fields": {"grid": 1},
}
_OTHER_RULINGS = {"grid": 6, "rows": 3, "booktabs": 1.5, "columns": 1} | _UNRULED


@dataclass
class Composer:
    words: Wording
    corpus: Corpus | None
    font_px: float
    families: list[str]
    heading_families: list[str]
    is_screen: bool = False
    hairline_px: int = 1
    tables: list[StyledTable] = field(default_factory=list)

    def __post_init__(self) -> None:
        dice = self.dice
        self.gap_ems = dice.uniform(0.5, 1.6)  # between blocks
        self.accent = dice.one(0, 0, 0, 34, 68, 102)  # the grey of headings
        self.is_justified = not self.is_screen and dice.chance(0.4)
        self.indents_paragraphs = not self.is_screen and dice.chance(0.25)
        self._house_style = dice.getrandbits(32) if dice.chance(0.7) else None

    @property
    def dice(self) -> Dice:
        return self.words.dice

    @property
    def sides(self) -> tuple[str, str]:
        """Where a line starts and where it ends."""
        return ("right", "left") if self.words.language.is_right_to_left else ("left", "right")

    def style_dice(self, subject: str) -> Dice:
        """Most documents give all their tables or headings one look, so these dice may fall the same way for each."""
        return Dice(f"{subject} {self._house_style or self.dice.getrandbits(32)}")

    def add_table(self, genre: str, n_rows: int, width_ems: float, ruling: str | None = None) -> int:
        """Returns its index in `tables`."""
        dice = self.style_dice("rules")
        usual_ruling = dice.weighted(_RULINGS.get(genre, _OTHER_RULINGS))
        ruling = ruling or ("grid" if self.words.language.is_cjk and self.dice.chance(0.4) else usual_ruling)
        content = choose_content(self.words, self.corpus, genre, n_rows, width_ems, is_boxed=ruling == "grid")
        if content.owners.shape[1] == 2 and ruling in ("none", "frame") and genre != "receipt":
            ruling = "rows"  # or it could not be told from a block of details, which is no table
        self.tables.append(style_table(dice, content, ruling, self.words.language.is_right_to_left))
        return len(self.tables) - 1
