"""A plan by rules: the question as steps that can be taken side by side, and the sums that follow from them."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import partial

from tieout.checking.language.words import words_in
from tieout.evidence.fiscal import whens_in
from tieout.researching.intake import Intake
from tieout.researching.lookup.wanted import read_question
from tieout.researching.patterns import compiled, listed, pattern
from tieout.researching.phrasing import (
    Comparison,
    asks_for_a_figure,
    compares_periods,
    comparison_in,
    keywords_of,
    listed_in,
    measures_in,
    names_in,
    subjects_beside,
    topic_of,
)
from tieout.researching.plans import MAX_STEPS, Exclusions, Intent, ResearchPlan, Step, mark_of
from tieout.researching.wording import Wording

_DOMAIN = r"(?:[a-z0-9-]+\.)+[a-z]{2,}"
_SINCE = re.compile(
    r",? (?:(?:using |from )?(?:only )?(?:sources|studies|papers) )?published (since|after) (\d{4})", re.I
)
_NEXT_QUESTION = re.compile(r"(?<=[?？])\s*|[,;] and (?=(?:what|how|why|who|when|where|which)\b)", re.I)
_BARE_MEASURE = re.compile(r",? and (cash|debt)(?= (?:in|for|at|as of)\b|\W*$)", re.I)  # Too common to be line items.
_PAIR = re.compile(r"(?:,? and |, |[、和与])")
_RANGE = re.compile(r"\b(?:each year|every year|by year|annual|trend|over time)\b|各年|历年|逐年|趋势", re.I)
_ARITHMETIC = re.compile(r"\b(?:combined|together|plus|sum|adding|total(?:led)? over)\b|合计|之和", re.I)
_FACETS: dict[Intent, tuple[str, ...]] = {"policy": ("applies", "effective", "penalties"), "competitors": ("position",)}
_MOST_YEARS = 10


def planned(question: str, intake: Intake) -> ResearchPlan:
    say = Wording(intake.language)
    asked = (
        " ".join(
            _SINCE.sub("", pattern("question.excluded").sub("", pattern("question.url").sub("", question))).split()
        )
        or question
    )
    steps = list(_steps(asked, intake.intent, say))[:MAX_STEPS]
    return ResearchPlan(
        question=question,
        intent=intake.intent,
        made_for=mark_of(question, intake.intent),
        steps=tuple(with_searches(step, say) for step in steps),
        exclusions=_exclusions(question),
        urls=tuple(dict.fromkeys(pattern("question.url").findall(question)))[:20],
    )


def with_searches(step: Step, say: Wording) -> Step:
    """The step, with the queries that it was not given."""
    if step.kind == "calculation":
        return step
    keywords = step.keywords or (keywords_of(step.question) or step.question)[:300]
    opposite = step.opposite or f"{keywords[:300]} {say(f'opposite_{step.kind}')}"
    return step.model_copy(update={"keywords": keywords, "opposite": opposite})


def _exclusions(question: str) -> Exclusions:
    named = " ".join(found["what"] for found in pattern("question.excluded").finditer(question)).lower()
    kinds = {"blog": r"blogs?\b(?!\.)|forum|博客", "press": r"(?:news|press)\b(?!\.)|新闻"}
    since = _SINCE.search(question)
    return Exclusions.model_validate(
        {
            "domains": re.findall(_DOMAIN, named),
            "kinds": [kind for kind, words in kinds.items() if re.search(words, re.sub(_DOMAIN, "", named))],
            "before": since and date(min(9999, max(1, int(since[2]) + (since[1].lower() == "after"))), 1, 1),
        }
    )


def _steps(question: str, intent: Intent, say: Wording) -> Iterator[Step]:
    if intent == "comparison" and (comparison := comparison_in(question)) and comparison.measures:
        yield from _compared(comparison, say)
        return
    if intent == "comparison" and compares_periods(question):
        [subject], periods = subjects_beside(question), _periods(question)[1]
        ask = partial(say, "cell_in", subject=subject)
        yield from _cells(subject, measures_in(question), sorted(periods, key=_year_of), ask, say)
        return
    for wording, usual in listed("rivalry").items() if intent == "competitors" else ():
        question = compiled(wording).sub(usual, question)
    parts = [part for part in _NEXT_QUESTION.split(question) if topic_of(part)] or [question]
    if len(parts) > 1 and not all(part.endswith(("?", "？")) for part in parts[1:]):
        parts = [question]  # What follows the question only says how to answer it.
    if len(parts) == 1 and intent == "lookup" and (grid := list(_grid(question, say))):
        yield from grid
        return
    subject = next(iter(names_in(question)), "")
    asked = [each for part in parts for each in _for_each_name(part, subject)]
    for number, (text, name) in enumerate(asked, 1):
        is_a_figure = intent == "lookup" if len(parts) == 1 and intent != "comparison" else asks_for_a_figure(text)
        yield Step(id=f"q{number}", kind="lookup" if is_a_figure else "search", question=text, subject=name[:400])
    for facet in _FACETS.get(intent, ()) if subject and len(asked) == 1 else ():
        text = say(f"facet_{facet}", subject=subject)
        yield Step(id=facet, kind="search", question=text, subject=subject[:400], optional=True)


def _for_each_name(question: str, subject: str) -> list[tuple[str, str]]:
    """ "How do A and B hedge?" is asked of each. A part that says "it" is about the first name in the whole."""
    names = names_in(question)
    if not names and subject:
        return [
            (
                re.sub(
                    r"\b(?:its|their)\b",
                    f"{subject}'s",
                    re.sub(r"\b(?:it|they)\b", lambda _: subject, question),
                    count=1,
                ),
                subject,
            )
        ]
    pair = len(names) > 1 and re.search(
        rf"(?<!between ){re.escape(names[0])}(?:['’]s)?{_PAIR.pattern}{re.escape(names[1])}", question
    )
    if (
        pair
        and not _ARITHMETIC.search(question)
        and re.search(r"\b(?:do|did|are|were|have) $|\b(?:for|of|at) $|^$", question[: pair.start()])
        and re.search(r"\b(?:do|are|were|have|each|both)\b", question)
    ):
        return [(question.replace(pair[0], name), name) for name in names[:2]]
    return [(question, next(iter(names), ""))]


def _compared(comparison: Comparison, say: Wording) -> Iterator[Step]:
    """A look-up for each cell, and for each measure how the others stand to the first."""
    for row, written in enumerate(comparison.measures, 1):
        measure = say("plain_margin") if written.lower() in ("margin", "margins", "利润率") else written
        ids = [
            f"{_slug(subject, f's{at}')}_{_slug(measure, f'm{row}')}"
            for at, subject in enumerate(comparison.subjects, 1)
        ]
        if len(set(ids)) < len(ids) or any(
            _slug(other, "") == _slug(measure, "x") for other in comparison.measures[: row - 1]
        ):
            ids = [f"s{at}_m{row}" for at in range(1, len(ids) + 1)]
        for name, subject in zip(ids, comparison.subjects, strict=True):
            text = say(
                "cell_in" if comparison.period else "cell", subject=subject, measure=measure, period=comparison.period
            )
            yield Step(id=name, kind="lookup", question=text, subject=subject[:400], measure=measure[:400])
        if any(word.kind == "metric" for word in read_question(measure).sentence.words):
            for name, subject in zip(ids[1:], comparison.subjects[1:], strict=True):
                gap = say("gap", first=comparison.subjects[0], second=subject)
                yield _sum(f"gap_{name}"[:40], f"{ids[0]} - {name}", (ids[0], name), gap, measure, say)


def _grid(question: str, say: Wording) -> Iterator[Step]:
    """Several measures, or several periods, in one question. Nothing, if it asks for one figure."""
    asked = read_question(question)
    if (
        asked.wanted.role == "change"
        or (asked.recipes and asked.recipes[0].is_spelt_out)
        or _ARITHMETIC.search(question)
    ):
        return
    (period_span, periods), (measure_span, measures) = _periods(question), _measures(question)
    if len(periods) * len(measures) < 2:
        return

    def ask(measure: str, period: str) -> str:
        return _RANGE.sub("", question.replace(period_span, period).replace(measure_span, measure))

    yield from _cells(next(iter(names_in(question)), ""), measures, periods, ask, say)


def _year_of(period: str) -> int:
    return next((when.year or 0 for when in whens_in(period)), 0)


def _cells(
    subject: str, measures: Sequence[str], periods: Sequence[str], ask: Callable[..., str], say: Wording
) -> Iterator[Step]:
    for row, measure in enumerate(measures, 1):
        ids = [f"m{row}_p{column}" for column in range(1, len(periods) + 1)]
        for name, period in zip(ids, periods, strict=True):
            yield Step(
                id=name,
                kind="lookup",
                question=ask(measure=measure, period=period),
                subject=subject[:400],
                measure=measure[:400],
                column=period,
            )
        if len(ids) > 1:
            change = say("change", first=periods[0], second=periods[-1])
            yield _sum(f"m{row}_change", f"{ids[-1]} - {ids[0]}", (ids[0], ids[-1]), change, measure, say)


def _periods(question: str) -> tuple[str, Sequence[str]]:
    """The stretch that names them, and each on its own."""
    whens = [when for when in whens_in(question) if when.is_dated]
    if len(whens) < 2:
        only = question[whens[0].start : whens[0].end] if whens else ""
        return only, [only]
    span, years = (
        question[whens[0].start : whens[-1].end],
        [when.year for when in whens if when.year and not when.closes],
    )
    is_a_range = len(years) == 2 and re.search(r"to|through|[-–至到]", question[whens[0].end : whens[1].start])
    if is_a_range and 0 < years[1] - years[0] < _MOST_YEARS:
        first = question[whens[0].start : whens[0].end]
        return span, [first.replace(str(years[0]), str(year)) for year in range(years[0], years[1] + 1)]
    return span, [question[when.start : when.end] for when in whens]


def _measures(question: str) -> tuple[str, Sequence[str]]:
    named = [word for word in words_in(question) if word.kind == "metric"]
    span = question[named[0].start : named[-1].end] if named else ""
    items = listed_in(span)
    if span and (bare := _BARE_MEASURE.match(question, named[-1].end)):
        return span + bare[0], [*items, bare[1]]
    is_a_list = len(items) > 1 and all(any(word.kind == "metric" for word in words_in(item)) for item in items)
    return span, items if is_a_list else [span]


def _sum(name: str, formula: str, inputs: tuple[str, ...], column: str, measure: str, say: Wording) -> Step:
    return Step(
        id=name, kind="calculation", question=say("sum_name", measure=measure, column=column), column=column[:400],
        measure=measure[:400], depends_on=inputs, formula=formula, optional=True,
    )  # fmt: skip


def _slug(words: str, otherwise: str) -> str:
    slug = "_".join(re.findall(r"[a-z0-9]+", words.lower().replace("&", "")))[:17].rstrip("_")
    return slug if slug[:1].isalpha() else otherwise
