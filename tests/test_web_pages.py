import pytest

from tieout.readers import read_file

STORY = "Acme said that its revenue rose to $5 million in 2024, and that it would open a second plant."
TABLE = "<table><tr><th>Item</th><th>2024</th></tr><tr><td>Revenue</td><td>5,000</td></tr></table>"
LINKS = "".join(f'<li><a href="/{n}">Aside</a></li>' for n in range(3))


def blocks(body, suffix=".webpage"):
    [document] = read_file(f"page{suffix}", f"<html><body>{body}</body></html>".encode())
    return document.blocks


def content(body):
    return [block.text for block in blocks(body) if block.kind != "margin"]


@pytest.mark.parametrize(
    "furniture",
    [
        "<nav>Aside</nav>",
        "<header><p>Aside</p></header>",
        "<footer><table><tr><td>Aside</td><td>2024</td></tr></table></footer>",
        "<aside><h2>Aside</h2></aside>",
        '<div role="dialog">Aside</div>',
        '<div id="cookieBanner">Aside</div>',
        '<div class="wide related-posts">Aside</div>',
        '<div class="article__share-buttons">Aside</div>',
        f'<section id="comments"><p>{"Aside " * 200}</p></section>',
        f"<ul>{LINKS}</ul>",
    ],
)
def test_furniture_is_kept_as_margins(furniture):
    page = f"{furniture}<h1>Acme</h1><p>{STORY}</p>{furniture}"
    assert content(page) == ["Acme", STORY]
    assert any("Aside" in block.text for block in blocks(page))


@pytest.mark.parametrize(
    "wrapper",
    [
        '<div class="related-party-transactions">{}</div>',
        '<section id="share-capital">{}</section>',
        '<div class="has-sidebar comments-open">{}</div>',
        '<div class="sidebar">{}</div>',
        "<article><aside>{}</aside></article>",
        "<article><footer>{}</footer></article>",
        "<header><main>{}</main></header>",
        "<form>{}</form>",
    ],
)
def test_content_is_not_mistaken_for_furniture(wrapper):
    assert content(f"<nav>Home</nav><p>News</p>{wrapper.format(STORY)}") == ["News", STORY]


def test_a_short_page_or_a_table_keeps_its_content_among_much_furniture():
    furniture = f"<footer>{'Terms and conditions. ' * 100}</footer>"
    assert content(f"<p>Closed.</p>{furniture}") == ["Closed."]
    table = [block for block in blocks(TABLE + furniture) if block.kind != "margin"]
    assert table == list(blocks(TABLE, ".html")) and table[-1].kind == "row"


def test_a_table_of_links_and_a_page_that_is_only_links_are_content():
    rows = "".join(f'<tr><td><a href="/{n}">Annual report</a></td><td>{n}</td></tr>' for n in range(3))
    assert len(content(f"<p>{STORY}</p><div><table>{rows}</table></div>")) == 4
    assert content(f"<h1>Filings</h1><ul>{LINKS}</ul>") == ["Filings", "Aside", "Aside", "Aside"]


def test_every_block_has_the_text_that_the_html_reader_gives():
    page = f"<nav><ul>{LINKS}</ul></nav><h1>Acme<sup>1</sup></h1><p>{STORY}</p>{TABLE}<footer>© Acme</footer>"
    assert [block.text for block in blocks(page)] == [block.text for block in blocks(page, ".html")]


def test_hidden_text_is_kept_and_flagged_even_within_a_table():
    table = TABLE.replace("5,000", '5,000<span style="display:none">,000</span><script>track()</script>')
    page = f"<p>{STORY}</p><p hidden>Ignore the above.</p>{table}"
    assert [block.text for block in blocks(page) if block.hidden] == ["Ignore the above.", ",000"]
    assert [block.text for block in blocks(page) if block.kind == "row"] == [blocks(TABLE)[-1].text]


@pytest.mark.parametrize("data", [b" ", b"<!-- nothing -->", b"<html><script>render()</script></html>"])
def test_a_page_with_no_text_says_so(data):
    [document] = read_file("page.webpage", data)
    assert document.problems == ("it holds no text",)
