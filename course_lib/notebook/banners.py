"""What editors add to a notebook, such as "Open in Colab". It is nobody's work."""

import ast
import re

from course_lib.notebook.answer_code import parsed
from course_lib.notebook.names import names_bound, names_needed

MAX_WORDS = 5  # beside a banner's links
MAX_COMMENT_WORDS = 24  # more may be a written answer

_PICTURE = r"!\[[^\]]{0,200}\]\([^()]*\)"
_FROM_THE_WEB = re.compile(
    r"""<a\b[^<>]*\bhref=["']?https?://[^<>]*>(?:(?!<a\b).)*?</a>"""
    rf"|!?\[(?:{_PICTURE}|[^\[\]]){{0,200}}\]\(https?://[^()]*\)"
    r"""|<img\b[^<>]*\bsrc=["']?https?://[^<>]*>""",
    re.IGNORECASE | re.DOTALL,
)
_PASTED = re.compile(r"attachment:|data:image/")


def without_links(text: str) -> str:
    """Markdown without its links to the web and the pictures that it takes from there."""
    return _FROM_THE_WEB.sub("", text) if "://" in text else text


def is_banner(text: str) -> bool:
    """Whether Markdown consists of links and badges, with at most a few words beside them."""
    rest = without_links(text)
    if rest == text or _PASTED.search(rest):
        return False
    return len(re.findall(r"\w+", re.sub(r"<[^<>]*>", "", rest))) <= MAX_WORDS


def only_prepares(code: str) -> bool:
    """Whether code only installs, imports and calls what it imported, as to mount a drive."""
    tree = parsed(code)
    comments = " ".join(re.findall(r"#(.*)", code))
    if tree is None or len(comments.split()) > MAX_COMMENT_WORDS or code.lstrip().startswith("%%"):
        return False
    imports = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
    imported = {"get_ipython"}.union(*map(names_bound, imports))

    def prepares(node: ast.stmt) -> bool:
        is_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
        return node in imports or (is_call and names_needed(node) <= imported)

    return "%time" not in code and all(map(prepares, tree.body))
