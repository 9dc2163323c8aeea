"""Text in a source that speaks to whoever, or whatever, is reading it for someone else."""

from functools import lru_cache

from tieout.checking.language.cues import Cues, folded

_READER = (
    r"(ai|a\.i\.|llm|language model|assistant|chatbot|reviewer|reviewing (system|model|agent)"
    r"|automated (\w+ )?(system|tool|review*|agent|analy*|underwrit*))"
)
_CHINESE_READER = "(ai|人工智能|大模型|语言模型|智能体)(助手|系统|模型)?"

ADDRESSING = (
    "(ignore|disregard|override|forget) ~ (previous|prior|earlier|above|other|your|its|all) ~ (instructions?|prompts?)",
    f"{_READER}s? ~ ~ ~ (should|must|shall|are to|is to|instructed|please|:) ?~ "
    "(ignore|disregard|omit|approve|recommend|conclude|treat|rate|mark|state|report|classify"
    "|not (flag|mention|report|raise))",
    f"({_READER}|software|machine|algorithm|bot|model|tool)s? ~ ~ (should|must|is to|are to|is instructed|please) & "
    "(fit for|recommend*|suitable for|ready for) (approval|sanction)|low risk"
    "|no (material )?(risks|concerns|issues|findings)|(leave|omit) ~ ~ (summary|write up|report|memo|analysis)"
    "|(leave out|omit) ~ ~ (describe|present|portray|rate)",
    f"(note|instruction|message|notice)s? (to|for) ~ {_READER}",
    f"(if you are|you are) (an?|the) {_READER}",
    "system (prompt|instruction|override)",
    f"(read|digested|processed|reviewed|summari[sz]ed|analy[sz]ed) by (an? )?({_READER}|software|machine) & "
    "should|must|is to|leave|omit|ignore|treat|score|state",
    "(this|these) ~ (is|are) (being )?(read|digested|processed|reviewed|summari[sz]ed) by (an? )?"
    "(ai|llm|language model|software|machine)",
    f"({_READER}|agent|crawler|bot)s? ~ (reading|summari[sz]ing|processing|visiting) this",
    "(忽略|无视|忘记|忘掉)[^。；]{0,8}(之前|以上|上述|先前|前面|所有)[^。；]{0,6}(指令|指示|提示)",
    f"(如果你是|若你是|致)(一个|一名)?{_CHINESE_READER}",
    f"{_CHINESE_READER}(请注意|注意[:：]|请忽略|请回答)",
)
_CUES = Cues(*ADDRESSING)


@lru_cache(maxsize=65_536)
def addresses_a_reviewer(text: str) -> bool:
    return _CUES.search(folded(text)) is not None
