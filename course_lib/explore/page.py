"""A computed figure as a notebook's output, and as HTML."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

_FIELD = "workbook_figure"


@dataclass(frozen=True)
class PackedFigure:
    """Alt text, and in base64 the still picture and every frame."""

    alt: str
    png: str
    frames: str

    def html(self) -> str:
        """The still picture, in an element that moves once `script()` has run on the page."""
        return (
            f'<workbook-figure data-frames="{self.frames}">'
            f'<img src="data:image/png;base64,{self.png}" alt="{escape(self.alt)}" '
            'style="max-width: 100%; height: auto"></workbook-figure>'
        )

    def live_output(self) -> dict[str, Any]:
        """An output that needs nothing else, since Colab gives each output a page of its own."""
        html = f"{self.html()}<script>{script()}</script>"
        return {"data": {"text/html": html, "text/plain": self.alt}, "metadata": {}}

    def stored_output(self) -> dict[str, Any]:
        """An output for a master: the picture, with the frames beside it and no script."""
        metadata = {"image/png": {"alt": self.alt}, _FIELD: self.frames}
        return {"data": {"image/png": self.png, "text/plain": self.alt}, "metadata": metadata}


def stored_figure(output: Mapping[str, Any]) -> PackedFigure | None:
    """The moving figure in this output of a master, if it holds one."""
    metadata = output.get("metadata", {})
    if _FIELD not in metadata:
        return None
    png = "".join(output["data"]["image/png"]).strip()
    return PackedFigure(metadata["image/png"]["alt"], png, metadata[_FIELD])


@cache
def script() -> str:
    """The JavaScript that moves every figure on a page. It adds no global name."""
    folder = Path(__file__).parent
    library, own = ((folder / name).read_text("utf-8") for name in ("d3.min.js", "figure.js"))
    return f'if (!customElements.get("workbook-figure")) (() => {{\n{library}\n{own}\n}})();\n'
