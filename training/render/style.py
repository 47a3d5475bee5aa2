"""How a table looks. The defaults are a plain ruled grid; `choose_style` draws from what documents do."""

from dataclasses import dataclass
from random import Random

from training.fonts import pick_family

RULES = {"booktabs": 38, "grid": 26, "rows": 14, "none": 7, "ledger": 5, "columns": 6, "tiles": 5}


@dataclass(frozen=True)
class Style:
    """Lengths are in ems. Vertical alignments run from 0 (top) to 1 (bottom)."""

    rules: str = "grid"
    family: str = "DejaVu Sans"
    em: int = 20
    bold_head: bool = True
    bold_stub: bool = False
    obeys_flags: bool = True

    pad_x: float = 0.6
    pad_y: float = 0.3
    leading: float = 1.25
    indent: float = 1.0
    hanging: float = 0.0
    wrap_body: float = 24.0
    wrap_head: float = 14.0
    page_width: float = 0.0  # the table is stretched to this
    even_columns: bool = False
    breath: float = 0.0  # extra room beside the rules of the head and foot
    section_gap: float = 0.0
    uneven_rows: float = 0.0
    margin: float = 1.0
    notes: tuple[int, int] = (0, 0)  # lines of caption above, and of notes below

    stub_align: str = "l"
    word_align: str = "l"
    number_align: str = "r"
    head_align: str | None = None  # None follows the column
    span_align: str = "c"
    section_align: str | None = None  # None follows the stub
    own_align: bool = False  # a cell's own flag overrides all those
    inset_numbers: bool = False  # right-aligned numbers sit in the middle of their column
    justified: bool = False
    body_valign: float = 0.0
    head_valign: float = 0.5
    span_valign: float = 0.5
    stray_valign: float = 0.0  # the share of the body's cells that have an alignment of their own
    leaders: bool = False
    far_currency: bool = False  # "$" stands at the cell's left edge

    stripes: tuple[int, int] = (255, 255)
    head_fill: int = 255
    filled_foot: bool = False  # the last row has the header's fill
    stub_fill: int = 255
    section_fill: int = 255
    tinted_cells: bool = False
    text_tone: int = 0
    rule_tone: int = 0
    thin: int = 1
    thick: int = 1
    dashed: bool = False
    bare_stub: bool = False  # a grid's first column has no rules
    turned_head: bool = False  # the columns' own headings read upwards
    split_corner: bool = False  # a diagonal parts the first cell

    @property
    def boxed(self) -> bool:
        return self.rules in ("grid", "tiles")


def choose_style(rnd: Random, financial: bool) -> Style:
    def chance(share: float) -> bool:
        return rnd.random() < share

    between, tone = rnd.uniform, rnd.randint
    rules = "ledger" if financial and chance(0.6) else rnd.choices(list(RULES), list(RULES.values()))[0]
    boxed, ledger, lined = rules in ("grid", "tiles"), rules == "ledger", rules in ("grid", "rows", "tiles")
    pad_y = rnd.choice([between(0, 0.1), between(0.05, 0.3), between(0.15, 0.45), between(0.1, 0.8)])
    body_valign = rnd.choice([0, 1, 1]) if ledger else rnd.choices([0, 0.5, 1], [6, 4, 0.5])[0]
    stripes = rnd.choice([(255, tone(195, 243)), (tone(195, 243), 255), (tone(205, 245),) * 2])
    thin = rnd.choice([1, 1, 1, 2]) + (rules == "tiles")
    bare_stub = rules == "grid" and chance(0.05)
    return Style(
        rules=rules,
        family=pick_family(rnd),
        em=rnd.choice([13, 17, 20]),
        bold_head=chance(0.65),
        bold_stub=chance(0.08),
        obeys_flags=chance(0.85),
        pad_x=(between(0, 0.15) if chance(0.15) else between(0.12, 0.7)) if boxed else between(0.25, 1),
        pad_y=max(pad_y, 0.04) if lined else pad_y,
        leading=between(1.05, 2 if lined and chance(0.4) else 1.45),
        indent=between(0.5, 2),
        hanging=between(0.5, 1.2) * (not boxed and chance(0.35)),
        wrap_body=between(4, 10) if chance(0.25 if lined else 0.17) else between(9, 30),
        wrap_head=between(2.5, 14),
        page_width=between(28, 70) * chance(0.6),
        even_columns=chance(0.15),
        breath=between(0, 0.5) * (not boxed and chance(0.7)),
        section_gap=between(0.3, 1.4) * (not boxed and chance(0.4 if ledger else 0.15)),
        uneven_rows=between(0, 3) * (lined and chance(0.15)),
        margin=between(0.1, 0.4) if chance(0.55) else between(0.1, 2.5),
        notes=(
            rnd.choice([1, 1, 2, 3]) * (rules not in ("none", "ledger") and chance(0.08)),
            rnd.choice([1, 1, 2, 3]) * (rules != "none" and chance(0.08)),
        ),
        stub_align="l" if chance(0.8) else "c",
        word_align=rnd.choices("lc", [7, 3])[0],
        number_align="r" if ledger or (financial and chance(0.6)) else rnd.choices("lcr", [3, 5, 2])[0],
        head_align=rnd.choices([None, "c", "l"], [5, 4, 1])[0],
        span_align=rnd.choices("cl", [8, 2])[0],
        section_align="l" if chance(0.6) else None,
        own_align=chance(0.35),
        inset_numbers=not ledger and chance(0.4),
        justified=chance(0.18 if boxed else 0.1),
        body_valign=body_valign,
        head_valign=1 if ledger else rnd.choice([0, 0.5, 1]),
        span_valign=body_valign if body_valign < 1 and chance(0.7) else 0.5,
        stray_valign=between(0.1, 0.7) * (boxed and chance(0.12)),
        leaders=ledger and chance(0.2),
        far_currency=chance(0.8 if ledger else 0.5),
        stripes=(tone(190, 235), tone(190, 235)) if rules == "tiles" else stripes if chance(0.25) else (255, 255),
        head_fill=rnd.choice([tone(0, 120), tone(130, 235), tone(160, 235)])
        if chance(0.75 if rules == "tiles" else 0.27)
        else 255,
        filled_foot=chance(0.25),
        stub_fill=rnd.choice([tone(20, 120), tone(170, 240)]) if chance(0.07) else 255,
        section_fill=rnd.choice([tone(20, 120), tone(170, 240), tone(170, 240)]) if chance(0.08) else 255,
        tinted_cells=boxed and chance(0.12),
        text_tone=tone(0, 100) * chance(0.2),
        rule_tone=255 if rules == "tiles" else rnd.choice([0, 0, tone(0, 120), tone(100, 215)]),
        thin=thin,
        thick=thin + rnd.choices([0, 1, 2, 4], [8, 8, 4, 1])[0],
        dashed=chance(0.05),
        bare_stub=bare_stub,
        turned_head=(lined or rules == "columns") and chance(0.06),
        split_corner=rules == "grid" and not bare_stub and chance(0.07),
    )
