"""Dollar amounts, pasted pictures and the staff's links."""

import pytest
from bs4 import BeautifulSoup

from autograder.safe_html import comment_html, prose_html, rubric_html, stored_html

PNG = "iVBORw0KGgo="


def parsed(html):
    return BeautifulSoup(html, "html.parser")


@pytest.mark.parametrize("render", [prose_html, stored_html])
@pytest.mark.parametrize(
    "text",
    [
        "It is $3.52-$13.05 an hour, and so",
        "From $3.52–$13.05, or $-2 to $4:",
        "Between $3 and 20$ or so, and",
        "The wage ($) rises with the price ($), and",
        "In $ per hour it is $1,200 ($3.50/$7):",
        "It is $13.05.",
    ],
)
def test_dollar_amounts_read_as_typed_beside_a_formula(render, text):
    page = parsed(render(f"{text} $x$ is big."))
    assert [math.get_text() for math in page("math")] == ["x"]
    assert page.get_text().strip() == f"{text} x is big."


@pytest.mark.parametrize(
    "tex", ["2x", "0.05", "-1", "1 - SSE/SST", "1.96 SE", " a + b ", "2 \\text{ per hour}", "3^2 "]
)
def test_a_formula_may_start_with_a_number(tex):
    assert len(parsed(prose_html(f"So ${tex}$ and ${tex}$."))("math")) == 2


@pytest.mark.parametrize(
    "tag",
    [
        '<img src="attachment:a%20b.png" width="400">',
        "<IMG onerror='x' alt='A picture'\n  SRC = 'attachment:a b.png' />",
        "<center><img width=400 src=attachment:a%20b.png/></center>",
        f'<img src="data:image/png;base64,{PNG}" style="position:fixed">',
    ],
)
def test_an_img_tag_shows_its_picture_and_nothing_else(tag):
    (image,) = parsed(prose_html(tag, {"a b.png": {"image/png": PNG}}))("img")
    assert image.attrs == {"src": f"data:image/png;base64,{PNG}", "alt": "A picture"}


@pytest.mark.parametrize("render", [comment_html, rubric_html])
def test_a_ta_can_link_to_the_web_and_to_nothing_else(render):
    page = parsed(
        render(
            'See [this](https://a.example/F_(test)?q="x), <http://b.example>, '
            "[that](javascript:alert(1)) and [04](04_bootstrap.ipynb#Why)."
        )
    )
    assert [a["href"] for a in page("a")] == ['https://a.example/F_(test)?q="x', "http://b.example"]
    assert page.get_text().strip() == "See this, http://b.example, that and 04."
