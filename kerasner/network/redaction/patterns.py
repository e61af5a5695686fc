"""The patterns that hide identifiers whatever the network says. `automata` describes their syntax.

They are applied in two passes. The first finds the `DISTINCTIVE` identifiers, and the `HARMLESS` numbers such as dates
and amounts. The second looks for `CODES` in what is left. The network may still hide a harmless number, as it does a
date of birth. Where matches overlap, the later rule in this file gives the type.
"""

import re
from typing import NamedTuple

NUMBER = "NUMBER"
"""The label of a number that is hidden for certain, but whose type the network chooses."""


class Rule(NamedTuple):
    """A `pattern`, the type of what it finds, and the fewest digits that this must have. No type means harmless."""

    label: str
    pattern: str
    digits: int = 0


def _any_case(words: str) -> str:
    """Give a pattern for any of these words in any letter case. A `_` stands for an optional `_`, `-` or space."""
    spelt = re.sub("[a-z]", lambda letter: f"[{letter[0]}{letter[0].upper()}]", "|".join(words.split()))
    return f"(?:{spelt.replace('_', '[-_ ]?')})"


_EDGE = r"[\W_]"
_LETTER, _ALNUM, _HEX, _BASE64 = "[A-Za-z]", "[A-Za-z0-9]", "[0-9A-Fa-f]", "[A-Za-z0-9+/_-]"
_WRAP = r" ?\r?\n[ >]{0,8}"
_SPACING = rf"(?:[-. ]|  | - |-?{_WRAP})"
_PHONE_SPACING = rf"(?:{_SPACING}|/| / | ?\(|\)[- ]?|\){_WRAP})"

# A harmless number must stand free, so that it is not just a stretch of a longer one.
_FREE_BEFORE, _FREE_AFTER = r"[^\w./+-]", r"(?:[^\w./-]|[./-]\D)"
_YEAR, _MONTH, _DAY = r"(?:1[5-9]|20)\d\d", "(?:0?[1-9]|1[0-2])", r"(?:0?[1-9]|[12]\d|3[01])"
_TIME = r"[0-2]?\d:[0-5]\d(?::[0-6]\d(?:[.,]\d{1,9})?)?(?:Z| ?[-+][01]\d:?[034][05])?"
_COMPACT_DATE = r"20[0-3]\d(?:0[1-9]|1[0-2])[0-3]\d"
_DATE = "|".join(
    rf"{_YEAR}{mark}{_MONTH}{mark}{_DAY}|{_DAY}{mark}{_DAY}{mark}(?:{_YEAR}|\d\d)"
    for mark in ("-", "/", r"\.")
)
_UNIT = "(?:[mnu]?s|[kKMGT]i?[bB]|[kMG]?Hz|px|k[mg]| bytes| ms|%)"

HARMLESS = [
    rf"{_FREE_BEFORE}((?:{_DATE})(?:T{_TIME})?){_FREE_AFTER}",
    rf"[-_/.]({_YEAR}[-/][01]\d[-/][0-3]\d|{_COMPACT_DATE})(?:[^\w-]|[-_]\D)",
    rf"[^\w.+]((?:{_YEAR}:)?{_TIME})\W",
    rf"{_FREE_BEFORE}({_COMPACT_DATE}(?:[-T_]?[0-2]\d[0-5]\d[0-5]\dZ?)?){_FREE_AFTER}",
    rf"{_FREE_BEFORE}(1[6-8]\d{{8}}(?:\d{{3}})?){_FREE_AFTER}",  # Unix time
    rf"{_FREE_BEFORE}([0-3]\d(?:0[1-9]|1[0-2])[0-3]\d [0-2]\d[0-5]\d[0-5]\d){_FREE_AFTER}",
    rf"{_FREE_BEFORE}({_YEAR}(?:(?:[-/]| - ){_YEAR}|[-/]\d\d|(?:\s{_YEAR}){{2,}})){_FREE_AFTER}",
    rf"{_FREE_BEFORE}(-?\d+\.\d+(?:-\d+\.\d+|[eE][-+]?\d+|{_UNIT})?){_FREE_AFTER}",
    rf"{_FREE_BEFORE}(\d{{1,3}}(?:(?:,\d{{3}})+(?:\.\d+)?|(?:[ .]\d{{3}})*[ .]000|\d?0-\d+00)){_FREE_AFTER}",
    r"\W(?:EUR|USD|GBP) ?(\d+(?:[ .,]\d{3})*)\W",
    r"\$ ?(\d+(?:[ .,]\d{3})*)\W",
    rf"{_FREE_BEFORE}(\d+{_UNIT}|\d{{3,4}}x\d{{3,4}}|0x{_HEX}{{1,16}}|CVE-\d+-\d+|\d+/\d+/E[A-Z]+)\W",
    r"\W(?:[vV]|[vV]ersion:? |Gecko/)(\d+(?:\.\d+)*)\W",
    r"[^\w.+](\d{1,2}\.\d{1,2}\.\d+(?:-\d{1,4})?)(?:[^\w.]|\.\D)",  # a version
    r'" ([1-5]\d\d \d+)\s',  # the status and size in a web server's log
    r"\[(\d{1,7})\]:",  # a process
]

CODES = [
    Rule(NUMBER, rf"{_EDGE}(\(?\d+(?:{_PHONE_SPACING}\d+)?(?:{_PHONE_SPACING}\d\d+)*(?:-\d)?){_EDGE}", 8),
    Rule(NUMBER, rf"{_EDGE}(\d{{7}}|\d{{3}}-\d{{4}}){_EDGE}"),
    Rule(NUMBER, rf"{_EDGE}(\d+(?:(?: |{_WRAP})\d+)+){_EDGE}", 13),
    Rule(NUMBER, rf"{_EDGE}((?:{_LETTER}+\d|\d+{_LETTER}){_ALNUM}*){_EDGE}", 6),
    Rule(NUMBER, rf"{_EDGE}((?:[A-Z0-9]+-)*\d*[A-Z][A-Z0-9]*(?:-[A-Z0-9]+)+){_EDGE}", 6),
    Rule("ID", rf"{_FREE_BEFORE}(\d{{4,6}}/\d\d){_FREE_AFTER}"),  # a court's case
]

_BYTE = r"(?:25[0-5]|2[0-4]\d|[01]?\d?\d)"
_GROUP = f"{_HEX}{{1,4}}"
_GROUPS = f"{_GROUP}(?::{_GROUP})*"
_IN_URL, _ENDS_URL = r"""[^\s"'<>()\[\],]""", r"[\w/=]"
_PROFILES = (
    r"(?:(?:facebook|instagram|twitter|x|tiktok)\.com/|linkedin\.com/(?:in|pub)/|t\.me/|wa\.me/|paypal\.me/"
    r"|orcid\.org/|reddit\.com/u(?:ser)?/|[a-z]+\.[a-z]+/[~@])"
)
_PASSWORD = _any_case("password passwd passphrase passcode pwd")
_KEY = _any_case("secret token api_key access_key secret_key private_key session_id")
_IN_VALUE = r"""[^\s"'&;,<>]"""
_CASE_CHANGE = r"(?:[a-z]\d+[A-Z]|[A-Z]\d+[a-z])"

DISTINCTIVE = [
    Rule("SECRET", rf"{_EDGE}({_ALNUM}{{24,}}={{0,2}}){_EDGE}", 3),
    Rule("SECRET", rf"{_EDGE}([A-Za-z0-9+]*{_CASE_CHANGE}{_BASE64}*{_CASE_CHANGE}{_BASE64}*={{0,2}}){_EDGE}"),
    Rule("SECRET", r"""[\s"']([A-Za-z0-9+/]{60,}={0,2})[\s"']""", 3),
    Rule("SECRET", r"\n([A-Za-z0-9+/=]+)\r?\n-----END"),
    Rule("USERNAME", r"[/\\](?:home|Users)(?:/|\\+)(\w+(?:[.-]\w+)*)\W"),
    Rule("USERNAME", rf"""{_EDGE}(?:r?user|user_?[nN]ame|login|logname)=["']?(\w+(?:[.-]\w+)*)[^\w(]"""),
    Rule("PHONE", rf"[^\w+](\(?\+ ?[1-9]\d*(?:{_PHONE_SPACING}\d+)*(?: ?(?:x|ext\.? ?)\d+)?){_EDGE}", 8),
    Rule("PHONE", rf"{_EDGE}((?:1[-. ]?|001-)?\(?\d{{3}}(?:\) ?|[-.])\d{{3}}[-.]\d{{4}}(?:x\d+)?){_EDGE}"),
    Rule("ID", rf"[^\w.](\d{{4}}(?:(?:{_SPACING}|\t)\d{{4}}){{3,}}(?:[- ]\d{{1,3}})?)(?:[^\w/]|/\D)"),
    Rule("ID", rf"[^\w.](\d{{4}}{_SPACING}\d{{6}}{_SPACING}\d{{4,5}})\W"),
    Rule(
        "ID",
        rf"{_EDGE}([A-Z]{{2}}\d\d(?:{_SPACING}?[A-Z0-9]{{4}}){{2,7}}(?:{_SPACING}?\d[A-Z0-9]{{0,2}})?)\W",
        8,
    ),
    Rule("ID", rf"{_EDGE}(\d{{3}}-\d\d-\d{{4}}|[A-Z]{{2}} ?\d\d ?\d\d ?\d\d ?[A-D]){_EDGE}"),
    Rule("ID", rf"(?:[^\w.]|_)({_BYTE}(?:\.{_BYTE}){{3}}){_EDGE}"),
    Rule(
        "", r"\W(?:[vV]ersion:? |Chrome/|Edg/|OPR/)(\d+(?:\.\d+){3})\W"
    ),  # It only looks like an IP address.
    Rule("ID", rf"\W({_GROUP}(?::{_GROUP}){{7}}|{_GROUPS}::(?:{_GROUPS})?|::{_GROUP}:{_GROUPS})\W", 2),
    Rule("ID", rf"\W({_HEX}{{2}}(?::{_HEX}{{2}}){{5,}}|{_HEX}{{2}}(?:-{_HEX}{{2}}){{5}})\W"),  # a MAC address
    Rule("ID", rf"{_EDGE}({_HEX}{{8}}(?:-{_HEX}{{4}}){{3}}-{_HEX}{{12}}){_EDGE}"),  # a UUID
    Rule("URL", rf"[^\w.-]((?:https?://)?(?:[a-z]+\.)?{_PROFILES}{_IN_URL}*{_ENDS_URL})\W"),
    Rule(
        "EMAIL",
        r"\W(\w(?:[\w.+%'-]*\w)?[._-]?(?:@|%40| ?[\[(]at[\])] ?)\w+(?:(?:\.|-+| ?[\[(]dot[\])] ?)\w+)*)\W",
    ),
    Rule("USERNAME", r"://([\w.%+-]+):[^\s/@]+@"),
    Rule("SECRET", r"://[\w.%+-]*:([^\s/]+)@"),
    Rule(
        "SECRET",
        rf"{_EDGE}((?:[sprw]k[-_](?:live|test|proj|ant)|gh[opsur]|github_pat|glpat|xox[a-z])[-_][\w-]{{8,}})\W",
    ),
    Rule("SECRET", rf"{_EDGE}((?:sk-|hf_|AKIA|ASIA|AIza)[\w-]{{16,}})\W", 1),
    Rule("SECRET", rf"{_EDGE}(eyJ[\w-]{{8,}}(?:\.[\w-]+)*)\W"),  # a JSON Web Token
    Rule("SECRET", r"\W(?:Bearer|Authorization: (?:Basic|Token)) ([\w.+/=~-]{11,}[\w=])\W"),
    Rule("SECRET", rf"{_EDGE}[a-z]*(?:{_PASSWORD}|{_KEY})=({_IN_VALUE}+)[\s\"'&;,<>]"),
    Rule("SECRET", rf"""{_EDGE}[a-z]*(?:{_PASSWORD}|{_KEY})["']? ?[:=] ?["']([^"'\n\r\f]+)["']"""),
    Rule("SECRET", rf"""(?:[^\w?&]|_)(?:{_PASSWORD}|{_KEY}) ?[:=][ \t]*([^\s"']\S{{3,}})\s""", 1),
]
