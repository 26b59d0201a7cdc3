"""What a mail holds besides its message: headers, quoted replies, signatures and disclaimers."""

import re
from collections.abc import Iterator

from clustersum.text.markup.view import BREAK, Edit, lines_of
from clustersum.text.words import count_words

_FIELDS = (
    "from|to|b?cc|sent|date|subject|reply-to|name|e-?mail|发件人|收件人|抄送|发送时间|时间|日期"
    "|主题|寄件者"
)
_HEADER = re.compile(
    rf"(?i)\*{{0,2}}({_FIELDS}|message-id|mime-version|content-[\w-]+|x-[\w-]+) ?[:：]"
)
_SUBJECT = re.compile(r"(?i)\n\*{0,2}(?:subject|主题) ?[:：]")
_WROTE = re.compile(
    r"(?i)(?:(?:on|at) .{6,200}|.{0,200}[@\d].{0,80})\b(?:wrote|writes):|在.{6,200}写道[:：]"
    r"|.{0,60}wrote:"
)
_ORIGINAL = re.compile(r"(?i)[-_ ]*(?:original message|原始邮件|回复的原邮件)[-_ :]*")
_FORWARDED = re.compile(
    r"(?i)[-_ ]*(?:(?:begin )?forwarded (?:message|by .*)|转发的?邮件\w*)[-_ :]*"
)
_GREETING = re.compile(
    r"(?i)(?:hi|hello|hey|dear|good (?:morning|afternoon|evening))\b[^.!?\n]{0,40}[,:!]?"
    r"|(?:尊敬的|亲爱的|各位)\w{0,12}[：:，,]|\w{0,10}[，,：:]?\s?(?:您好|你好"
    r"|大家好)[！!：:，,。]?"
)
_SIGN_OFF = re.compile(
    r"(?i)(?:--|(?:(?:with )?(?:kind|best|warm|warmest|many|all the|yours) )?"
    r"(?:regards|wishes|thanks|best|cheers|sincerely|faithfully|truly|thank you)(?: (?:again"
    r"|& regards|and regards))?"
    r"|此致|敬礼|顺[祝颂]\w{2}|祝好|谢谢|sent from my .{3,30}|get outlook for .{3,10}"
    r"|发自我的.{2,12})[,.!，！。]?|-- .{0,200}"
)
_LEGAL = re.compile(
    r"(?i)confidential|privileged|intended (?:recipient|only|solely|for)|addressee|in error"
    r"|liability"
    r"|virus|unauthori[sz]ed|prohibited|notify the sender|registered (?:in|office)|disclaimer"
    r"|unsubscribe"
    r"|(?:this|the) (?:e-?mail|message|communication)|before printing|the environment|those of the"
    r"|本(?:电子)?邮件|保密|机密|指定.{0,4}收件人|误收|错收|通知发件人|严禁|禁止|免责"
)
_SELF = re.compile(r"(?i)\b(?:e-?mail|message|communication|transmission|mailing list)\b|邮件")
_QUOTED = re.compile(r"(?m)^>(?: |[A-Za-z>]+ |\r?$)")
_CONTACT = re.compile(r"@|www\.|https?:|\d{3}[ )-]+\d{3}|\|")
_OWN_WORDS = 5


def is_mail(text: str) -> bool:
    if "\n" not in text:
        return False
    first = text[:200].lstrip().partition("\n")[0].rstrip()
    if (
        (("\n>" in text or text[0] == ">") and _QUOTED.search(text))
        or _GREETING.fullmatch(first)
        or _HEADER.match(first)
    ):
        return True
    short = [line for line in map(str.strip, text.split("\n")[1:]) if 1 < len(line) < 50]
    return any(_SIGN_OFF.fullmatch(line) or _ORIGINAL.fullmatch(line) for line in short) or bool(
        ("ubject:" in text or "主题" in text) and _SUBJECT.search(text)
    )


def trappings(text: str) -> Iterator[Edit]:
    """A mail that says next to nothing itself is about what it quotes, which then stays."""
    lines = list(lines_of(text))
    kinds = list(_kinds([line for _, _, line in lines]))
    own = sum(
        count_words(line) for (_, _, line), kind in zip(lines, kinds, strict=True) if kind == "own"
    )
    paragraph: list[int] = []
    for number, (_, _, line) in enumerate([*lines, (0, 0, "")]):
        if line:
            paragraph.append(number)
            continue
        whole = " ".join(lines[n][2] for n in paragraph if kinds[n] == "own")
        if len({*map(str.lower, _LEGAL.findall(whole))}) > 2 and _SELF.search(whole):
            first = next(n for n in paragraph if _LEGAL.search(lines[n][2]) or n == paragraph[-1])
            kinds[first:number] = ["trapping"] * (number - first)
        paragraph = []
    for (start, end, line), kind in zip(lines, kinds, strict=True):
        if line and (kind == "trapping" or (kind == "quoted" and own >= _OWN_WORDS)):
            yield start, end, BREAK
        elif line.startswith(">"):
            yield start, end - len(text[start:end].lstrip("> ")), ""


def _kinds(lines: list[str]) -> Iterator[str]:
    """`own`, `quoted` or `trapping` for each line."""
    state, said = "own", False
    for number, line in enumerate(lines):
        near = lines[max(0, number - 1) : number + 2]
        header = (
            _HEADER.match(line)
            if sum(bool(_HEADER.match(n)) for n in near) > 1 or not number
            else None
        )
        following = " ".join(lines[number : number + 2])
        if _FORWARDED.fullmatch(line):
            state, said, kind = "own", False, "trapping"
        elif header:
            if header[1].lower() in ("sent", "发送时间") and said:  # as Outlook quotes
                state = "quoted"
            elif state == "signature" or (state == "quoted" and header[1].lower() == "name"):
                state = "own"
            kind = "trapping"
        elif len(line) < 300 and (_ORIGINAL.fullmatch(line) or _WROTE.fullmatch(line)):
            marked = any(later.startswith(">") for later in lines[number + 1 : number + 4])
            state, kind = "quoted" if said and not marked else "own", "trapping"
        elif line.startswith(">") or state == "quoted":
            kind = "quoted"
        elif line.startswith("On ") and following.endswith("wrote:") and len(following) < 300:
            kind = "trapping"
        elif said and _SIGN_OFF.fullmatch(line):
            state, kind = "signature", "trapping"
        elif state == "signature" and not line.upper().startswith(("PS", "P.S")):
            state = "own" if _is_sentence(line) else state
            kind = "own" if state == "own" else "trapping"
        else:
            state = "own"
            kind = (
                "trapping"
                if len(line) < 50 and _GREETING.fullmatch(line) and count_words(line) < 9
                else "own"
            )
        said = said or (kind == "own" and bool(line))
        yield kind


def _is_sentence(line: str) -> bool:
    """As against a name, a job title or an address."""
    lower_case = sum(word.islower() for word in line.split())
    return (lower_case > _OWN_WORDS or line.endswith("。")) and not _CONTACT.search(line)
