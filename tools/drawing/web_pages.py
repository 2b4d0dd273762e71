"""Drawing a part of a local web page."""

import base64
import io
from pathlib import Path

import numpy as np
from PIL import Image

from .chromium import Tab
from .masks import Drawings

PREPARE_PAGE = Path(__file__).with_name("prepare_page.js")


def draw_web_page(
    tab: Tab, path: Path, size: tuple[int, int], zoom: float, position: float, dark: bool = False
) -> Drawings:
    """``size`` is the width and height in pixels. ``position`` runs from 0 at the page's top to 1."""
    width, height = (round(side / zoom) for side in size)
    tab.call(
        "Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=zoom, mobile=False
    )
    scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
    tab.call("Emulation.setEmulatedMedia", features=[scheme])
    tab.load(path.resolve().as_uri())
    tab.evaluate(PREPARE_PAGE.read_text())
    tab.evaluate(f"scrollTo(0, Math.round({position} * (document.documentElement.scrollHeight - {height})))")
    return Drawings(*(_screenshot(tab, fill) for fill in ("currentcolor", "transparent", "black", "white")))


def _screenshot(tab: Tab, fill: str) -> np.ndarray:
    tab.evaluate(f"paintText('{fill}')")
    png = base64.b64decode(tab.call("Page.captureScreenshot", optimizeForSpeed=True)["data"])
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))
