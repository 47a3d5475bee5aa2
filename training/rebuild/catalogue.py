"""The real sources. docs/data.md has their credits and licences."""

from dataclasses import replace

from training.harvest.documents import Quota
from training.rebuild.source import Source

TUCD = "sachinraja13/TUCD"
TUCD_WEIGHT = 1800.0  # it takes as long as so many pages
MNIST, HANDPRINT_SHEETS = "rasbt/mnist-pngs", 300
_AI_CUP = "NicksonCheng/AIcup2024_RAG"
_BOOTCAMP = "SKNETWORKS-FAMILY-AICAMP"
_NO_TIMETABLES = r"(?i)^(?!.*(?:/TT/|time.?table|/class|_tt_))"  # they name teachers
_UTAH_COUNTY = (
    "(?i)(beaver|box ?elder|cache|carbon|daggett|davis|duchesne|emery|garfield|grand|iron|juab|kane|millard|morgan"
    "|piute|rich|salt ?lake|san ?juan|sanpete|sevier|summit|tooele|uintah|wasatch|washington|wayne|weber)"
)
_CALL_SIGN = r"(?<![A-Z])([KW][A-Z]{3})(?:-?TV|(?![A-Z]{2}))"


def _agency(site: str, pages: int, paths: str = "", held_out: bool = False) -> Source:
    return Source(
        "singapore_agencies", f"isomerpages/{site}", "office", "en", Quota(20, 1, 0, 1), paths,
        held_out=held_out, pages=pages, model_pages=pages // 30,
    )  # fmt: skip


def _school(site: str, pages: int, held_out: bool = False) -> Source:
    return replace(_agency(site, pages, _NO_TIMETABLES, held_out), name="singapore_schools")


def _coursework(repository: str, language: str, pages: int = 60, held_out: bool = False) -> Source:
    """Reports, specifications and slides, in scripts of which little else could be had."""
    quota = Quota(25, 0, 3 if pages > 100 else 12)
    return Source(f"coursework_{language}", repository, "report", language, quota, held_out=held_out, pages=pages)


# fmt: off
SOURCES = [
    _agency("singapore-customs-old", 1300),
    _agency("mlaw-corp", 700),
    _agency("govtech-gobusiness-main", 400, paths="/images/(?!psg/)"),  # the rest are one form, filled in 6,000 times
    _agency("enterprisesg-cpso", 250),
    _agency("mse", 250, held_out=True),
    _school("moe-jurongvillesec", 300),
    _school("moe-chongfu", 400),
    _school("moe-yiochukangsec", 400),
    _school("moe-parkviewpri", 250),
    _school("moe-zhenghuasec", 300),
    _school("moe-endeavourpri", 250, held_out=True),
    Source("fedramp", "GSA/fedramp-gov", "government report", "en", Quota(20, 1, 1), pages=450, model_pages=20),
    Source("annual_reports", "trustbit/enterprise-rag-challenge", "annual report", "en", Quota(6, 3, 1, 2), "/pdfs/",
           publisher_in_path=r"/(\w{8})[^/]*$", pages=550, model_pages=200),
    Source("invoices", "google-research-datasets/vrdu", "invoice", "en", Quota(2, 1, 0, 1), "/ad-buy-form/",
           publisher_in_text=_CALL_SIGN, pages_a_publisher=8, pages=400, model_pages=220),
    Source("elections", "openelections/openelections-sources-ut", "returns", "en", Quota(2, 1, 0, 1),
           publisher_in_path=_UTAH_COUNTY, pages_a_publisher=20, pages=250, model_pages=110),
    # Few of these excerpts name their company, so none is held out.
    Source("taiwan", _AI_CUP, "filing", "zh_Hant", Quota(5, 1, 1, 1), "/finance/", part="finance",
           pages=500, model_pages=170),
    Source("taiwan", _AI_CUP, "policy", "zh_Hant", Quota(5, 0, 1), "/insurance/", part="insurance/",
           publisher_in_text=r"(\p{Han}{2})人壽", pages_a_publisher=80, pages=250),
    Source("japan", "c-3lab/opendata-pdf-to-csv", "list", "ja", Quota(3, 0, 0),
           publisher_in_path=r"shinryoujo_(\d+)/", pages_a_publisher=6, pages=250),
    Source("korea", f"{_BOOTCAMP}/SKN13-FINAL-1TEAM", "office", "ko", Quota(12, 1, 0, 1), "/한국방송광고진흥공사/",
           pages=1100, model_pages=50),
    Source("greece", "Petropov/diavgeia-hospitals", "procurement", "el", Quota(3, 1, 0, 1),
           publisher_in_path=r"/(\d{8})(?:/|__)", pages_a_publisher=90, pages=700, model_pages=70),
    Source("italy", "pcm-dpc/COVID-19", "government report", "it", Quota(3, 1, 0), pages=60, model_pages=10),
    Source("israel", "COVID-19-Israel/Covid-19-data", "government report", "he", Quota(4, 1, 3), "/telegram_files/",
           pages=250, model_pages=15),
    Source("thailand", "kaogeek/thailand-budget-pdf2csv", "budget", "th", Quota(12, 3, 0), pages=80, model_pages=15),
    _coursework(f"{_BOOTCAMP}/SKN13-FINAL-3TEAM", "ko"),
    _coursework(f"{_BOOTCAMP}/SKN19-FINAL-2Team", "ko", 100),
    _coursework(f"{_BOOTCAMP}/SKN13-4th-4Team", "ko"),
    _coursework(f"{_BOOTCAMP}/SKN10-FINAL-1Team", "ko"),
    _coursework("skkuse/2024spring_41class_team4", "ko", 100, held_out=True),
    _coursework("sangnv3007/tailieuhoctapTLU", "vi", 600),
    _coursework("quanghuybest2k2/taiLieuHocTap", "vi", 100),
    _coursework("nguynn12/Nguyen-ly-lap-trinh-cau-truc", "vi"),
    _coursework("zg04ckpt/BTL_QA_N4", "vi", held_out=True),
    _coursework("hoangtuyenblogger/Do-an-PTVTKHTTT-LTTWD-HQTCSDL", "vi", held_out=True),
    _coursework("bogdanpotanin/Sobopedia-Exercises", "ru", 120),
    _coursework("PublicTransport2025/Docs", "ru", 100),
    _coursework("ReflectAppTP/documentation", "ru", 100),
    _coursework("partickle/FitHub_Docs", "ru", 100),
    _coursework("agapovmax/petrsu-221", "ru", held_out=True),
    _coursework("AlexandrCSF/bookTalk_Docs", "ru", 100),
    _coursework("supermingjun/XZPT-Java", "zh_Hans", 100),
    _coursework("WangZixuan/A-takeout-system", "zh_Hans", held_out=True),
    _coursework("OmranAlaaEldein/Equation-solver", "ar"),
    _coursework("Tchelo99/RAG-ArabicLegalConsult", "ar", held_out=True),
    _coursework("ErgoDetect/com-sci-project", "th"),
    _coursework("itayeylath/uni-intro-to-DS-1", "he", held_out=True),
]
# fmt: on
