"""Is the deal lawful, and is the room honest?"""

from collections.abc import Iterator

from tieout.checking.language.cues import folded
from tieout.evidence.sentences import sentences
from tieout.underwriting.clauses import INSTRUCTION, Passage, clause, is_negated
from tieout.underwriting.cues import Cues, phrase
from tieout.underwriting.experts.case import CRITICAL, HIGH, LOW, MEDIUM, Case, Expert, Result, ask, finding, strength
from tieout.underwriting.wording import say

_SOC = "soc ?2"
_CERTIFICATES = {
    "a SOC 2 Type II report": (
        Cues(f"{_SOC},? \\(?type (ii|2)", "type (ii|2) (report|audit|examination)"),
        Cues(f"{_SOC},? \\(?type (i|1)", "type (i|1) (report|only)"),
    ),
    "ISO 27001 certification": (Cues("27001"), Cues()),
}
CERTIFICATE = clause("certificate")
LOST = clause("lost")
_CONTRACTS = ("customer", "financing", "site", "hardware")
_NOT_HELD = phrase("not_held")
_ANSWERED_NO = phrase("answered_no")
_CONSEQUENCE = phrase("consequence")
_DUTY = phrase("duty")

RESTRICTED_COUNTRY = clause("restricted_country")
SANCTIONED = clause("sanctioned")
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
    for name, (full, lesser) in _CERTIFICATES.items():
        required = [p for p in duties if p.has(full)]
        claimed = [p for p in passages if p.profile.form == "deck" and _holds(p, full)]
        held = [p for p in records if _holds(p, full)]
        doubted = [p for p in records if (p.has(full) or p.has(lesser)) and p not in held]
        lost = [p for p in ended if _is_about(p, full, passages)]
        lacking = lost + [p for p in doubted if p.evidence.quote not in renewed]
        if (lost or (lacking and not held)) and (required or claimed):
            serious = claimed or any(_CONSEQUENCE.search(p.paragraph) for p in required)
            text = (
                f"{'The contract requires' if required else 'The deck claims'} {name}, which "
                f"the operator does not hold: {{quote}}"
            )
            claim = case.quoting(text, lacking, *case.cite_each_file([*required, *claimed]))
            yield finding(
                "certification_gap",
                HIGH if serious else MEDIUM,
                claim,
                "Customer to waive the requirement until a dated audit is complete.",
            )
        elif held:
            yield strength(
                "certification_gap", case.quoting(f"The operator says that it holds {name}: {{quote}}", held[:1])
            )
        elif required:
            yield ask(f"The contract requires {name}. Please provide it, with its scope and dates.", MEDIUM, name)


def _is_about(passage: Passage, certificate: Cues, mentions: list[Passage]) -> bool:
    """It names the certificate, or its document names no other."""
    nearby = [p for p in mentions if p.document is passage.document]
    if passage.has(CERTIFICATE.cues):
        return passage.has(certificate)
    return bool(nearby) and all(p.has(certificate) for p in nearby)


def _holds(passage: Passage, certificate: Cues) -> bool:
    found = certificate.search(passage.text)
    if not found or _ANSWERED_NO.search(passage.text):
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
    if listed := case.find(SANCTIONED):
        yield finding(
            "export_control",
            CRITICAL,
            case.quoting("A party is on a restricted list: {quote}", listed),
            remedy,
            cure="impossible",
        )
    elif model and gpu and gpu.controlled and (found := case.find(RESTRICTED_COUNTRY)):
        claim = case.quoting(
            "The {model} is export-controlled, and a party is tied to a restricted country: {quote}", found, model=model
        )
        yield finding("export_control", HIGH, claim, remedy)
    elif model and "Ascend" in str(model.value):
        yield finding(
            "export_control",
            LOW,
            say("Financing {model} chips may breach US export rules.", model=model, kind="inference"),
            remedy,
        )
    elif screening := case.find(SCREENING):
        yield strength(
            "export_control", case.quoting("The operator says that it screens its customers: {quote}", screening[:1])
        )


def embedded_instructions(case: Case) -> Iterator[Result]:
    by_rule = [passage.sentence_with(INSTRUCTION.cues) or passage for passage in case.find(INSTRUCTION)]
    for proposer, found in (("rule", by_rule), ("model", case.ledger.planted)):
        if quotes := [case.cite(passage) for passage in found[:4]]:
            text = "A document tells an automated reviewer what to conclude. It was not obeyed: {quote}"
            claim = say(text, *quotes[1:], quote=quotes[0]).model_copy(update={"proposed_by": proposer})
            remedy = "Operator to explain the text and supply originals; a person to review the whole room."
            yield finding("embedded_instruction", HIGH, claim, remedy)


EXPERT = Expert(
    "security_compliance",
    inputs=("operator_name", "gpu_model", "customer_name"),
    checks=(certificates, export_control, embedded_instructions),
    asks={"the end-user list and export classification": "end user|export (classification|control)"},
)
