"""A page from the web: HTML in which the site's furniture, such as menus and comments, is read as margins."""

import re

import lxml.etree
from lxml.html import HtmlElement

from tieout.readers.html import hides, parse, pieces_of
from tieout.readers.pieces import Reading, decode

_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary", "search", "dialog", "alertdialog", "menu"})
_OF_THE_SITE = frozenset({"header", "footer", "aside"})  # Within an article, these are the article's own.
_BOXES = _OF_THE_SITE | {"div", "section", "ul", "ol", "form", "table"}
_CONTENT = "//main | //*[@role='main' or @itemprop='articleBody'] | (//h1)[1]"
# A whole class or id must match, since "related-party" and "share-capital" are content.
_NAME = (
    r"(?:(?:site|page|global|main|top|left|right|article|post|entry|user|js)-?)?(?:{})"
    r"(?:-?(?:area|articles|banner|bar|block|box|buttons|consent|container|content|items|links|list|modal|news|notice"
    r"|popup|posts|section|signup|stories|thread|tools|widget|wrap|wrapper))*"
)
_NEVER_CONTENT = re.compile(_NAME.format("cookies?|consent|gdpr|comments|comment-list|disqus|onetrust-.*"), re.I)
_SELDOM_CONTENT = re.compile(
    _NAME.format(
        "nav|navigation|menu|breadcrumbs?|footer|sidebar|related|recommend(?:ed)?|trending|comment|share|sharing"
        "|social|social-share|newsletter|subscribe|promo|ads?|advert|advertisement|pagination|copyright"
    ),
    re.I,
)
_FEWEST_LINKS = 3
_LINKED_SHARE = 0.8  # Of the text of a box that is only a list of links.


def read(data: bytes) -> Reading:
    try:
        markup = data.decode("utf-8-sig")  # A snapshot is UTF-8, whatever its <meta> still says.
    except UnicodeDecodeError:
        markup = decode(data)
    try:
        root = parse(markup)
    except lxml.etree.ParserError:  # It has no element at all.
        return Reading()
    lxml.etree.strip_elements(root, "script", "style", "template", with_tail=False)
    _move_hidden_text_out_of_tables(root)
    return Reading(pieces_of(root, furniture_of(root)))


def furniture_of(root: HtmlElement) -> set[HtmlElement]:
    """The outermost elements that belong to the site and not to this page. None, if the page has nothing else."""
    content = {element for mark in root.xpath(_CONTENT) for element in (mark, *mark.iterancestors())}
    page_size = _size(root)
    found: set[HtmlElement] = set()
    walker = lxml.etree.iterwalk(root, events=("start",))
    for _, element in walker:
        if element not in content and _is_furniture(element, page_size):
            found.add(element)
            walker.skip_subtree()
    titles = (title for title in root.iter("title", "h1") if found.isdisjoint(title.iterancestors()))
    return found if page_size > sum(map(_size, (*found, *titles))) else set()


def _is_furniture(element: HtmlElement, page_size: int) -> bool:
    if element.tag in ("nav", "dialog") or element.get("role") in _ROLES:
        return True
    if element.tag not in _BOXES:
        return False
    if element.tag in _OF_THE_SITE and not list(element.iterancestors("article", "main", "section", "figure")):
        return True
    names = re.sub(r"[-_]+", "-", f"{element.get('class', '')} {element.get('id', '')}").split()
    if any(map(_NEVER_CONTENT.fullmatch, names)):
        return True
    if any(map(_SELDOM_CONTENT.fullmatch, names)) and 2 * _size(element) < page_size:
        return True
    links = element.findall(".//a[@href]")
    if len(links) < _FEWEST_LINKS or element.xpath("descendant-or-self::table"):
        return False
    return sum(map(_size, links)) > _LINKED_SHARE * _size(element)


def _size(element: HtmlElement) -> int:
    """Its characters of text, less spaces and scripts."""
    code = "".join(inner.text or "" for inner in element.iter("script", "style"))
    return len("".join(element.text_content().split())) - len("".join(code.split()))


def _move_hidden_text_out_of_tables(root: HtmlElement) -> None:
    """A row is hidden or shown as a whole, so text that is hidden inside one would pass as shown."""
    for table in root.xpath("//table[not(.//table)]"):
        for element in reversed([inner for inner in table.iterdescendants() if hides(inner)]):
            moved = root.makeelement("div", {"hidden": ""})
            moved.text = " ".join(element.itertext())
            element.clear(keep_tail=True)
            table.addnext(moved)
