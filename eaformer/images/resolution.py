"""Dots per inch, as files state them."""

from PIL import ExifTags, Image

from .orientation import exif_of

Dpi = tuple[float, float]  # across, then down

_UNITS_PER_INCH = {2: 1, 3: 2.54}  # by EXIF's ResolutionUnit: inches and centimetres
_HIGHEST_DPI = 1e7  # a PNG can state little more


def dpi_of(image: Image.Image) -> Dpi | None:
    """Along the stored axes. ``None`` where the file does not say."""
    # Where a file is silent, Pillow makes up 1 for a TIFF and 72 for a JPEG.
    is_stated = image.format not in ("JPEG", "MPO", "TIFF") or image.info.get("jfif_unit") in (1, 2)
    try:
        if is_stated and "dpi" in image.info:
            across, down = map(float, image.info["dpi"])
        else:
            exif = exif_of(image)
            units = _UNITS_PER_INCH[exif.get(ExifTags.Base.ResolutionUnit, 2)]
            across = float(exif[ExifTags.Base.XResolution]) * units
            down = float(exif[ExifTags.Base.YResolution]) * units
    except (KeyError, TypeError, ValueError, ZeroDivisionError):
        return None
    return (across, down) if 0 < across < _HIGHEST_DPI and 0 < down < _HIGHEST_DPI else None
