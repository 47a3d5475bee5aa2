"""Where the real data comes from, and how much of each source is taken. docs/data.md has credits and licences."""

import zlib
from collections import Counter
from dataclasses import dataclass

import regex

from training.harvest.documents import Quota

HELD_OUT_ONE_IN = 10
_PAGES_THAT_NAME_THE_PUBLISHER = 4


@dataclass(frozen=True)
class Source:
    """PDFs in one GitHub repository."""

    name: str  # of its folder in the data; sources may share one
    repository: str
    kind: str
    language: str
    quota: Quota  # for each document
    paths: str = ""  # a pattern that the PDFs' paths hold
    publisher_in_path: str | None = None  # a pattern whose group tells publishers apart
    publisher_in_text: str | None = None  # the same, in text without spaces
    held_out: bool = False  # for a repository with one publisher
    pages_a_publisher: int = 400
    pages: int = 1000
    model_pages: int = 40

    @property
    def publisher_prefix(self) -> str:
        return f"{self.repository}/"

    def publisher(self, path: str, texts: list[str]) -> str | None:
        """None if the source has many, and this document does not say which."""
        if self.publisher_in_path:
            names = regex.findall(self.publisher_in_path, path)
        elif self.publisher_in_text:
            text = "".join("".join(texts[:_PAGES_THAT_NAME_THE_PUBLISHER]).split())
            names = regex.findall(self.publisher_in_text, text)
        else:
            return self.publisher_prefix
        return (
            f"{self.publisher_prefix}{Counter(names).most_common(1)[0][0].lower().replace(' ', '')}" if names else None
        )

    def is_held_out(self, publisher: str) -> bool:
        return self.held_out if publisher == self.publisher_prefix else is_drawn_to_hold_out(publisher)


def is_drawn_to_hold_out(publisher: str) -> bool:
    return zlib.crc32(publisher.encode()) % HELD_OUT_ONE_IN == 0


TUCD = "sachinraja13/TUCD"
TUCD_WEIGHT = 900.0  # it costs as much time as so many pages
_NO_TIMETABLES = r"(?i)^(?!.*(?:/TT/|time.?table|/class|_tt_))"  # they name teachers
_UTAH_COUNTIES = (
    "(?i)(beaver|box ?elder|cache|carbon|daggett|davis|duchesne|emery|garfield|grand|iron|juab|kane|millard|morgan|piute"
    "|rich|salt ?lake|san ?juan|sanpete|sevier|summit|tooele|uintah|wasatch|washington|wayne|weber)"
)


def _singapore(site: str, name: str, pages: int, held_out: bool = False, paths: str = "") -> Source:
    quota = Quota(with_grids=8, by_models=1, others=0)
    return Source(
        name, f"isomerpages/{site}", "office", "en", quota, paths,
        held_out=held_out, pages_a_publisher=pages, pages=pages, model_pages=pages // 12,
    )  # fmt: skip


SOURCES = [
    _singapore("singapore-customs-old", "singapore_agencies", 800),
    _singapore("mlaw-corp", "singapore_agencies", 500),
    _singapore("govtech-gobusiness-main", "singapore_agencies", 300, paths="/images/(?!psg/)"),
    _singapore("enterprisesg-cpso", "singapore_agencies", 250),
    _singapore("mse", "singapore_agencies", 200, held_out=True),
    _singapore("moe-jurongvillesec", "singapore_schools", 300, paths=_NO_TIMETABLES),
    _singapore("moe-chongfu", "singapore_schools", 400, paths=_NO_TIMETABLES),
    _singapore("moe-yiochukangsec", "singapore_schools", 400, paths=_NO_TIMETABLES),
    _singapore("moe-endeavourpri", "singapore_schools", 250, paths=_NO_TIMETABLES, held_out=True),
    Source(
        "fedramp", "GSA/fedramp-gov", "government report", "en", Quota(12, 1, 1), pages=350, model_pages=30
    ),
    Source(
        "annual_reports", "trustbit/enterprise-rag-challenge", "annual report", "en", Quota(4, 3, 1),
        publisher_in_path=r"/(\w{8})[^/]*$", paths=r"/pdfs/", pages=450, model_pages=180,
    ),
    Source(
        "invoices", "google-research-datasets/vrdu", "invoice", "en", Quota(2, 1, 0), paths="/ad-buy-form/",
        publisher_in_text=r"(?<![A-Z])([KW][A-Z]{3})(?:-?TV|(?![A-Z]{2}))", pages_a_publisher=8, pages=350, model_pages=200,
    ),
    Source(
        "elections", "openelections/openelections-sources-ut", "returns", "en", Quota(2, 1, 0),
        publisher_in_path=_UTAH_COUNTIES, pages_a_publisher=20, pages=200, model_pages=100,
    ),
    Source(
        "taiwan", "NicksonCheng/AIcup2024_RAG", "filing", "zh-Hant", Quota(4, 1, 1), paths="/reference/(finance|insurance)/",
        publisher_in_text=r"(\p{Han}{2})(?:人壽|(?:電子工業|科技|電子|工業|電信|企業|水泥|電機|半導體|精密工業|電力|海運)?股份有限公司及其?子公司)",
        pages_a_publisher=70, pages=600, model_pages=180,
    ),
    Source(
        "japan", "c-3lab/opendata-pdf-to-csv", "list", "ja", Quota(3, 0, 0),
        publisher_in_path=r"shinryoujo_(\d+)/", pages_a_publisher=6, pages=250,
    ),
    Source(
        "greece", "Petropov/diavgeia-hospitals", "procurement", "el", Quota(3, 1, 0),
        publisher_in_path=r"/(\d{8})(?:/|__)", pages_a_publisher=90, pages=700, model_pages=80,
    ),
    Source("italy", "pcm-dpc/COVID-19", "government report", "it", Quota(3, 1, 0), pages=60, model_pages=10),
    Source(
        "israel", "COVID-19-Israel/Covid-19-data", "government report", "he", Quota(4, 1, 3), paths="/telegram_files/", pages=250, model_pages=20,
    ),
    Source("thailand", "kaogeek/thailand-budget-pdf2csv", "budget", "th", Quota(12, 3, 0), pages=100, model_pages=20),
]  # fmt: skip
