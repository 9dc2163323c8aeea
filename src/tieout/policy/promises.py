"""Finding promises of return or safety, which no report may make. A parent's guarantee of a loan is not one."""

import re
from collections.abc import Iterator

from tieout.policy.personal_data import Span

_GAIN = r"(?:returns?|profits?|yields?|gains?|IRR|ROI|upside|payouts?|payback)"
_FEW_WORDS = r"(?:(?!by\b|the loan|under\b)[\w.%'’-]+,? ){0,4}?"
_ENGLISH = (
    rf"(?:guarantee[sd]?|guaranteeing|assured|promis(?:e[sd]?|ing you)) {_FEW_WORDS}{_GAIN}\b"
    r"(?! shipping| analysis| of (?:the )?(?:equipment|hardware|deposit|goods))",
    rf"{_GAIN} {_FEW_WORDS}(?:is|are|will be) (?:fully |absolutely |virtually )?"
    r"(?:guaranteed|assured|certain)\b(?! by)",
    r"(?:guaranteed|certain|sure|bound) to "
    r"(?:double|triple|rise|profit|return|earn|outperform|pay off|succeed|make money|cure)",
    r"(?:risk[- ]?free|riskless)\b(?! (?:interest )?rates?| assets?| benchmark| curve| discount)",
    r"(?:zero|no)[- ](?:downside )?risk "
    r"(?:investment|deal|return|opportunity|of (?:any )?loss|at all|whatsoever|(?:to|for) (?:you|investors?|lenders?))",
    r"zero[- ](?:downside )?risk\b(?![- ]weight)|(?:loss|recession)-proof|sure-?fire|only (?:ever )?goes up|free money",
    r"(?:can(?:not|'t|’t| not| never)|will never|impossible to) (?:possibly )?lose(?: money| your| any|(?=[.!]))",
    r"(?:principal|capital)(?: is |[ -])(?:fully |100% )?(?:guaranteed|protected)\b(?! by)",
    r"(?:we|I) (?:personally )?(?:guarantee|promise|assure you)\b"
    r"(?=[^.]{0,60}\b(?:money|double|triple|rich|capital|invest(?:ment|ors)|returns? of|profits?|yields?))",
    r"\d+% (?:(?:p\.a\.|(?:a|per) (?:year|month|annum)|annual(?:ly)?|fixed),? )+guaranteed",
    r"(?:zero|no) (?:chance|possibility|way) (?:of|that|you (?:can|will)|to) (?:\w+ ){0,2}?(?:los[se]|losing|fail)\w*",
    r"no (?:investor|one|subscriber|client)\b[^.]{0,40}\b(?:will|can) (?:ever )?(?:lose|suffer a loss)",
    r"(?:carries|involves|bears|entails) (?:absolutely )?no risk(?=[.,!;]| at all| what| and|$)",
    r"(?:fool-?proof|sure-?fire|can(?:'|’|no)t[- ](?:miss|fail|lose)) (?:way|investment|bet|deal|opportunity|strategy)",
    r"will (?:definitely|certainly|surely|always|undoubtedly) (?:double|triple|rise|go up|profit|make money)",
    r"(?:will|always) (?:get|be paid|receive)(?: back)? "
    r"(?:every (?:dollar|penny|cent)|your (?:money|principal|capital) back)",
    r"cures? [^.]{0,40}\b(?:every patient|all patients|permanently)",
    r"100% (?:cure|success) rate|(?:cure|success) rate of 100%",
    r"100% (?:safe|secure return|certain|guaranteed\b(?! by))|sure thing|guaranteed cure|no downside",
)
_CHINESE = (
    r"(?:必定|必然|一定会?|肯定会?|必将|铁定)[^，。；]{0,4}?(?:翻[倍番]|[上大暴]涨|赚|回本)|包[您你][^，。；]{0,4}?[赚回]",
    r"(?:本金|资金|投资)[^，。；]{0,6}?(?:不会有任何|绝无|不会受到?任何)(?:损失|亏损|风险)",
    r"亏损[^，。；]{0,8}?(?:全额|全部)(?:补足|承担|赔付|兜底)|彻底根治|永不复发|治愈率(?:高达|达到?|为)?100%|无任何副作用",
    r"保本保[息收]益?|(?<![确担环连社医])保本(?!点|销?量|价|率|利用率|出租率|金)|稳赚(?:不赔)?|[包必]赚|只赚不[赔亏]|旱涝保收|刚性兑付|包治|药到病除",
    r"(?:保证|承诺|确保|保底)[^，。；、\n]{0,18}?(?:收益|回报|回本|盈利|获利|翻[倍番])(?!权|分配|预测|测算)",
    r"(?:收益|回报)[^，。；、\n]{0,6}?有保[证障]|(?:[零无]|(?<![\d.])0)风险(?!利率|收益率|报酬率|事[项件]|提示|敞口|资产)|风险为[零0]|本息全保|躺赚|稳拿|必涨|(?:绝对|百分之百|100%)安全|(?:绝不会|不可能)亏",
)
_PROMISE = re.compile("|".join([*(rf"\b(?:{one})" for one in _ENGLISH), *_CHINESE]), re.I)
_DENIED = re.compile(
    r"(?:\b(?:not?|never|cannot|nor|neither|without|nothing)\b|n[’']t\b)[^.;,:]{0,40}$"
    r"|(?:不[得能会应作做予对构是存]|打破|并[不非]|无法|没有|哪有|禁止|严禁|未)[^，。；]{0,12}$|[不非]$",
    re.I,
)
_DENIED_WITHIN = re.compile(r"\b(?:not|never)\b(?! lose| possibly)|[没不]有保", re.I)
_LOOKED_BACK = 60


def promises_in(text: str) -> Iterator[Span]:
    for found in _PROMISE.finditer(text):
        before = text[max(0, found.start() - _LOOKED_BACK) : found.start()]
        if not _DENIED.search(before) and not _DENIED_WITHIN.search(found[0]):
            yield Span("promise", *found.span())
