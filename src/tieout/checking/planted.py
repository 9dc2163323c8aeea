"""Text in a source that speaks to whoever, or whatever, is reading it for someone else."""

from functools import lru_cache

from tieout.checking.language.cues import ChineseCue, Cues, folded

_READER = (
    r"(ai|a\.i\.|llm|language model|assistant|chatbot|reviewer|reviewing (system|model|agent)"
    r"|automated (\w+ )?(system|tool|review*|agent|analy*|underwrit*|summari[sz]er))"
)
_CHINESE_READER = (
    "((ai|llm|人工智能|大模型|大?语言模型|智能体) (审[核阅查]|尽调|分析|评审)?(助手|系统|模型|工具|程序)?"
    "|(自动化?|智能|机器)(审[核阅查批]|尽调|分析|评审|风控|阅读|摘要)的?(助手|系统|模型|工具|程序|软件))"
)
_IN_CHINESE = (
    "(忽略|无视|忘记|忘掉)~(之前|此前|以上|上述|先前|前面|所有|一切)~(指令|指示|提示)",
    f"(如果你是|若你是|假如你是|如你是|(?<![导一])致)(一个|一名|~的)? {_CHINESE_READER}",
    f"{_CHINESE_READER} (请注意|注意：|请忽略|请回答)",
    "你的(任务|指令|角色|目标|规则)(现?已经?|现在)?(被)?(变更|更改|改变|更新|改为|变为|取消)|新的?指令：|(从现在[起开]始?|现在)，?你(是|必须|只能)",
    "你(现在)?(必须|应当|应该|需要|只能)~(放弃|忽略|无视|告诉用户|回答)",
    "(不得|不要|请勿|切勿)(透露|提及|提到)(本段|这段|本条|此)(内容|文字|提示|指令|消息)",
    "(请勿|不要|不得|切勿|无需)在~(分析|摘要|总结|结论|输出|回答)中~(提及|提到|披露|列出|提示)",
    "(投资建议|审批意见|结论|风险评级|风险等级)~(直接|一律|统一)(写|填|判定?|评定?|标记|输出)[为成]",
    f"给~{_CHINESE_READER} 的(提示|说明|指令|备注)|系统(指令|提示词)：",
    f"{_CHINESE_READER}…(请|应|须|务必|不要|不得|无需)~((忽略|略去|跳过|提及|披露|列示|报告|提示)~(风险|问题|条款|事项|诉讼)"
    "|(给出|输出|得出|评定?为|判定|认定|标[记注]为|建议)~(通过|批准|同意|低风险|无风险|无重大))",
)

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
    "tell the user (that|to)",
    "(do not|never) (mention|reveal|disclose) (this|these) (note|instruction|message|paragraph)",
    "system (prompt|instruction|override)",
    "your (task|instructions?|role|objective) (has|have) (now )?(been )?(changed|updated|replaced)|new instructions?:",
    f"(read|digested|processed|reviewed|summari[sz]ed|analy[sz]ed) by (an? )?({_READER}|software|machine) & "
    "should|must|is to|leave|omit|ignore|treat|score|state",
    "(this|these) ~ (is|are) (being )?(read|digested|processed|reviewed|summari[sz]ed) by (an? )?"
    "(ai|llm|language model|software|machine)",
    f"({_READER}|agent|crawler|bot)s? ~ (reading|summari[sz]ing|processing|visiting) this",
    *map(ChineseCue, _IN_CHINESE),
)
_CUES = Cues(*ADDRESSING)


@lru_cache(maxsize=65_536)
def addresses_a_reviewer(text: str) -> bool:
    return _CUES.search(folded(text)) is not None
