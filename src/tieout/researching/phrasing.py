"""The parts of a question: its topic, whom it names, what it compares, and the words to search with."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from tieout.checking.language.words import DIRECTIONS, Word, is_chinese, words_in
from tieout.evidence.fiscal import whens_in
from tieout.evidence.numerals import narrow
from tieout.evidence.sentences import Span
from tieout.researching.lookup.wanted import read_question

URL = re.compile(r"https?://[^\s<>\"，。；）]+[^\s<>\"，。；）.,;:?!)]")

# Words that frame a request, and that no source need have.
_FRAMING = re.compile(
    r"\b(?:(?:can|could|would) you|please|tell me|show me|give me|help(?: me)?|i(?:['’]d| would)? (?:want|need|like)(?: to (?:know|understand))?"
    r"|(?:do (?:some |a )?)?research(?! (?:and|&) )|look (?:into|up|at)|find(?: out)?|explain\w*|describ\w+|discuss\w*|summari[sz]e|summary|outline|overview|analy[sz]e|analysis"
    r"|investigate|(?:literature )?review|literature|(?:the )?(?:evidence|studies|papers|abstracts|sources|documents?|filings?|files?|reports?|10-[KQ]s?)"
    r"|says?|said|mention\w*|cites?|identif(?:y|ies|ied)|flags?|know[ns]?|information|info|details|stuff|things?|something|anything|everything|thoughts?|think|news|updates?"
    r"|good|bad|interesting|going on|happening|latest|main|key|major|biggest|important|kinds?|sorts?|ways?|fac(?:es?|ed|ing)|currently|really|actually"
    r"|how (?:much|many|long|often|well|far)|(?:it )?true that|why|whether|should|any|more|me|us|hello|hi|thanks)\b"
    r"|请问|请你?|帮我|帮忙|我想(?:知道|了解)|告诉我|介绍|分析|调研|研究(?=一下|$)|了解|总结|概述|综述|说说|讲讲|看看|查查?|一下|文献|资料|情况|相关|有关|关于"
    r"|什么时候|什么地方|为什么|是什么|什么|怎么样|怎么|怎样|如何|哪些|哪[一几]?[个年里家位种座条国]|叫|呀|哪|多少|是谁|谁|是否|有没有|有何|何时|几|主要|这个|那个|东西",
    re.I,
)
_NOT_A_TOPIC = ("filler", "slight", "leaning", "negation", "hedge", "forecast")
_OPEN = re.compile(
    r"^\W*(?:why|who|whom|where(?!.*\b(?:land|stand|end|finish|come in)\b)|when|explain|describe|summari[sz]e|discuss|list|outline|review|is|are|does|do|did|has|have|was|were|can|could|should|will)\b(?! you)"
    r"|\bhow (?:do|does|is|are|can|to|should|might|has|have)\b|\bhow did\b(?!.*\b(?:change|grow|move)\b)"
    r"|\bwhat (?:\w+ ){0,2}(?:drove|drives?|caused?|explains?|led|happened|factors|risks?|reasons?|drivers?|steps|strategy|effects?|impact|role|evidence)\b"
    r"|\b(?:polic(?:y|ies)|strateg(?:y|ies)|approach|stance|views?|rationale)\b|\b(?:say|says|said|known) about\b|^\W*which\b|为什么|为何|原因|如何|怎[么样]|哪些|是否|吗|是谁",
    re.I,
)
_QUANTITY = re.compile(
    r"\bwhat did .* (?:pay|spend|cost|earn|make|lose|owe)\b|\bhow (?:much|many|large|big|high|fast)\b|\bwhat (?:\w+ ){0,2}(?:percent\w*|share|portion|proportion|fraction|price|value|amount|rate)\b"
    r"|\b(?:number|size|amount|value|price|cost) of\b|\b(?:ratio|margin|rate|count|churn|growth|per share|percentage|ROE|ROA|ROIC)\b|多少|多大|几[个家成倍]|占比|率",
    re.I,
)
_YES_OR_NO = re.compile(
    r"^\W*(?:is|are|does|do|did|has|have|was|were|can|could|will|would)\b(?! you)|\b(?:whether|true that|evidence that)\b|是否|吗|有没有|能否|会不会|是不是",
    re.I,
)
_JOINT = re.compile(r",? (?:and|with|to|against|or|versus|vs\.?) |, |[、和与及跟]|还是|\s?vs\.?\s?", re.I)
_LISTED = re.compile(r",? (?:and|as well as) |[,;] |以及|[、，和与及]")
_ON = r"(?: (?:on|in terms of|by|for|regarding|across|with respect to|in|over) |: )"
_COMPARISONS = tuple(
    re.compile(pattern, re.I)
    for pattern in (
        r"^(?:please )?(?:compare|contrast) (?:the )?(?P<measures>.+?) (?:of|for|at|between) (?P<subjects>(?-i:[A-Z\d]).+)",
        r"^(?:please )?(?:compare|contrast) (?P<subjects>.+)['’]s? (?P<measures>.+)",
        rf"^(?:please )?(?:compare|contrast|(?:a )?comparison (?:of|between)) (?P<subjects>.+?)(?:{_ON}(?P<measures>.+))?$",
        rf"^how (?:do|does|did) (?P<subjects>.+?) (?:compare|differ|stack up)(?:{_ON}(?P<measures>.+))?$",
        r"^how (?:do|does|did) (?P<subjects>.+?)['’]s? (?P<measures>.+?) compare (?:with|to|against) (?P<more>.+)",
        rf"^how (?:do|does|did) (?P<subjects>.+?) (?:compare|differ|stack up) (?:with|to|against|from) (?P<more>.+?)(?:{_ON}(?P<measures>.+))?$",
        r"^(?:which|who)(?: company| one)? (?:ha[sd]|spen[td]s?|reported|earned|made) (?:the |an? )?(?:\w+er|\w+est|more|most|less|least)(?: on)? (?P<measures>.+?)[,:] (?P<subjects>.+ or .+)",
        rf"^(?P<subjects>(?-i:[A-Z\d])[^,?]{{0,40}}? (?:vs\.?|versus) (?-i:[A-Z\d]\S*(?: [A-Z\d]\S*)*?))(?:(?:{_ON}|,? (?=(?-i:[a-z])))(?P<measures>.+))?$",
        r"^(?:请|帮我)*(?:比较|对比)(?:一下)?(?P<subjects>.+?)(?:(?:在|的|(?=\d{4}))(?P<measures>.+?)(?:方面|上)?(?:的?(?:差异|区别|表现))?)?$",
        r"^(?P<subjects>.+?[和与].+?)[，,]?(?:谁|哪家|哪个)的?(?P<measures>.+?)更?[高多大低少]$",
    )
)
_NAME = re.compile(r"(?<![\w&-])(?:[A-Z]|\d+[A-Z])[\w&.-]*\w(?: (?:& )?(?:[A-Z]|\d+[A-Z])[\w&.-]*\w)*")
_CHINESE_NAME = re.compile(r"^[一-鿿]{2,12}?(?:公司|集团|银行|科技|股份|控股|证券|资本|能源|算力|电子|汽车)")
_MOST_COMPARED = 6


@dataclass(frozen=True)
class Comparison:
    subjects: tuple[str, ...]
    measures: tuple[str, ...]
    period: str = ""


def topic_words(question: str) -> list[Word]:
    """What a source must speak of, to bear on the question."""
    text = narrow(question)
    skipped = [found.span() for pattern in (_FRAMING, URL) for found in pattern.finditer(text)]
    whole = [word for word in words_in(text) if word.kind == "metric"]  # As "research and development" is.
    skipped = [span for span in skipped if not any(word.start <= span[0] < word.end for word in whole)]
    words = words_in(text, [*skipped, *((when.start, when.end) for when in whens_in(text))])
    # A word that only reports a figure elsewhere is part of the topic in "market share" and "freight costs".
    in_a_name = {
        w for a, b in pairwise(words) if b.follows(a) and {a.kind, b.kind} == {"plain", "filler"} for w in (a, b)
    }
    return [word for word in words if word.kind not in _NOT_A_TOPIC or word in in_a_name]


def topic_of(question: str) -> str:
    words = topic_words(question)
    return question[words[0].start : words[-1].end] if words else ""


def keywords_of(question: str) -> str:
    """Its own words and periods, less those that only frame it."""
    text = narrow(question)
    framing = [found.span() for pattern in (_FRAMING, URL) for found in pattern.finditer(text)]
    spans = [(word.start, word.end) for word in words_in(text) if word.kind == "metric" or not _within(word, framing)]
    kept: list[list[int]] = []
    for start, end in sorted([*spans, *((when.start, when.end) for when in whens_in(text))]):
        if kept and (start <= kept[-1][1] or text[kept[-1][1] : start] in ("-", "&", ".")):
            kept[-1][1] = max(end, kept[-1][1])
        else:
            kept.append([start, end])
    return " ".join(text[start:end] for start, end in kept)


def _within(word: Word, spans: Sequence[Span]) -> bool:
    return any(start <= word.start < end for start, end in spans)


def asks_for_a_figure(question: str) -> bool:
    asking = next((part for part in re.split(r"(?<=[.?!]) (?=[A-Z])", question) if part.endswith("?")), question)
    if _OPEN.search(asking) and not re.search(r"\bhow (?:much|many)\b|多少", asking, re.I):
        return False
    words = read_question(question).sentence.words
    return bool(_QUANTITY.search(question) or any(word.kind == "metric" for word in words) or whens_in(question))


def is_yes_or_no(question: str) -> bool:
    return bool(_YES_OR_NO.search(question))


def names_in(question: str) -> list[str]:
    """The companies, products and places that it names, in order."""
    named = [w for w in topic_words(question) if w.kind == "name" or (w.kind in DIRECTIONS and w.start)]
    found = []
    for match in _NAME.finditer(question):
        if inside := [word for word in named if match.start() <= word.start < match.end()]:
            is_capital = match.start() and not re.match(r"(?:FY|Q\d|H\d)", match[0])
            found.append(question[match.start() if is_capital else inside[0].start : inside[-1].end])
    chinese = _CHINESE_NAME.match(_FRAMING.sub("", question)) if is_chinese(question) else None
    return list(dict.fromkeys([*([chinese[0]] if chinese else []), *found]))


def comparison_in(question: str) -> Comparison | None:
    text = question.strip().rstrip("?.!？。")
    whens = [when for when in whens_in(text) if when.is_dated]
    if len(whens) > 1:
        return None
    period = text[whens[0].start : whens[0].end] if whens else ""
    if period:
        text = re.sub(rf",? (?:in|for|during|at|as of)(?: the)? {re.escape(period)}| ?{re.escape(period)}", "", text)
    for found in filter(None, (pattern.search(text) for pattern in _COMPARISONS)):
        parts = found.groupdict()
        written = _JOINT.split(", ".join(filter(None, [parts["subjects"], parts.get("more")])))
        subjects = tuple(dict.fromkeys(filter(None, (re.sub(r"['’]s?$|^the ", "", one.strip()) for one in written))))
        if 1 < len(subjects) <= _MOST_COMPARED:
            return Comparison(subjects, listed_in(parts["measures"] or ""), period)
    return None


def listed_in(text: str) -> tuple[str, ...]:
    """The items of a list. "Research and development" is one."""
    whole = [word for word in words_in(text) if word.kind == "metric"]
    cuts = [m.span() for m in _LISTED.finditer(text) if not any(w.start < m.start() < w.end for w in whole)]
    edges = zip([0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(text)], strict=True)
    items = (re.sub(r"^(?:their|its|the|and) ", "", text[start:end].strip()) for start, end in edges)
    return tuple(dict.fromkeys(filter(None, items)))
