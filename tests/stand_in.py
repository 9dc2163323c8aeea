"""A model, made of one function for each kind of request. By default it proposes nothing."""

import json
import re
from dataclasses import dataclass

from model_servers import MODEL, model_server

import tieout

KINDS = {
    "extract": "You read part of the data room",
    "label": "Each item is a passage",
    "expert": "You are one of eleven experts",
    "judge": "You check claims against evidence",
    "challenge": "A credit committee challenges",
    "chair": "You chair a credit committee",
    "questions": "You prepare the questions",
    "report": "You write the assessment",
    "plan": "You plan a piece of research",
    "read": "You read sources for one step",
    "write": "You write the answer",
}


@dataclass(frozen=True)
class Asked:
    kind: str
    text: str

    @classmethod
    def of(cls, system, user):
        return cls(next(kind for kind, opening in KINDS.items() if system.startswith(opening)), user)

    @property
    def expert(self):
        return re.search(r"^You are the (.*?), advising", self.text, re.M)[1]

    def cite(self, words, quote=None):
        """The passage that holds `words`, as a reply names it."""
        passage = next(id_ for id_, text in re.findall(r"^\[(\w+)\] (.*)", self.text, re.M) if words in text)
        return {"passage": passage, "quote": quote or words}

    def tagged(self, tag):
        return dict(re.findall(rf'<{tag} id="(\w+)"[^>]*>(.*?)</{tag}>', self.text, re.S))


def agrees(asked, verdict="supported"):
    """A judge that says the same of every case, and quotes its first passage."""
    cases = {id_: re.findall(r"^\[1\] (.*)", case, re.M) for id_, case in asked.tagged("case").items()}
    return {"rulings": [{"id": i, "verdict": verdict, "quotes": [{"words": w} for w in q]} for i, q in cases.items()]}


def labels(known):
    """A second look that labels the words set off as `known` does."""

    def answer(asked):
        marked = {id_: re.search("⟦(.*)⟧", item)[1] for id_, item in asked.tagged("item").items()}
        return {"items": [{"id": id_, "labels": [known.get(words, "none")]} for id_, words in marked.items()]}

    return answer


def only(title, answer):
    """One expert answers, and the others add nothing."""
    return lambda asked: answer(asked) if asked.expert == title else {"concerns": []}


QUIET = {
    "extract": lambda _: {"facts": []},
    "label": labels({}),
    "expert": lambda _: {"concerns": []},
    "judge": agrees,
    "challenge": lambda _: {"counter_evidence": None},
    "chair": lambda asked: {"rulings": [{"matter": id_, "prevails": "both"} for id_ in asked.tagged("matter")]},
    "questions": lambda _: {"questions": []},
    "report": lambda _: {"sentences": []},
    "plan": lambda _: {"steps": []},
    "read": lambda _: {"findings": []},
    "write": lambda _: {"answer": []},
}


def stand_in(**answers):
    def answer(system, user):
        asked = Asked.of(system, user)
        reply = (QUIET | answers)[asked.kind](asked)
        return json.dumps(reply) if isinstance(reply, dict) else reply

    return answer


def underwritten(room, monkeypatch, settings=(), **answers):
    """The packet, and all that the model was asked."""
    with model_server(stand_in(**answers)) as server:
        server.use(monkeypatch)
        packet = tieout.underwrite(room, model=tieout.ModelSettings(model=MODEL, cache=False, **dict(settings)))
    return packet, [Asked.of(request.system, request.user) for request in server.requests]


def concerns(packet, by="model"):
    return [concern for e in packet.evaluations for concern in e.concerns if concern.proposed_by == by]
