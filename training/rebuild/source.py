"""A repository of PDFs, how much to take from it, and how to tell its publishers apart."""

import sys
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
    part: str = ""  # tells apart sources in one repository
    held_out: bool = False  # for a repository with one publisher
    pages_a_publisher: int = sys.maxsize
    pages: int = 1000
    model_pages: int = 0

    @property
    def publisher_prefix(self) -> str:
        return f"{self.repository}/{self.part}"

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
        if publisher == self.publisher_prefix:
            return self.held_out
        return zlib.crc32(publisher.encode()) % HELD_OUT_ONE_IN == 0
