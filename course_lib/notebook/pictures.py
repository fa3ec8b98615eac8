"""Pictures pasted into text cells. Only raster images are kept, since SVG can hold a script."""

import base64
import hashlib
import re
from typing import Any
from urllib.parse import quote

MAX_PICTURES = 50
MAX_PICTURE_MB = 5
MAX_TOTAL_MB = 20
LEFT_OUT = (
    f"[A picture was left out. Up to {MAX_PICTURES} PNG, JPEG, GIF or WebP pictures are kept, of "
    f"{MAX_PICTURE_MB} MB each and {MAX_TOTAL_MB} MB in all.]"
)
Attachments = dict[str, dict[str, str]]  # by name, then by media type: base64

_SIGNATURES = {
    "png": rb"\x89PNG\r\n\x1a\n",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "webp": rb"RIFF....WEBP",
}
_INLINE = re.compile(r"data:image/[\w.+-]{1,20};base64,([A-Za-z0-9+/=]*)")  # as Colab pastes
_NAME = re.compile(r"attachment:([0-9a-f]{16}\.\w+)")


class Pictures:
    """One notebook's. Each is named by its content, so cells can be merged without a clash."""

    def __init__(self) -> None:
        self._sizes: dict[str, int] = {}

    def take(self, source: str, given: Any) -> tuple[str, Attachments]:
        """A cell's text with the pictures' new names, and the pictures that it refers to."""
        kept: Attachments = {}
        lost = False

        def renamed(encoded: Any) -> str:
            nonlocal lost
            found = self._vetted(encoded)
            kept.update(found)
            lost |= not found
            return f"attachment:{next(iter(found), 'left-out')}"

        spellings = {
            f"attachment:{spelling}": next(iter(bundle.values()))
            for name, bundle in (list(given.items()) if isinstance(given, dict) else [])[:500]
            if isinstance(bundle, dict) and bundle
            for spelling in (name, quote(name, errors="replace"))
        }
        if spellings:
            longest_first = sorted(spellings, key=len, reverse=True)
            either = "|".join(map(re.escape, longest_first))
            names = {
                old: renamed(spellings[old]) for old in dict.fromkeys(re.findall(either, source))
            }
            source = re.sub(either, lambda found: names[found[0]], source)
        source = _INLINE.sub(lambda found: renamed(found[1]), source)
        return source + f"\n\n{LEFT_OUT}" * lost, kept

    def _vetted(self, encoded: Any) -> Attachments:
        try:
            content = base64.b64decode("".join(encoded) if isinstance(encoded, list) else encoded)
        except (TypeError, ValueError):
            return {}
        kind = picture_kind(content)
        name = f"{hashlib.sha256(content).hexdigest()[:16]}.{kind}"
        sizes = self._sizes | {name: len(content)}
        fits = len(content) <= MAX_PICTURE_MB * 1e6 and sum(sizes.values()) <= MAX_TOTAL_MB * 1e6
        if not kind or not fits or len(sizes) > MAX_PICTURES:
            return {}
        self._sizes = sizes
        return {name: {f"image/{kind}": base64.b64encode(content).decode()}}


def picture_kind(content: bytes) -> str:
    """Tell a raster image's format, such as "png". Any other content has none."""
    return next((kind for kind, start in _SIGNATURES.items() if re.match(start, content, re.S)), "")


def pictures_for(source: str, available: Attachments) -> Attachments:
    return {name: available[name] for name in _NAME.findall(source) if name in available}
