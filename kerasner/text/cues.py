"""The words and marks that the rules for tokens and sentences look out for."""

from collections import defaultdict
from collections.abc import Iterable
from enum import IntFlag, auto

from kerasner.arrays.hashing import HashTable

ABBREVIATIONS = tuple(
    "adm apr aug ave blvd bros capt cmdr co col corp dec dept dr etc feb ft gen gov inc jan jr lt ltd "
    "maj messrs mr mrs ms mt nov oct prof rep rev sen sept sgt sr st vs".split()
)


class Cue(IntFlag):
    """What a word or mark can signal. The table below gives examples."""

    ABBREVIATION = auto()
    APOSTROPHE = auto()
    BRACKET = auto()
    BULLET = auto()
    CLITIC = auto()
    CLOSER = auto()
    CODE = auto()
    DIVIDER = auto()
    DOMAIN = auto()
    ELLIPSIS = auto()
    FIELD = auto()
    IN_MAIL = auto()
    IN_NUMBER = auto()
    JOINER = auto()
    LETTERED = auto()
    LINE_OPENER = auto()
    NOT = auto()
    NOT_BEFORE_INITIAL = auto()
    OPENER = auto()
    SCHEME = auto()
    STOP = auto()
    STRAIGHT_QUOTE = auto()
    TRAILING = auto()
    UNFINISHED = auto()
    WIDE_STOP = auto()


_IN_ANY_CASE = {
    Cue.APOSTROPHE: "' ’",
    Cue.BRACKET: '< > " “ ” ( ) [ ] |',
    Cue.BULLET: "- * • + # > | < [ · ▪ ● ◦ – —",
    Cue.CLITIC: "s re ve ll d m",
    Cue.CLOSER: "\" ' ” ’ ) ] * _ » 」 』",
    Cue.CODE: "< = }",
    Cue.DIVIDER: ": |",
    Cue.DOMAIN: "com org net edu gov io js",
    Cue.ELLIPSIS: "… .. ... ....",
    Cue.FIELD: "account address age amount author bcc cc city client company contact country customer date "
    "department dob doctor email employee employer fax from id location manager mobile mrn name nationality "
    "occupation office organisation organization owner patient phone place position ref role sent sex signed state "
    "status subject tel time title to total town zip",
    Cue.IN_MAIL: ". + - _ @",
    Cue.IN_NUMBER: ", : /",
    # A single capital after these names a thing, and is no initial.
    Cue.LETTERED: "annex appendix block building category class exhibit figure form gate grade group hepatitis "
    "level model option part phase plan platform room schedule section series size table terminal type unit "
    "vitamin ward zone",
    Cue.NOT: "t",
    Cue.NOT_BEFORE_INITIAL: "' ’ & / ° - _",
    Cue.SCHEME: "http https www",
    Cue.STOP: ". ? !",
    Cue.STRAIGHT_QUOTE: "\" '",
    Cue.TRAILING: ". .. ... , ; : ! ? ' ’ * _ `",
    Cue.WIDE_STOP: "。 ？ ！",
}
_AS_WRITTEN = {
    Cue.OPENER: "The He She It They We But In This That There However On At His Her Their Our These Those You If "
    "When After It Then Please Its",
    Cue.LINE_OPENER: "Add All Amount Approved Are Attached Balance Call Can Click Contact Could Date Dear Delivered "
    "Delivery Due Expected For Hello Here Hi How Invoice Let Meeting My Next No Note Order Our Paid Payment Phone "
    "Price Quantity Received Regards Return See Send Sent Shipped Shipping Signed Status Subject Thank Thanks "
    "Total Tracking What Where Why Your",
    # A line that ends in one of these goes on in the next.
    Cue.UNFINISHED: ", & a an and at by de for from in of on the to van von with New San Santa Los Las Saint North "
    "South East West United Hong Sri Saudi Rio Buenos Kuala Tel Costa Puerto Mr Mrs Dr",
}


def cue_table(joiners: str, abbreviations: Iterable[str]) -> HashTable:
    """Build the table in which a tokeniser looks up each atom.

    Args:
        joiners: The marks that stay inside a word. An apostrophe or hyphen also stands for its typographic forms.
        abbreviations: The lower-case words that keep a full stop after them.

    Returns:
        A table from the hash of each word or mark to the union of its cues.
    """
    marks = joiners.replace("'", "'’").replace("-", "-\u2010\u2011")
    own = {Cue.JOINER: " ".join(marks), Cue.ABBREVIATION: " ".join(abbreviations)}
    cues: dict[str, int] = defaultdict(int)
    for cue, words in (_IN_ANY_CASE | own).items():
        for word in words.split():
            for form in (word, word.title(), word.upper()):
                cues[form] |= cue
    for cue, words in _AS_WRITTEN.items():
        for word in words.split():
            cues[word] |= cue
    return HashTable.of_words(cues)
