"""A picture file as the pixels that models see."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..runtime.images import open_picture

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 170_000_000


def decode_picture(file: Path | bytes, side: int = 512) -> "Image":
    """The picture upright, in RGB on white. A large JPEG is decoded at reduced size, not below `side`."""
    from PIL import Image, ImageOps

    with open_picture(file) as opened:
        if opened.width * opened.height > MAX_PIXELS:
            raise ValueError(f"more than {MAX_PIXELS:,} pixels")
        opened.draft("RGB", (side, side))
        image = ImageOps.exif_transpose(opened)
        if image.mode.startswith("I"):  # 16-bit grey, which convert() would clip to white
            image = image.convert("I").point(lambda value: value / 257).convert("L")
        if image.has_transparency_data:
            image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
        return image.convert("RGB")
