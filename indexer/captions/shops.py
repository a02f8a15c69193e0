"""The columns of the product exports of shop systems."""

from typing import NamedTuple


class Shop(NamedTuple):
    marks: tuple[str, ...]  # columns that together tell this export from other tables
    captions: tuple[str, ...]  # text that customers read, the longest first; none that an import finds products by
    images: tuple[str, ...]  # the first that is filled counts
    product: tuple[str, ...]  # what a row can be referred to by
    parent: str  # refers to the row whose picture a row without one shares


_SHOPIFY_TEXT = "Body (HTML)", "Description", "Title", "SEO Title", "SEO Description", "Image Alt Text"
_MAGENTO_TEXT = (
    *("description", "short_description", "name", "meta_title", "meta_description"),
    *("base_image_label", "small_image_label", "thumbnail_image_label"),
)

_SHOPIFY = Shop(("Handle", "Image Src"), _SHOPIFY_TEXT, ("Image Src", "Variant Image"), ("Handle",), "Handle")

SHOPS = (
    _SHOPIFY,
    _SHOPIFY._replace(marks=("Handle", "Body (HTML)")),
    Shop(
        ("URL handle", "Title"),
        _SHOPIFY_TEXT,
        ("Product image URL", "Variant image URL"),
        ("URL handle",),
        "URL handle",
    ),
    Shop(  # WooCommerce
        ("Name", "Short description", "Images"),
        ("Description", "Short description", "Name", "Purchase note", "Button text"),
        ("Images",),
        ("ID", "SKU"),
        "Parent",
    ),
    Shop(("sku", "base_image"), _MAGENTO_TEXT, ("base_image", "small_image", "thumbnail_image"), ("sku",), "sku"),
)
