"""Writes pages as flat OpenDocument XML, in colours that say which part of the page each mark belongs to.

A PDF keeps no structure, but it keeps colours. So each cell's fill and each paragraph's text gets a colour of its own,
which `libreoffice.py` reads back and replaces with the grey that was meant.
"""

import re
from dataclasses import dataclass, field
from xml.sax.saxutils import escape

from training.typeset.labels import cell_name
from training.typeset.languages import Language
from training.typeset.markup import colour
from training.typeset.styling import WHITE, StyledTable

_NAMESPACES = {"office": "office", "style": "style", "text": "text", "table": "table", "fo": "xsl-fo-compatible"}
_RED = 0xC00000  # above every key's other bits, so that no key is a grey
_HAIRLINE_PT = 0.6


@dataclass(frozen=True)
class Paragraph:
    text: str  # a tab ends a list marker
    part: str = ""
    size_ems: float = 1
    is_bold: bool = False
    align: str = "left"
    space_after_ems: float = 0
    ink: int = 0


@dataclass(frozen=True)
class PlacedTable:
    index: int
    widths_ems: list[float]


@dataclass(frozen=True)
class OfficePage:
    kind: str  # "writer" or "calc"
    language: Language
    family: str
    font_pt: float
    font_px: float
    margin_ems: float
    shows_headings: bool  # a sheet's letters, numbers and grid
    blocks: list[Paragraph | PlacedTable]
    tables: list[StyledTable]


@dataclass(frozen=True)
class Mark:
    """What a colour stands for: a paragraph's text, or a cell's fill if `text` is None."""

    page: int
    part: str
    block: int  # marks with the same one make up one part
    grey: int
    text: str | None = None


PAGE_PT = (595, 842)


@dataclass
class Document:
    """Pages of one kind, each of which starts on a new sheet of paper."""

    kind: str
    marks: dict[int, Mark] = field(default_factory=dict)
    _styles: dict[tuple[str, str, str], str] = field(default_factory=dict)
    _layouts: list[str] = field(default_factory=list)
    _body: list[str] = field(default_factory=list)

    def add(self, page: OfficePage) -> None:
        self._page, self._block, number = page, 0, len(self._layouts)
        prints = "headers grid zero-values" if page.shows_headings else "zero-values"
        self._layouts.append(
            f'<style:page-layout style:name="L{number}"><style:page-layout-properties fo:page-width="{PAGE_PT[0]}pt" '
            f'fo:page-height="{PAGE_PT[1]}pt" fo:margin="{self._pt(page.margin_ems)}" style:print="{prints}"/>'
            "</style:page-layout>"
        )
        master = f'style:master-page-name="M{number}"'
        self._body.append(self._sheet(master) if self.kind == "calc" else self._text_page(master))

    def xml(self) -> str:
        urn, body = "urn:oasis:names:tc:opendocument:xmlns", "spreadsheet" if self.kind == "calc" else "text"
        namespaces = " ".join(f'xmlns:{prefix}="{urn}:{name}:1.0"' for prefix, name in _NAMESPACES.items())
        styles = "".join(
            f'<style:style style:name="{name}" style:family="{family}" {attributes}>{properties}</style:style>'
            for (family, attributes, properties), name in self._styles.items()
        )
        masters = "".join(
            f'<style:master-page style:name="M{n}" style:page-layout-name="L{n}"><style:header style:display="false"/>'
            '<style:footer style:display="false"/></style:master-page>'
            for n in range(len(self._layouts))
        )
        return (
            f'<?xml version="1.0" encoding="UTF-8"?><office:document {namespaces} office:version="1.3" '
            f'office:mimetype="application/vnd.oasis.opendocument.{body}"><office:styles/>'
            f"<office:automatic-styles>{styles}{''.join(self._layouts)}</office:automatic-styles>"
            f"<office:master-styles>{masters}</office:master-styles>"
            f"<office:body><office:{body}>{''.join(self._body)}</office:{body}></office:body></office:document>"
        )

    def _text_page(self, master: str) -> str:
        xml = f'<text:p text:style-name="{self._style("paragraph", "", master)}"/>'
        for block in self._page.blocks:
            self._block += 1
            if isinstance(block, Paragraph):
                xml += self._paragraph(block)
                continue
            properties = (
                f'<style:table-properties style:width="{self._pt(sum(block.widths_ems))}" table:align="center" '
                f'fo:margin-bottom="{self._pt(0.6)}" table:border-model="collapsing"/>'
            )
            table = self._columns(block) + self._rows(block)
            xml += f'<table:table table:style-name="{self._style("table", properties)}">{table}</table:table>'
        return xml

    def _sheet(self, master: str) -> str:
        """Its one table, with a row for each paragraph."""
        xml = ""
        for block in self._page.blocks:
            self._block += 1
            if isinstance(block, Paragraph):
                xml += f"<table:table-row>{self._cell([block], '', '')}</table:table-row>"
            else:
                xml = self._columns(block) + xml + self._rows(block)
        name, style = f"S{len(self._layouts)}", self._style("table", "", master)
        return f'<table:table table:name="{name}" table:style-name="{style}">{xml}</table:table>'

    def _columns(self, placed: PlacedTable) -> str:
        widths = (f'<style:table-column-properties style:column-width="{self._pt(w)}"/>' for w in placed.widths_ems)
        return "".join(f'<table:table-column table:style-name="{self._style("table-column", w)}"/>' for w in widths)

    def _rows(self, placed: PlacedTable) -> str:
        table = self._page.tables[placed.index]
        (n_rows, n_cols), (across, down) = table.shape, table.padding_ems
        slots = [["<table:covered-table-cell/>"] * n_cols for _ in range(n_rows)]
        for cell in table.cells:
            self._block += 1
            (_, row, col, end_row, end_col), name = cell.place, cell_name(placed.index, cell)
            properties = f'fo:background-color="{self._key(name, cell.fill)}" style:vertical-align="{cell.valign}" '
            for side, ems in (("left", across), ("right", across), ("top", down), ("bottom", down)):
                properties += f'fo:padding-{side}="{self._pt(min(ems, 0.5))}" '
            for side, rule in table.borders(cell).items():
                properties += (
                    f'fo:border-{side}="{rule.width * _HAIRLINE_PT:.2f}pt {rule.pattern} {colour(rule.grey)}" '
                )
            paragraphs = [
                Paragraph(text, name, is_bold=cell.is_bold, align=cell.align, ink=cell.ink)
                for text in cell.text.split("\n")
            ]
            spans = f'table:number-rows-spanned="{end_row - row}" table:number-columns-spanned="{end_col - col}"'
            slots[row][col] = self._cell(paragraphs, f'{properties}fo:wrap-option="wrap"', spans)
        unbroken = '<style:table-row-properties fo:keep-together="always" style:use-optimal-row-height="true"/>'
        style = self._style("table-row", unbroken)
        return "".join(f'<table:table-row table:style-name="{style}">{"".join(row)}</table:table-row>' for row in slots)

    def _cell(self, paragraphs: list[Paragraph], properties: str, attributes: str) -> str:
        properties = f"<style:table-cell-properties {properties}/>"
        if self.kind == "calc":  # where the cell holds the type's style, for all its paragraphs
            texts = [paragraph.text.replace("\t", " ") for paragraph in paragraphs]
            properties += self._type_properties(paragraphs[0], " ".join(texts))
            xml = "".join(f"<text:p>{self._inline(text)}</text:p>" for text in texts)
        else:
            xml = "".join(map(self._paragraph, paragraphs))
        style = self._style("table-cell", properties)
        return f'<table:table-cell table:style-name="{style}" {attributes}>{xml}</table:table-cell>'

    def _paragraph(self, paragraph: Paragraph) -> str:
        style = self._style("paragraph", self._type_properties(paragraph, paragraph.text))
        return f'<text:p text:style-name="{style}">{self._inline(paragraph.text)}</text:p>'

    def _inline(self, text: str) -> str:
        """Check boxes name their font, since the one that LibreOffice falls back on may draw nothing."""
        font = "fo:font-family=\"'DejaVu Sans'\" style:font-family-asian=\"'DejaVu Sans'\""
        span = f'<text:span text:style-name="{self._style("text", f"<style:text-properties {font}/>")}">'
        return re.sub("[☐☑]", rf"{span}\g<0></text:span>", escape(text)).replace("\t", "<text:tab/>")

    def _type_properties(self, paragraph: Paragraph, text: str) -> str:
        hang = 1.8 * ("\t" in text)
        font = {
            "font-family": f"'{self._page.family}'",
            "font-size": self._pt(paragraph.size_ems),
            "font-weight": "bold" if paragraph.is_bold else "normal",
        }
        attributes = " ".join(f'fo:{name}="{value}" style:{name}-asian="{value}"' for name, value in font.items())
        return (
            f'<style:paragraph-properties fo:text-align="{paragraph.align}" fo:margin-left="{self._pt(hang)}" '
            f'fo:text-indent="{self._pt(-hang)}" fo:margin-bottom="{self._pt(paragraph.space_after_ems)}"/>'
            f'<style:text-properties {attributes} fo:color="{self._key(paragraph.part, paragraph.ink, text)}"/>'
        )

    def _key(self, part: str, grey: int = WHITE, text: str | None = None) -> str:
        key = _RED + len(self.marks)
        self.marks[key] = Mark(len(self._layouts) - 1, part, self._block, grey, text)
        return f"#{key:06x}"

    def _style(self, family: str, properties: str, attributes: str = "") -> str:
        return self._styles.setdefault((family, attributes, properties), f"s{len(self._styles)}")

    def _pt(self, ems: float) -> str:
        return f"{ems * self._page.font_pt:.1f}pt"
