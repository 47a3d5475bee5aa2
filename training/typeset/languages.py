"""The languages that pages are written in, and each one's share of the pages."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    code: str  # names its word list
    script: str
    locales: tuple[str, ...]

    @property
    def is_right_to_left(self) -> bool:
        return self.script in ("Arabic", "Hebrew")

    @property
    def is_cjk(self) -> bool:
        return self.script in ("Hans", "Hant", "Japanese", "Korean")

    @property
    def needs_shaping(self) -> bool:
        return self.is_right_to_left or self.script in ("Devanagari", "Thai")

    @property
    def space(self) -> str:
        """What stands between two words."""
        return "" if self.script in ("Hans", "Hant", "Japanese", "Thai") else " "


# Each key is a language's code, then its locales, the likelier ones more than once.
_PERCENTAGES: dict[str, dict[str, float]] = {
    "Latin": {
        "en en_US en_US en_US en_US en_GB en_GB en_IN en_AU en_IE": 55, "vi vi_VN": 5, "de de_DE de_DE de_CH de_AT": 2,
        "fr fr_FR fr_FR fr_CA": 1.8, "es es_ES es_MX": 1.3, "pt pt_BR pt_PT": 1, "pl pl_PL": 1, "cs cs_CZ": 0.8,
        "tr tr_TR": 0.8, "it it_IT": 0.5, "ro ro_RO": 0.5, "hu hu_HU": 0.5, "sv sv_SE": 0.3, "da da_DK": 0.2,
        "nl nl_NL": 0.2, "fi fi_FI": 0.2, "hr hr_HR": 0.2, "lt lt_LT": 0.2, "lv lv_LV": 0.2, "sk sk_SK": 0.1,
        "et et_EE": 0.1, "is is_IS": 0.1,
    },
    "Greek": {"el el_GR": 2.2},
    "Cyrillic": {"ru ru_RU": 2.4, "uk uk_UA": 1, "bg bg_BG": 0.3, "sr sr_RS": 0.3},
    "Hans": {"zh_Hans zh_CN": 4},
    "Hant": {"zh_Hant zh_TW": 2.8},
    "Japanese": {"ja ja_JP": 3},
    "Korean": {"ko ko_KR": 3.4},
    "Arabic": {"ar ar_SA ar_EG ar_AE": 2.6},
    "Hebrew": {"he he_IL": 2},
    "Devanagari": {"hi hi_IN": 2},
    "Thai": {"th th_TH": 2},
}  # fmt: skip
SHARES = {
    Language(names.split()[0], script, tuple(names.split()[1:])): share
    for script, shares in _PERCENTAGES.items()
    for names, share in shares.items()
}
