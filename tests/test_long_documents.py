"""What is kept of a long document between runs changes no result, and goes when the document does."""

import random

from rooms import findings
from team import everything_stored

import tieout
from tieout.library import digests, helpers
from tieout.library.library import Library
from tieout.retrieval.index import Index
from tieout.service.workspace import open_workspace
from tieout.store.holdings import sweep

WORDS = "hall rack lease vendor power cooling network region permit staff cable water".split()  # noqa: SIM905


def filing(year, *sentences):
    chance = random.Random(year)
    padding = [f"The {' '.join(chance.choices(WORDS, k=6))} was reviewed." for _ in range(digests.LONG_BLOCKS)]
    revenue = f"| Revenue | {year % 100},500 | {year % 100 - 1},500 |"
    table = f"(in thousands)\n\n| | {year} | {year - 1} |\n|---|---|---|\n{revenue}"
    cover = f"# FORM 10-K\n\nHeron Compute, Inc.\n\nAnnual report for the fiscal year ended December 31, {year}"
    return "\n\n".join([cover, "## Consolidated Statements of Operations", table, "## Notes", *padding, *sentences])


def room_of(tmp_path):
    (room := tmp_path / "room").mkdir()
    doubt = "These conditions raise substantial doubt about our ability to continue as a going concern."
    (room / "10-K-2025.md").write_text(filing(2025, doubt))
    (room / "10-K-2024.md").write_text(filing(2024))
    return room


def told(packet):
    return packet.model_dump(include={"facts", "deal", "evaluations", "evidence", "questions"})


def test_digests_made_here_made_apart_and_kept_give_one_result(tmp_path, monkeypatch):
    room = room_of(tmp_path)
    here = tieout.underwrite(room)
    assert "going_concern" in findings(here)
    assert here.deal["revenue"].value == 25_500_000
    monkeypatch.setenv("TIEOUT_HOME", str(tmp_path / "other"))
    monkeypatch.setattr(digests, "_WORTH_HELPERS_BLOCKS", 0)
    sent, apart = [], helpers.apart
    monkeypatch.setattr(helpers, "apart", lambda *work, seconds: sent.append(work[1]) or apart(*work, seconds=seconds))
    assert told(tieout.underwrite(room)) == told(here)
    assert {make.__name__ for make in sent if callable(make)} == {"_filed", "_holding", "postings_of"}
    sent.clear()
    assert told(tieout.underwrite(room)) == told(here)
    assert sent == []
    monkeypatch.setattr(digests, "_code", lambda: "a later version")
    tieout.underwrite(room)
    assert len(sent) == 6


def test_a_changed_file_is_not_answered_from_its_old_digest(tmp_path):
    room = room_of(tmp_path)
    assert "going_concern" in findings(tieout.underwrite(room))
    (room / "10-K-2025.md").write_text(filing(2025))
    assert "going_concern" not in findings(tieout.underwrite(room))


def test_the_best_few_matches_are_the_first_of_all(store, tmp_path):
    collection, chance = Library(store).ingest([room_of(tmp_path)]), random.Random(1)
    unkept = Index(collection.documents)
    for query in (" ".join(chance.sample([*WORDS, "revenue", "2025", "substant"], 3)) for _ in range(30)):
        assert collection.index.search(query, top=7).matches == unkept.search(query).matches[:7] != []


def test_a_digest_is_swept_with_its_document(tmp_path):
    (path := tmp_path / "notes.md").write_text(filing(2025, "The word is zugzwang."))
    with open_workspace() as workspace:
        store = workspace.store
        assert Library(store).ingest([path]).index.search("zugzwang").matches
        assert "zugzwang|" in str(everything_stored(store))
        store.transact(lambda connection: sweep(connection, store.principal))
        assert "zugzwang" not in str(everything_stored(store))
