import sys
from importlib.util import find_spec

import pytest
from test_search import find, folder_of

from tieout.errors import TieoutError
from tieout.models import neural

needs_the_extra = pytest.mark.skipif(not find_spec("sentence_transformers"), reason="needs the extra `neural`")

QUERY = "Who leads the firm?"
FILES = {
    "a.txt": "The firm buys copper leads, plugs and spare wire.",
    "b.txt": "Dana Okafor leads the firm as its elected president.",
    "c.txt": "A firm path of gravel leads to the pond.",
}


@pytest.fixture
def folder(tmp_path):
    return folder_of(tmp_path, FILES)


@pytest.mark.downloads
@needs_the_extra
def test_meaning_lifts_the_passage_that_answers_over_one_that_shares_its_words(folder, capfd):
    assert find(QUERY, folder, top=1).hits[0].file != "b.txt"
    assert [hit.file for hit in find(QUERY, folder, top=1, neural=True).hits] == ["b.txt"]
    assert find("zeppelin", folder, neural=True).hits == ()
    assert capfd.readouterr().out == ""


@pytest.mark.downloads
@needs_the_extra
def test_a_model_loads_from_a_folder(folder, tmp_path, monkeypatch):
    neural.cross_encoder(neural.NeuralSettings().reranking_model).save(str(tmp_path / "model"))
    monkeypatch.setenv("TIEOUT_RERANKING_MODEL", str(tmp_path / "model"))
    assert find(QUERY, folder, neural=True).hits[0].file == "b.txt"


@pytest.mark.downloads
@needs_the_extra
def test_a_folder_without_a_model_says_what_to_do(folder, monkeypatch):
    monkeypatch.setenv("TIEOUT_EMBEDDING_MODEL", str(folder))
    with pytest.raises(TieoutError, match=r"cannot be loaded .* name a folder that holds it"):
        find(QUERY, folder, neural=True)


def test_a_missing_extra_says_how_to_install_it(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    monkeypatch.setenv("TIEOUT_EMBEDDING_MODEL", str(folder))  # One that no other test has left loaded.
    with pytest.raises(TieoutError, match=r'pip install "\.\[neural\]"'):
        find(QUERY, folder, neural=True)
