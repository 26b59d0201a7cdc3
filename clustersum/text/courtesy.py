"""Greetings, sound checks, service formulas and farewells, in talk and mail."""

import re

_CLAUSE = re.compile(r"[^,，;；!！?？。~～]+")
_FORMULA = re.compile(
    r"(?i)^\W*(?:(?:so|and|well|ok(?:ay)?|oh|alright|all right) )*(?:"
    r"(?:hi|hello|hey|morning|evening|bye|goodbye|cheers|welcome|thanks|sure|great|ok(?:ay)?|yeah"
    r"|yes|no"
    r"|perfect|right|alright|sorry|please)(?: \w+){0,2}\W*$"
    r"|good (?:morning|afternoon|evening|night|idea|to (?:see|hear|meet))|my name is"
    r"|this is \w+ (?:from|speaking)"
    r"|(?:many )?thank(?:s| you)(?: (?:so|very) much| a lot)?(?: all| everyone)?(?:\W*$"
    r"| for (?:calling|contacting|holding"
    r"|waiting|watching|listening|joining|coming|having|choosing|reaching|getting|being|your"
    r"|the (?:update|reply|help)))"
    r"|(?:see|talk to|speak to|catch) you|take care|sounds (?:good|great)|you(?:'re"
    r"| are) (?:very )?welcome"
    r"|nice to (?:meet|see)|how are you|(?:one|just a) (?:moment|second|minute|sec)|bear with"
    r"|hold on|that(?:'s| is) all\W*$)"
    r"|\b(?:how (?:can|may) (?:i|we) (?:help|assist)|anything else (?:i|we) can|have a (?:nice"
    r"|good|great|lovely|wonderful) "
    r"(?:day|one|evening|week|rest)|(?:can|could)(?:not|'t)? (?:\w+ ){0,2}(?:hear (?:me|you|us)"
    r"|see (?:me|my screen))"
    r"|(?:on|you(?:'re| are)) muted?|(?:minutes?|moment) for (?:\w+ ){1,3}to join|(?:i"
    r"|we) hope (?:you|this|all|that you)"
    r"|hope (?:you(?:'re| are)|this (?:\w+ )?(?:helps|finds))|let (?:me|us) know if you (?:have"
    r"|need)|hesitate to"
    r"|look(?:ing)? forward to hearing|sorry to hear|call (?:may|will) be recorded"
    r"|like and subscribe"
    r"|(?:can|could|may) i (?:have|take|get) your)"
    r"|^\W*(?:亲+|好的?|嗯+|哦+|对的?|是的|在的?|在吗|没有?了|不客气|收到|明白了?"
    r"|[哈呵]+)[呢哦哈啊呀吧]*\W*$"
    r"|[您你]们?好\W*$|大家(?:[早晚]上|[上下]午)?好|[早晚]上好|[上下]午好|谢谢|感谢|再见|拜拜"
    r"|祝您|请?稍等|久等|很高兴为您"
    r"|(?:可以|能)帮[到助]?[您你]|(?:还有|有没有)(?:什么|其他|别的)|听[得的]?[到见清](?:我|吗)"
    r"|能听[到见]|就[开讲说]?到这[里儿]"
    r"|不打扰|辛苦[了您]|(?:满意度|服务).{0,4}评价"
)


def is_courtesy(sentence: str) -> bool:
    """Whether most of it lies in clauses that are formulas."""
    if len(sentence) > 200:
        return False
    clauses = _CLAUSE.findall(sentence)
    return 2 * sum(len(clause) for clause in clauses if _FORMULA.search(clause)) > len(sentence)
