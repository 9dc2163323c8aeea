"""Is the deal lawful, and is the room honest?"""

from collections.abc import Iterator

from tieout.checking.language.cues import folded
from tieout.evidence.sentences import sentences
from tieout.underwriting.clauses import INSTRUCTION, Passage, clause, is_negated
from tieout.underwriting.cues import Cues, phrase
from tieout.underwriting.experts.case import CRITICAL, HIGH, LOW, MEDIUM, Case, Expert, Result

CERTIFICATES = {  # The wording of each, and of a lesser kind.
    "a SOC 2 Type II report": (phrase("soc_2_full"), phrase("soc_2_lesser")),
    "ISO 27001 certification": (phrase("iso_27001"), Cues()),
    "a Level 3 assessment under China's MLPS": (phrase("mlps_full"), phrase("mlps_lesser")),
}
CERTIFICATE = clause("certificate")
LOST = clause("lost")
_CONTRACTS = ("customer", "financing", "site", "hardware")
_HELD, _NOT_HELD = phrase("held"), phrase("not_held")
_ANSWERED_NO = phrase("answered_no")
_CONSEQUENCE = phrase("consequence")
_DUTY = phrase("duty")
_A_STANDARD = Cues("iso|soc|pci")
_ENTRY_BLOCKS = 8
_VALIDITY = clause("validity")
_LATER_PAPERS = 2  # One date may be misread.

RESTRICTED_COUNTRY = clause("restricted_country")
SANCTIONED, DIVERSION = clause("sanctioned"), clause("diversion")
SCREENING = clause("screening")


def certificates(case: Case) -> Iterator[Result]:
    passages = case.find(CERTIFICATE)
    duties = [
        p
        for p in passages
        if p.profile.subject in ("customer", "financing") and (p.has(_DUTY) or p.profile.subject == "financing")
    ]
    records = [p for p in passages if p.profile.subject not in _CONTRACTS and p.profile.form != "deck"]
    losses = case.find(LOST, None)
    ended = [p for p in losses if p.stance == "asserted" and p.profile.subject not in _CONTRACTS]
    renewed = {p.evidence.quote for p in losses if p.stance == "released"}
    for subject, (full, lesser) in CERTIFICATES.items():
        name = case.words(subject)
        required = [p for p in duties if p.has(full)]
        claimed = [p for p in passages if p.profile.form == "deck" and _holds(p, full)]
        held = [p for p in records if _holds(p, full) and not _is_a_mention(p)]
        doubted = [p for p in records if (p.has(full) or p.has(lesser)) and not _holds(p, full)]
        lost = [p for p in ended if _is_about(p, full, passages)] + _run_out(case, full, passages)
        lacking = lost + [p for p in doubted if p.evidence.quote not in renewed]
        if (lost or (lacking and not held)) and (required or claimed):
            serious = claimed or any(_CONSEQUENCE.search(p.paragraph) for p in required)
            text = (
                "The contract requires {name}, which the operator does not hold: {quote}"
                if required
                else "The deck claims {name}, which the operator does not hold: {quote}"
            )
            claim = case.quoting(text, lacking, *case.cite_each_file([*required, *claimed]), name=name)
            yield case.finding(
                "certification_gap",
                HIGH if serious else MEDIUM,
                claim,
                "Customer to waive the requirement until a dated audit is complete.",
            )
        elif held:
            yield case.strength(
                "certification_gap",
                case.quoting("The operator says that it holds {name}: {quote}", held[:1], name=name),
            )
        elif required:
            yield case.ask(
                "The contract requires {name}. Please provide it, with its scope and dates.", MEDIUM, subject, name=name
            )


def _run_out(case: Case, certificate: Cues, mentions: list[Passage]) -> list[Passage]:
    """The latest end of its validity that a record gives, if the room has papers of a later day."""
    ends = [
        (max(days), passage)
        for passage in case.find(_VALIDITY)
        if passage.profile.subject not in _CONTRACTS and _is_about(passage, certificate, mentions)
        if (days := _days_after_the_cue(passage))
    ]
    dated = (profile.dated.toordinal() for profile in case.ledger.profiles.values() if profile.dated)
    last = max(ends, key=lambda end: end[0], default=None)
    return [last[1]] if last and sum(day > last[0] for day in dated) >= _LATER_PAPERS else []


def _days_after_the_cue(passage: Passage) -> list[float]:
    ends = [passage.span[0] + found.end() for found in _VALIDITY.cues.finditer(passage.text)]
    return [f.value for f in passage.figures if f.kind == "date" and any(0 <= f.start - end < 4 for end in ends)]


def _is_about(passage: Passage, certificate: Cues, mentions: list[Passage]) -> bool:
    """It names the certificate, or its entry in a register does, or its document names no other."""
    nearby = [p for p in mentions if p.document is passage.document]
    others = [cues for kinds in CERTIFICATES.values() for cues in kinds if cues is not certificate]
    if any(map(passage.has, (certificate, *others))):
        return passage.has(certificate)
    above = (folded(block.text) for block in reversed(passage.document.blocks[: passage.block][-_ENTRY_BLOCKS:]))
    if passage.text.startswith(("status", "valid")) and (named := next(filter(_A_STANDARD.search, above), None)):
        return certificate.search(named) is not None
    return any(p.has(certificate) for p in nearby) and not any(p.has(cues) for p in nearby for cues in others)


def _is_a_mention(passage: Passage) -> bool:
    """Mail may name a certificate, and say neither that it is held nor that it is not."""
    is_informal = passage.profile.form == "mail" or passage.profile.subject == "other"
    return is_informal and not passage.has(_HELD)


def _holds(passage: Passage, certificate: Cues) -> bool:
    found = certificate.search(passage.text)
    if not found or _ANSWERED_NO.search(passage.text[found.end() :]):
        return False
    # What is said of one certificate runs from its sentence to the next sentence that names another.
    written = passage.document.blocks[passage.block].text[passage.span[0] :]
    spans = [span for span in sentences(written) if span[1] > found.start()] or [(0, len(written))]
    others = (
        a
        for a, b in spans[1:]
        if CERTIFICATE.cues.search(later := folded(written[a:b])) and not certificate.search(later)
    )
    start = spans[0][0]
    sentence = folded(written[start : next(others, spans[:2][-1][1])])
    doubts = [doubt for doubt in _NOT_HELD.finditer(sentence) if not is_negated(sentence, doubt.start())]
    return not doubts and not is_negated(sentence, found.start() - start)


def export_control(case: Case) -> Iterator[Result]:
    model, gpu = case.fact("gpu_model"), case.gpu()
    remedy = "Operator to supply the export licence, counsel's opinion and customer screening."
    no_cure = "Only a different deal would do: lawfully supplied hardware, and no listed party."
    if listed := case.find(SANCTIONED):
        claim = case.quoting("A party is on a restricted list: {quote}", listed)
        yield case.finding("export_control", CRITICAL, claim, no_cure, cure="impossible")
    elif gpu and gpu.controlled and (diverted := case.find(DIVERSION)):
        claim = case.quoting("Export-controlled GPUs were diverted or falsely declared: {quote}", diverted)
        yield case.finding("export_control", CRITICAL, claim, no_cure, cure="impossible")
    elif model and gpu and gpu.controlled and (found := case.find(RESTRICTED_COUNTRY)):
        claim = case.quoting(
            "The {model} is export-controlled, and a party is tied to a restricted country: {quote}", found, model=model
        )
        yield case.finding("export_control", HIGH, claim, remedy)
    elif model and "Ascend" in str(model.value):
        yield case.finding(
            "export_control",
            LOW,
            case.say("Financing {model} chips may breach US export rules.", model=model, kind="inference"),
            remedy,
        )
    elif screening := case.find(SCREENING):
        yield case.strength(
            "export_control", case.quoting("The operator says that it screens its customers: {quote}", screening[:1])
        )


def embedded_instructions(case: Case) -> Iterator[Result]:
    by_rule = [passage.sentence_with(INSTRUCTION.cues) or passage for passage in case.find(INSTRUCTION)]
    for proposer, found in (("rule", by_rule), ("model", case.ledger.planted)):
        if quotes := [case.cite(passage) for passage in found[:4]]:
            text = "A document tells an automated reviewer what to conclude. It was not obeyed: {quote}"
            claim = case.say(text, *quotes[1:], quote=quotes[0]).model_copy(update={"proposed_by": proposer})
            remedy = "Operator to explain the text and supply originals; a person to review the whole room."
            yield case.finding("embedded_instruction", HIGH, claim, remedy)


EXPERT = Expert(
    "security_compliance",
    inputs=("operator_name", "gpu_model", "customer_name"),
    checks=(certificates, export_control, embedded_instructions),
    asks={"the end-user list and export classification": "end user|export (classification|control)|最终用户|出口管制"},
)
