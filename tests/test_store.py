from dataclasses import replace

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from files import files_parsed

from tieout.errors import TieoutError
from tieout.library.library import Library
from tieout.runtime.plan import Plan
from tieout.runtime.state import create, list_runs
from tieout.store.database import open_store
from tieout.store.tables import metadata


def test_the_migrations_build_exactly_the_declared_tables(store):
    with store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_newer_or_damaged_database_is_refused_in_one_line(store, tmp_path):
    with store.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = 'future'")
    with pytest.raises(TieoutError, match="newer Tieout"), open_store(store.engine.url):
        pass
    (tmp_path / "junk.db").write_text("not a database" * 100)
    with pytest.raises(TieoutError, match="not a database"), open_store(f"sqlite:///{tmp_path}/junk.db"):
        pass


def test_one_principal_sees_nothing_of_another(store):
    digest = store.put(b"secret")
    create(store, "abc123", Plan(workflow="w", nodes=()), "mine", "me")
    stranger = replace(store, principal="stranger")
    assert (len(list_runs(store)), list_runs(stranger)) == (1, [])
    with pytest.raises(KeyError):
        stranger.get(digest)


def test_a_value_that_looks_like_a_reference_is_kept_as_it_is(store):
    value = {"$blob": store.put(b'"other"')}
    assert store.unpack(store.pack(value)) == value


def test_a_collection_outlives_its_files_and_content_is_parsed_once(store, tmp_path, monkeypatch):
    parsed = files_parsed(monkeypatch)
    room = tmp_path / "room"
    room.mkdir()
    for name in ("a.txt", "copy.txt"):
        (room / name).write_text("First version.")
    first = Library(store).ingest([room])
    (room / "a.txt").write_text("Second version.")
    assert Library(store).ingest([room]).documents[0].blocks[0].text == "Second version."
    assert Library(store).collection(first.id).documents == first.documents
    assert parsed == [b"First version.", b"Second version."]


def test_litter_is_skipped_and_links_out_of_the_folder_are_listed_but_not_followed(store, tmp_path):
    room = tmp_path / "room"
    (room / "材料").mkdir(parents=True)
    for path in (room / "材料" / "é.txt", room / ".DS_Store", room / "~$lock.docx", tmp_path / "outside.txt"):
        path.write_text("Some text.")
    (room / "link.txt").symlink_to(tmp_path / "outside.txt")
    sources = [document.source for document in Library(store).ingest([room]).documents]
    assert [(source.file, source.status) for source in sources] == [("link.txt", "unreadable"), ("材料/é.txt", "read")]
