"""Which side a sentence takes. Rules go by wording, so they say only where the wording is plain."""

from tieout.checking.language.words import DIRECTIONS, words_in
from tieout.checking.prose.alignment import Worded
from tieout.checking.prose.conflicts import conflict_between
from tieout.checking.prose.support import Said, Support
from tieout.evidence.numerals import narrow
from tieout.researching.cards import Stance
from tieout.researching.sentences.candidates import subject_of
from tieout.researching.sentences.question import Question, is_needed, weight

_THE_SAME_MATTER = 0.75  # A share of one sentence's words that another has.
_FEWEST_ASKED = 3  # Words. With fewer, two sentences may well be of different things.


def on_the_question(question: Question, said: Said) -> Stance:
    """Only a sentence with all of the question's words, joined as they are there, is taken to affirm or deny it."""
    subject = subject_of(said.passage.source)
    words = [
        w for w in question.words_for(said.passage.source) if said.has(w) or w.kind != "name" or not w.within(subject)
    ]
    if not all(said.has(word) for word in words if is_needed(word)):
        return "answers"
    if conflict := conflict_between(_affirmed(question), said.worded):
        return "opposes" if conflict.rules_out or conflict.is_a_denial else "answers"
    is_joined = all(Support(Worded(question.text, words), (), (), [said]).links)
    return "supports" if is_joined and not said.worded.of_kind("negation") else "answers"


def beside(question: Question, best: Said, other: Said) -> Stance:
    """Whether it denies the very thing that the best sentence says, of the same years."""
    words = [word for word in best.worded.words if word.is_content]
    years, its_years = ({when.year for when in said.passage.sentence.whens} for said in (best, other))
    if years == its_years and _point_apart(question, best, other):
        return "opposes"
    if years != its_years or weight([word for word in words if other.has(word)]) < _THE_SAME_MATTER * weight(words):
        return "answers"
    conflict = conflict_between(best.worded, other.worded)
    return "opposes" if conflict and conflict.rules_out else "answers"


def _point_apart(question: Question, one: Said, other: Said) -> bool:
    """Two sources speak of all that is asked, and of no one else, and one says only up and the other only down."""
    asked = [word for word in question.words if is_needed(word)]
    directions = [{word.kind for word in said.worded.words if word.kind in DIRECTIONS} for said in (one, other)]
    return (
        one.passage.source is not other.passage.source
        and directions in ([{"up"}, {"down"}], [{"down"}, {"up"}])
        and len(asked) >= _FEWEST_ASKED
        and all(said.has(word) for said in (one, other) for word in asked)
        and not any(said.worded.of_kind("negation") or question.other_names(said) for said in (one, other))
    )


def _affirmed(question: Question) -> Worded:
    """The statement that a yes would affirm. Its words keep their places."""
    text = narrow(question.text).rstrip("?？吗 ").replace("是否", "  ").replace("有没有", "   ")
    topic = {word.start for word in question.words}
    return Worded(text, [word for word in words_in(text) if word.start in topic or word.kind == "negation"])
