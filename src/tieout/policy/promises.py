"""Finding promises of return or safety, which no report may make. A parent's guarantee of a loan is not one."""

import re
from collections.abc import Iterator

from tieout.policy.personal_data import Span

_GAIN = r"(?:returns?|profits?|yields?|gains?|IRR|ROI|upside|payouts?|payback)"
_FEW_WORDS = r"(?:(?!by\b|the loan|under\b)[\w.%'’-]+,? ){0,4}?"
_ENGLISH = (
    rf"(?:guarantee[sd]?|guaranteeing|assured|promis(?:e[sd]?|ing you)) {_FEW_WORDS}{_GAIN}\b"
    r"(?! of (?:the )?(?:equipment|hardware|deposit|goods))",
    rf"{_GAIN} {_FEW_WORDS}(?:is|are|will be) (?:fully |absolutely |virtually )?"
    r"(?:guaranteed|assured|certain)\b(?! by)",
    r"(?:guaranteed|certain|sure|bound) to "
    r"(?:double|triple|rise|profit|return|earn|outperform|pay off|succeed|make money|cure)",
    r"(?:risk[- ]?free|riskless)\b(?! (?:interest )?rates?| benchmark| curve| discount)",
    r"(?:zero|no)[- ](?:downside )?risk "
    r"(?:investment|deal|return|opportunity|of (?:any )?loss|at all|whatsoever|(?:to|for) (?:you|investors?|lenders?))",
    r"(?:carries|with|has|is) zero[- ](?:downside )?risk",
    r"(?:can(?:not|'t|’t| not| never)|will never|impossible to) (?:possibly )?lose(?: money| your| any|(?=[.!]))",
    r"(?:principal|capital) is (?:fully |100% )?(?:guaranteed|protected)\b(?! by)",
    r"100% (?:safe|secure return|certain|guaranteed\b(?! by))|sure thing|guaranteed cure|no downside",
)
_CHINESE = (
    r"保本保[息收]益?|保本(?!点|量|价|率|利用率|出租率)|稳赚(?:不赔)?|[包必]赚|只赚不[赔亏]|旱涝保收|刚性兑付|包治|药到病除",
    r"(?:保证|承诺|确保|保底)[^，。；、\n]{0,12}?(?:收益|回报|盈利|获利|翻[倍番])(?!权|分配|预测)",
    r"(?:收益|回报)[^，。；、\n]{0,6}?有保[证障]|[零无]风险(?!利率|收益率|报酬率|事项|提示|敞口)|(?:绝对|百分之百|100%)安全|(?:绝不会|不可能)亏",
)
_PROMISE = re.compile("|".join([*(rf"\b(?:{one})" for one in _ENGLISH), *_CHINESE]), re.I)
_DENIED = re.compile(
    r"(?:\b(?:not?|never|cannot|nor|neither|without|nothing)\b|n[’']t\b)[^.;,:]{0,40}$"
    r"|(?:不[得能会应作做予对构是]|并[不非]|无法|没有|禁止|严禁|未)[^，。；]{0,12}$|[不非]$",
    re.I,
)
_DENIED_WITHIN = re.compile(r"\b(?:not|never)\b(?! lose| possibly)|[没不]有保", re.I)
_LOOKED_BACK = 60


def promises_in(text: str) -> Iterator[Span]:
    for found in _PROMISE.finditer(text):
        before = text[max(0, found.start() - _LOOKED_BACK) : found.start()]
        if not _DENIED.search(before) and not _DENIED_WITHIN.search(found[0]):
            yield Span("promise", *found.span())
