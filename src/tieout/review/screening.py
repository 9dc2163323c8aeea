"""Which sentences make no claim that a source could bear out. In doubt, a sentence is a claim."""

import re

from tieout.evidence.numbers import Figure, figures_in
from tieout.evidence.periods import dates_in
from tieout.evidence.units import scale_in

_VERB = re.compile(
    r"\b(?:is|are|was|were|has|have|had|does|did|will|would|(?-i:may)|can(?:not)?|must|shall|rose|fell|grew|owns|holds"
    r"|runs|pays|paid|sold|won|lost|took|takes|ends|owes|makes|made|remains?|expires?|covers|requires|includes|excludes"
    r"|(?-i:(?<=\w )(?!ended|dated|filed|audited|signed|executed)[a-z]{3,}ed)"
    r"(?= (?:the|an?|its|in|by|to|on|from|at) |\.?$| [\d$]))\b|[为是了将已]|增长|下降",
    re.I,
)
_NUMBERING = re.compile(
    r"^(?:(?i:table|figure|fig\.|exhibit|chart|appendix|part|section|step|slide|risk|[图表])\s?\d+[\w.]*"
    r"|\d{1,2}(?:\.\d{1,2})*(?:[.)、]|(?= [A-Z][a-z]| [一-鿿])))(?!\d)"
)
_NOT_AN_AMOUNT = re.compile(
    r"\b(?:10-?[KQ]|[68]-K|[24]0-F|\d+[QH]\d*)\b|\b(?i:pp?|pages?|slides?)\.? ?\d+(?:[-–]\d+| of \d+)?\b(?![,.]\d|%)"
    r"|[第共]\s?\d+\s?页|\d{4}\s?[财年]|[一二三四上下]\s?(?:季度|半年)|\+?\d{1,3}[ -]\(?\d{3}\)?[ -]\d{3}[ -]\d{4}"
)
_BYLINE = re.compile(
    r"(?i:to|from|cc|date|re|subject|authors?|analysts?|contact|tel|e-?mail|version"
    r"|(?:prepared|reviewed) (?:by|for))\s?:"
    r"|(?:By|(?:Prepared|Written|Reviewed) (?:by|for)) (?:the )?[A-Z](?!.*\b(?:is|was|were|had|will|the)\b)"
    r"|(?:作者|撰写人?|分析师|编制人?|报告人|日期|报告日期|致|呈报?|发件人|收件人|主题|事由)\s?[:：]"
)
_FURNITURE = re.compile(
    r"[\W\d_]*|(?:page|slide) \d+(?: of \d+)?|第\s?\d+\s?页.{0,8}|(?:内部资料|机密|仅供).{0,30}"
    r"|(?:(?:strictly |private (?:and|&) )?confidential|draft)\b[^.]{0,60}"
    r"|(?:for internal use|©|copyright |all rights reserved|thank you|(?:kind |best )?regards|dear |sincerely).{0,80}"
    r"|this (?:note|memo|report|document|presentation) (?:is|does) (?:not|for|provided|intended|fictional)\b.*",
    re.I,
)
_RECOMMENDATION = re.compile(
    r"(?i:(?:\w+[,:] )?(?:we|I) (?:\w+ly |therefore |also |do not |still )?"
    r"(?:recommend|suggest|propose|advise|urge|reiterate|rate|maintain our|should|would|need to)\b"
    r"|(?:our )?(?:recommendations?|next steps?|bottom line|action|rating)(?: is|\s?:)"
    r"|(?:the )?(?:committee|investors|lenders?|readers|board) (?:should|ought|may wish))"
    r"|(?:Ask|Obtain|Request|Require|Confirm|Verify|Consider|Approve|Decline|Defer|Seek|Negotiate|Monitor|Proceed"
    r"|Watch|Avoid|Please|Do not)\b(?! (?:in|of|for|sales|revenue)\b)"
    r"|(?:[^，]{0,6}，)?(?:我们|我部|笔者)?(?:因此|下一步)?(?:建议|维持.{0,6}评级)"
)
_OPINION = re.compile(
    r"(?i:(?:\w+(?: \w+)?[,:] |but )?(?:(?:we|I) (?:\w+ly |also |still |do not |don['’]t |continue to )?"
    r"(?:think|believe|feel|like|prefer|doubt|suspect|view|regard|consider|see|worry|find|favou?r|expect"
    r"|(?:are|am|remain|stay) (?:\w+ )?(?:comfortable|cautious|positive|negative|concerned|bullish|bearish|optimistic"
    r"|confident|constructive|neutral|s[ck]eptical|wary|convinced))\b"
    r"|(?:our|my) (?:view|take|opinion)\b))"
    r"|.*\b(?i:in (?:our|my) (?:view|opinion|judge?ment))\b"
    r"|(?:Overall, )?[^,;:]{1,60} (?:(?:looks?|seems?|feels?) [^,;:]*$"
    r"|(?:is|are|appears?|remains?) (?:an? |to be )?(?:\w+ly |very |too |quite )?"
    r"(?:attractive|compelling|cheap|expensive|impressive|encouraging|disappointing|worrying|reasonable|sensible"
    r"|prudent|excellent|promising|(?:under|over)valued|worth \w+ing)(?: \w+){0,3}\.?$)"
    r"|(?:[^，]{0,6}，)?(?:(?:我们|我部|笔者|我)(?:总体)?(?:认为|判断|觉得|看好|倾向|相信)|在我们看来)"
)
_GIVES_A_REASON = re.compile(r"\b(?:because|given that|since|as (?:the|it|its))\b|因为|由于|鉴于", re.I)
_SIGNPOST = re.compile(
    r"(?:the (?:following )?(?:table|chart|figure|section)s?(?: \w+)?|(?:table|figure|exhibit) \d+"
    r"|this (?:note|memo|report|section)) (?:shows?|sets? out|summari[sz]es?|lists?|gives?|covers?|reviews?)\b(?! that)"
    r"|(?:table|figure|exhibit|[图表]) ?\d+[.:： ]|see |[下上][表图]|本(?:报告|文|节)(?:仅|旨在)",
    re.I,
)
_LONGEST_LEAD_IN = 60  # Characters.


def has_verb(text: str) -> bool:
    return bool(_VERB.search(text))


def states_an_amount(text: str) -> bool:
    """Whether it has a figure with a unit, or too long to be a label's number."""
    return any(
        f.kind != "date" and (f.kind != "number" or "," in written or f.scale > 1) for f, written in _figures(text)
    )


def states_a_figure(text: str) -> bool:
    """Whether it has a figure other than a date, or a small count in words as in "three risks"."""
    return any(
        figure.kind not in ("date", "number") or (figure.kind == "number" and (figure.value > 10 or written.isdigit()))
        for figure, written in _figures(text)
    )


def _figures(text: str) -> list[tuple[Figure, str]]:
    text = _NOT_AN_AMOUNT.sub(" ", _NUMBERING.sub("", text))
    return [(figure, text[figure.start : figure.end]) for figure in figures_in(text)]


def why_left_out(sentence: str, *, is_cited: bool) -> str | None:
    """None for a claim. A sentence that states a figure is one, however it is put."""
    if re.fullmatch(r"\W*\d{0,3}\W*", sentence) and not states_an_amount(sentence):
        return "page furniture"
    if states_a_figure(sentence):
        return None
    if _BYLINE.match(sentence) or _is_a_date_line(sentence):
        return "byline"
    if _FURNITURE.fullmatch(sentence):
        return "page furniture"
    if any(date.day and date.days == 1 for date in dates_in(sentence)):
        return None
    if sentence.rstrip("”\"')").endswith(("?", "？")):
        return "question"
    return None if is_cited else _why_not_a_fact(sentence)


def _why_not_a_fact(sentence: str) -> str | None:
    if not _GIVES_A_REASON.search(sentence):
        if _RECOMMENDATION.match(sentence):
            return "recommendation"
        if _OPINION.match(sentence):
            return "opinion"
    introduces = sentence.endswith((":", "：")) and (len(sentence) <= _LONGEST_LEAD_IN or "follow" in sentence)
    if introduces or _SIGNPOST.match(sentence):
        return "lead-in"
    is_label = len(sentence.split()) == 1 and sentence.isascii()
    return "label" if is_label or (scale_in(sentence) and len(sentence) <= _LONGEST_LEAD_IN) else None


def _is_a_date_line(text: str) -> bool:
    """Such as "Credit research | 30 October 2026"."""
    is_parted = bool(re.search(r" [|·•—–] |^[^,]+, [^,]+(?:, \d{4})?$", text)) and not text.endswith((".", "。"))
    dates = list(dates_in(text))
    fills_it = bool(dates) and dates[0].end - dates[0].start >= len(text) - 1
    return fills_it or (bool(dates) and is_parted and len(text) <= 120 and not has_verb(text))
