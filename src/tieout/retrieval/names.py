"""Company names, and the shorter ways in which people write them."""

import re
from collections.abc import Iterator
from functools import lru_cache

_LEGAL_FORM = (
    r"(?:(?=[A-Z])(?i:Incorporated|Inc|Corporation|Corp|Company|Co|Limited|Ltd|L\.?L\.?C|LLP|L\.?P|PBC|GmbH|Oyj"
    r"|[BN]\.V|S\.A|S\.p\.A|Pt[ey]\.? Ltd)|(?i:p\.?l\.?c)|A[BG]|ASA|A/S|[BN]V|S[AE])(?![\w-])\.?"
)
_NAME_WORD = r"(?:[A-ZÀ-Þ]|\d+[A-Z]|[a-z][A-Z])(?:[\w’'&-]|\.(?=\w))*"
PROPER_NAME = rf"{_NAME_WORD}(?: (?:& |of |and (?=Co))?{_NAME_WORD}){{0,5}}?"
"""A pattern for the shortest run of capitalised words that lets what follows it match."""
LEGAL_NAME = re.compile(rf"(?<![\w.&-]){PROPER_NAME}(?:(?:,| &| and)? {_LEGAL_FORM})+")
CHINESE_LEGAL_NAME = re.compile(r"[一-鿿][一-鿿（）()]{1,24}?(?:有限责任|有限)公司")

_ENDING = re.compile(rf"(?:(?:,| &| and)? (?:{_LEGAL_FORM}|(?i:group|holdings?|companies))|(?i:\.com)|[ .])+$")
_WORD = re.compile(r"[^\W_一-鿿]+")
_JOINED = re.compile(r"[-’'.]|\.? ?[&+]? ?")
_LINKS = frozenset(["and", "of", "the"])
_MOST_WORDS = 7
_SHORTEST_UNCAPITALISED = 4  # Letters.
_AMOUNT_OPENINGS = ("$", "€", "£", "¥", *(f"{digit}." for digit in range(10)))  # A name may look like "$5M".
_CHINESE_PLACE = re.compile(
    r"^(?:[一-鿿]{2,3}[省市]|中国|北京|上海|天津|重庆|深圳|广州|杭州|南京|苏州|成都|武汉|西安|宁波|青岛|厦门|合肥|香港|内蒙古|黑龙江"
    r"|[河湖][南北]|[山广][东西]|江[苏西]|浙江|安徽|福建|四川|贵州|云南|陕西|甘肃|青海|宁夏|新疆|西藏|海南|辽宁|吉林)"
)
_CHINESE_ENDING = re.compile(r"[（(].*?[）)]|(?:集团|控股|股份|有限|责任|公司)+$")

# Words that open many names, or that a sentence would use anyway, and so do not single a company out.
_ORDINARY = frozenset(
    """
    advanced air all alpha america american analog annual applied atlantic automatic bank best big bit block blue
    british business canadian capital cash central china city cloud common commercial consolidated consumer
    continental core credit current data deutsche digital dollar duke east eastern electric electronic energy
    enterprise equity european fair federal fifth financial first foot free gap general global gold golden good
    grand great green group growth health home illinois income industrial insurance intercontinental international
    investment japan las life live marathon market match medical micro national net new news north northern old on
    one open operating pacific power prime principal private progressive public quarterly real red regions republic
    revenue royal second service services shell silver smart south southern standard state steel sun super target
    texas total trade travel trust union united universal us value visa waste water west western white world
    """.split()  # noqa: SIM905
)


def core_words(name: str) -> tuple[str, ...]:
    """The words that identify a company: none of "The", "Holdings" or "Inc."."""
    words = _WORD.findall(re.sub(r"['’](?=[sS]\b)", "", _ENDING.sub("", name)))
    return tuple(word for word in words if word.casefold() not in _LINKS)


def is_ordinary(word: str) -> bool:
    return word.casefold() in _ORDINARY


def spans_naming(
    name: str, text: str, symbols: tuple[str, ...] = (), nicknames: tuple[str, ...] = ()
) -> list[tuple[int, int]]:
    """Where `text` names the company. `symbols` are matched as written, and `nicknames` wherever capitalised."""
    spans = [found.span() for found in re.finditer(_chinese_forms(name, symbols), text)] if not text.isascii() else []
    words = list(_WORD.finditer(text))
    taken = 0
    for first, word in enumerate(words):
        if word.start() < taken or text.endswith(_AMOUNT_OPENINGS, 0, word.start()):
            continue
        ends = [end for end, written in _runs(text, words, first) if _names(name, symbols, nicknames, written)]
        if ends:
            ending = re.match(rf"(?i:\.com)?(?:(?:,| &)? {_LEGAL_FORM})*", text[ends[-1] :])
            taken = ends[-1] + (ending.end() if ending else 0)
            spans.append((word.start(), taken))
    return sorted(spans)


def _runs(text: str, words: list[re.Match[str]], first: int) -> Iterator[tuple[int, str]]:
    """Each run of words from `first` on, run together, with where it ends."""
    written = ""
    for at in range(first, min(len(words), first + _MOST_WORDS)):
        if at > first and not _JOINED.fullmatch(text, words[at - 1].end(), words[at].start()):
            return
        if words[at][0].casefold() not in _LINKS:
            written += words[at][0]
            yield words[at].end(), written
        elif at == first:
            return


def _names(name: str, symbols: tuple[str, ...], nicknames: tuple[str, ...], written: str) -> bool:
    spelt, abbreviated = _forms(name)
    folded = written.casefold()
    if folded in spelt:
        return not (written.islower() and (is_ordinary(folded) or len(folded) < _SHORTEST_UNCAPITALISED))
    if len(written) > 1 and (written in symbols or (folded in nicknames and not written.islower())):
        return True
    return folded in abbreviated and (written.isupper() or (len(written) > 2 and not written.islower()))


@lru_cache(maxsize=4096)
def _forms(name: str) -> tuple[frozenset[str], frozenset[str]]:
    """Run together and in lower case: the name's opening words, and its initials and contractions."""
    cased = core_words(name)
    words = [word.casefold() for word in cased]
    if not words:
        return frozenset(), frozenset()
    spelt = {"".join(words[:count]) for count in range(2, len(words) + 1)}
    if len(words) == 1 or (len(words[0]) > 2 and not is_ordinary(words[0])):
        spelt.add(words[0])
    spelt.add("".join(word.casefold() for word in _WORD.findall(name) if word.casefold() not in _LINKS))
    if len(words[0]) > 6 and words[0].endswith("co"):  # A "Co." that has grown into the name.
        spelt.add(words[0][:-2])
    initials = "".join(word[0] for word in words)
    abbreviated = {initials} if len(words) > 1 else set()
    if capitals := re.match(r"[A-Z]{3,}(?=[a-z])", cased[0]):  # Initials that run into the first word.
        abbreviated.add(capitals[0].casefold())
    if len(words) > 1:
        abbreviated |= {words[0][:a] + words[1][:b] for a in (2, 3, 4) for b in (2, 3)}
        if len(words) == 2 and re.search(r"&| and ", _ENDING.sub("", name), re.I):
            abbreviated.add("n".join(initials))
    return frozenset(spelt), frozenset(form for form in abbreviated if not is_ordinary(form))


def _chinese_forms(name: str, symbols: tuple[str, ...]) -> str:
    """A pattern for the name, its opening characters with or without the place, and any Chinese symbol."""
    forms = {symbol for symbol in symbols if not symbol.isascii()}
    if re.match("[一-鿿]", name):
        core = _CHINESE_ENDING.sub("", name)
        brand = _CHINESE_PLACE.sub("", core)
        place = core.removesuffix(brand)
        # After "中国" comes a trade, such as "银行", which is no name without it.
        openings = [place] if place == "中国" else [place, ""]
        forms |= {name} | {opening + brand[:length] for opening in openings for length in range(2, len(brand) + 1)}
    return "|".join(map(re.escape, sorted(forms, key=len, reverse=True))) or "(?!)"
