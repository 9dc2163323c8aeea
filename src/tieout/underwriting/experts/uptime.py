"""The operations analyst's checks of the uptime that is promised against the record, and against the site's promise."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from statistics import median

from tieout.checking.language.cues import folded
from tieout.checking.mentions import Mention, mentions_in, mentions_in_document
from tieout.evidence.document import Document
from tieout.evidence.quotes import Evidence
from tieout.underwriting.clauses import clause
from tieout.underwriting.cues import phrase
from tieout.underwriting.experts.case import HIGH, LOW, MEDIUM, Case, Result
from tieout.underwriting.extraction.profiles import Profile
from tieout.underwriting.terms import Term

_MEASURED, _PROMISED, _UPTIME = map(phrase, ("measured", "promised", "uptime_words"))
_FELL = phrase("uptime_fell")
_OF_A_FALL = ("availability", "uptime")  # Each of those cues has one, and a filing is long.
_UNCAPPED = clause("uncapped_credits")
_USUAL_UPTIME_PCT = 92
_LOWEST_UPTIME_PCT = 25  # A smaller number under such a header is a count or a share of something else.


def uptime(case: Case) -> Iterator[Result]:
    record = _uptime_record(case)
    promised = case.term("sla_uptime_pct")
    if not promised or not record:
        yield from case.lacking("sla_uptime_pct", priority=LOW)
        if not record:
            yield case.ask(
                "Please provide twelve months of uptime records, with the credits paid.", MEDIUM, "uptime_record"
            )
        return
    value, quote = min(record, key=lambda entry: entry[0])
    worst = Term.quoted("lowest_uptime", value, "%", (case.cite(quote).id,))
    misses = [case.cite(quote) for value, quote in record if value < promised.value]
    count = Term.quoted("periods_below_promise", len(misses), None, tuple(quote.id for quote in misses[:12]))
    if severity := case.graded("months_below_sla", count)[0]:
        is_far_below = 100 - worst.value > 2 * (100 - promised.value)
        claim = case.say(
            "Uptime was below the promised {promised} in {count} of the periods on record, and fell to {worst}.",
            promised=promised,
            count=count,
            worst=worst,
        )
        yield case.finding(
            "sla_shortfall",
            HIGH if is_far_below else severity,
            claim,
            "Operator to fund spares, and to put service credits in the model.",
        )
    else:
        yield case.strength(
            "sla_shortfall",
            case.say(
                "The lowest uptime on record is {worst}, against a promise of {promised}.",
                worst=worst,
                promised=promised,
            ),
        )


def site_promise(case: Case) -> Iterator[Result]:
    site, promised = case.signed("site_sla_pct"), case.term("sla_uptime_pct")
    if site and promised and site.value < promised.value:
        uncapped = case.find(_UNCAPPED)
        text = (
            "The site promises {site} uptime and the operator {promised}, with no cap on the customer's credits."
            if uncapped
            else "The site promises {site} uptime and the operator {promised}."
        )
        claim = case.say(text, *case.cite_each_file(uncapped), site=site, promised=promised)
        remedy = "Site to match the promise, and the operator to cap its service credits."
        yield case.finding("sla_shortfall", HIGH if uncapped else MEDIUM, claim, remedy, cause="site_sla")


def _uptime_record(case: Case) -> list[tuple[float, Evidence]]:
    found = [
        (value, mention)
        for profile, mention in _recorded(case)
        if (figure := mention.figure).kind in ("percent", "number")
        and _LOWEST_UPTIME_PCT
        <= (value := figure.value * 100 if figure.value <= 1 and figure.alone else figure.value)
        <= 100
        and _is_measured(
            folded(figure.column)
            if figure.alone and _MEASURED.search(folded(figure.column))
            else mention.phrase
            if figure.kind == "percent"
            else "",
            profile,
        )
    ]
    columns: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
    for value, mention in found:
        columns[mention.document.file, mention.figure.column].append(value)
    # A column that is usually far lower is of hours sold, whatever its header says of hours available.
    return [
        (value, mention.evidence())
        for value, mention in found
        if median(columns[mention.document.file, mention.figure.column]) >= _USUAL_UPTIME_PCT
    ]


def _recorded(case: Case) -> Iterator[tuple[Profile, Mention]]:
    documents = {document.file: document for document in case.collection.documents}
    for file, profile in case.ledger.profiles.items():
        if profile.subject == "uptime" or (profile.form == "record" and profile.subject != "site"):
            yield from ((profile, mention) for mention in case.collection.view(mentions_in)(file))
        elif profile.subject == "filing":
            falls = case.collection.once((_falls_in, file), partial(_falls_in, documents[file]))
            yield from ((profile, mention) for mention in falls)


def _falls_in(filing: Document) -> list[Mention]:
    mentions = mentions_in_document(filing, lambda block: any(word in folded(block.text) for word in _OF_A_FALL))
    return [mention for mention in mentions if _FELL.search(mention.phrase)]


def _is_measured(words: str, profile: Profile) -> bool:
    is_of_uptime = _UPTIME.search(words) or (profile.subject == "uptime" and words.startswith(("measured", "achieved")))
    return bool(is_of_uptime) and not _PROMISED.search(words)
