"""Spots documents that list people, which the published models must not learn from."""

import regex

_NAME_HEADING = regex.compile(
    r"(?i)name of (?:student|pupil|child|recipient|awardee|winner|nominee|participant|donor|individual|person|teacher"
    r"|creditor|debtor|bankrupt|claimant|deceased|moneylender)"
    r"|(?:student|pupil)s?'? ?name|full name|nric|氏\s*名|姓\s*名|성\s*명|họ (?:và )?tên|\bФ\.? ?И\.? ?О\b|фамилия"
    r"|ονοματεπ[ώω]νυμο|πατρ[ώω]νυμο|cognome|ชื่อ ?[-–] ?(?:นาม)?สกุล|שם מלא|اسم الطالب"
)
_TITLED_NAME = regex.compile(
    r"\b(?:Mr|Mrs|Ms|Mdm|Miss|Madam|Shri|Smt)\.? \p{Lu}\w+|(?:นาย|นางสาว)\p{Thai}{3,} \p{Thai}+"
)
_PATRONYMIC = regex.compile(r"(?i)\b(?:[sd]/o|bin|binte|bte) \w+")
_IDENTITY_NUMBER = regex.compile(r"\b[STFG]\d{7}[A-Z]\b|\b\d{6}-[1-4]\d{6}\b|\b[A-Z][12]\d{8}\b")
_PERSONAL_ADDRESS = regex.compile(r"(?i)[\w.]+@(?:gmail|yahoo|hotmail|outlook|naver|mail|yandex)\.|\b[a-z]+_[a-z_]+@")
_NUMBERED_ROW = regex.compile(r"(?<!\S)\d{1,4}\.? [\p{Lu}\p{Lo}]")
_LIST_LENGTH = 6
_MANY_NAMES = 10  # a company's board has fewer


def lists_people(texts: list[str]) -> bool:
    """On some page: numbered rows headed as names, or many titled names, identity numbers or personal addresses."""
    return any(
        (_NAME_HEADING.search(text) and len(_NUMBERED_ROW.findall(text)) >= _LIST_LENGTH)
        or len(set(_TITLED_NAME.findall(text))) >= _MANY_NAMES
        or len(set(_PATRONYMIC.findall(text))) >= _LIST_LENGTH // 2
        or len(set(_IDENTITY_NUMBER.findall(text))) >= _LIST_LENGTH
        or (text.count("@") >= _LIST_LENGTH and len(set(_PERSONAL_ADDRESS.findall(text))) >= _LIST_LENGTH)
        for text in texts
    )
