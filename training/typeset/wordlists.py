"""Makes the folder of word lists that `--words` reads: `<language>.txt`, a word a line, the commonest first."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

# Words from the web, so nearer to documents than the subtitles that FrequencyWords counts.
_LANGDATA = {
    "en": "eng", "de": "deu", "fr": "fra", "es": "spa", "pt": "por", "it": "ita", "ro": "ron", "sv": "swe",
    "da": "dan", "lv": "lav", "is": "isl", "vi": "vie", "el": "ell", "bg": "bul", "sr": "srp", "zh_Hans": "chi_sim",
    "zh_Hant": "chi_tra", "ja": "jpn", "ko": "kor", "ar": "ara", "he": "heb", "hi": "hin", "th": "tha",
}  # fmt: skip
_FREQUENCY_WORDS = ("ru", "uk", "pl", "cs", "sk", "tr", "hu", "nl", "fi", "hr", "lt", "et")
_THAI_FILE = "pythainlp/corpus/words_th.txt"
_LATIN = "A-Za-zÀ-ÖØ-öø-žȘ-țƠơƯưẠ-ỹ"
_LETTERS = {
    "en": "A-Za-z", "el": "ΆΈ-ώ", "zh_Hans": "一-鿿", "zh_Hant": "一-鿿", "ja": "一-鿿ぁ-ゖァ-ヺー々", "ko": "가-힣",
    "ar": "ء-غف-ي", "he": "א-ת", "hi": "\u0901-\u094d", "th": "\u0e01-\u0e3a\u0e40-\u0e4d",
} | dict.fromkeys(("ru", "uk", "bg", "sr"), "Ё-џҐґ")  # fmt: skip
_MOST_WORDS = 60_000


def source_files() -> dict[str, list[str]]:
    """The files that `make_word_lists` reads from each GitHub repository, for a sparse checkout."""
    return {
        "tesseract-ocr/langdata": [_langdata_file(language) for language in _LANGDATA],
        "hermitdave/FrequencyWords": [_frequency_file(language) for language in _FREQUENCY_WORDS],
        "PyThaiNLP/pythainlp": [_THAI_FILE],
    }


def make_word_lists(out: Path, *, langdata: Path, frequency_words: Path, pythainlp: Path) -> None:
    """From checkouts of the three repositories that `source_files` names."""
    sources = {language: [langdata / _langdata_file(language)] for language in _LANGDATA}
    sources |= {language: [frequency_words / _frequency_file(language)] for language in _FREQUENCY_WORDS}
    sources["th"].append(pythainlp / _THAI_FILE)
    out.mkdir(parents=True, exist_ok=True)
    for language, paths in sources.items():
        words = _distinct_words(_first_fields(paths), _LETTERS.get(language, _LATIN))[:_MOST_WORDS]
        (out / f"{language}.txt").write_text("".join(f"{word}\n" for word in words), encoding="utf-8")


def _langdata_file(language: str) -> str:
    return f"{_LANGDATA[language]}/{_LANGDATA[language]}.wordlist"


def _frequency_file(language: str) -> str:
    return f"content/2018/{language}/{language}_50k.txt"


def _first_fields(paths: list[Path]) -> Iterator[str]:
    for path in paths:
        for line in path.read_text(encoding="utf-8").splitlines():
            yield unicodedata.normalize("NFC", line.partition(" ")[0])


def _distinct_words(tokens: Iterable[str], letters: str) -> list[str]:
    """The tokens made of `letters` alone, each in its commonest case."""
    is_word, words = re.compile(f"[{letters}]{{1,24}}").fullmatch, dict[str, str]()
    for token in tokens:
        if is_word(token) and not unicodedata.category(token[0]).startswith("M"):
            words.setdefault(token.lower(), token)
    return list(words.values())
