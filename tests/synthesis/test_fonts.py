import shutil
import string
from pathlib import Path

import pytest
from fontTools.ttLib import TTFont

from eaformer.errors import InputError
from eaformer.synthesis import SceneGenerator, font_scan
from eaformer.synthesis.chance import Chance
from eaformer.synthesis.font_scan import BUNDLED_FONTS
from eaformer.synthesis.fonts import FontLibrary
from eaformer.synthesis.scenes import KINDS


def save_remapped(path, changes):
    """A copy of DejaVu Sans in which each key shows the glyph of its value, or is missing for None."""
    font = TTFont(BUNDLED_FONTS / "DejaVuSans.ttf")
    glyphs = dict(font.getBestCmap())
    for table in font["cmap"].tables:
        for character, shown in changes.items():
            table.cmap.pop(ord(character), None)
            if shown and table.isUnicode():
                table.cmap[ord(character)] = glyphs[ord(shown)]
    font.save(path)


def test_maths_fonts_are_not_text(generator):
    names = {Path(font.path).stem for font in generator.fonts.fonts}
    assert {"DejaVuSans", "DejaVuSerif-Bold", "STIXGeneral"} <= names
    assert not [name for name in names if name.startswith(("cmex", "cmsy", "STIXSiz", "STIXNonUni"))]


def test_dingbats_under_an_innocent_name_are_not_text(tmp_path):
    save_remapped(tmp_path / "plain.ttf", {c: chr(0x2640 + n) for n, c in enumerate(string.ascii_letters)})
    with pytest.raises(InputError, match="with letters"):
        FontLibrary(tmp_path)


def test_missing_and_placeholder_glyphs_are_never_written(tmp_path):
    save_remapped(tmp_path / "gaps.ttf", dict.fromkeys("01234") | dict.fromkeys("56789$", "□"))
    generator = SceneGenerator(fonts=tmp_path)
    kinds = [kind for kind in KINDS if kind != "display"]  # seven-segment digits need no font
    scenes = (generator.generate(seed, kind=kind) for seed, kind in enumerate(2 * kinds))
    written = {c for scene in scenes for region in scene.regions for c in region.text}
    assert set("aeiou") <= written
    assert not written & set("0123456789$")
    assert max(map(ord, written)) < 0x3000  # the font has no CJK


def test_a_family_with_many_styles_is_drawn_no_more_often(tmp_path):
    for name in (
        "DejaVuSans",
        "DejaVuSans-Bold",
        "DejaVuSans-Oblique",
        "DejaVuSans-BoldOblique",
        "STIXGeneral",
    ):
        shutil.copy(BUNDLED_FONTS / f"{name}.ttf", tmp_path)
    library, rng = FontLibrary(tmp_path), Chance(0)
    drawn = [library.pick(rng, "latin", "ordinary").path for _ in range(1000)]
    assert 430 < sum("STIX" in Path(path).name for path in drawn) < 570


def test_each_file_is_read_once_and_damaged_ones_are_passed_over(tmp_path, monkeypatch):
    shutil.copy(BUNDLED_FONTS / "DejaVuSerif.ttf", tmp_path / "good.TTF")
    (tmp_path / "bad.ttf").write_bytes(b"not a font")
    FontLibrary(tmp_path)
    monkeypatch.setattr(font_scan, "_read_facts", lambda path: pytest.fail(f"{path} was read again"))
    assert [Path(font.path).name for font in FontLibrary(tmp_path).fonts] == ["good.TTF"]


def test_a_folder_can_be_added_to_the_systems_fonts(tmp_path, generator):
    shutil.copy(BUNDLED_FONTS / "DejaVuSerif.ttf", tmp_path / "mine.ttf")
    shutil.copy(BUNDLED_FONTS / "DejaVuSerif.ttf", tmp_path / "Redacted-Regular.ttf")
    paths = {font.path for font in FontLibrary(["system", tmp_path]).fonts}
    assert paths == {font.path for font in generator.fonts.fonts} | {str(tmp_path / "mine.ttf")}


def test_a_font_that_cannot_join_its_arabic_does_not_write_it(tmp_path):
    font = TTFont(BUNDLED_FONTS / "DejaVuSans.ttf")
    del font["GSUB"]
    font.save(tmp_path / "loose.ttf")
    (loose,) = FontLibrary(tmp_path).fonts
    assert loose.writes("hebrew") and not loose.writes("arabic")


def test_a_number_in_a_font_without_digits_leaves_no_lone_dash(tmp_path):
    save_remapped(tmp_path / "no_digits.ttf", dict.fromkeys(string.digits))
    (font,) = FontLibrary(tmp_path).fonts
    assert [font.keep_known(text) for text in ("555-0123", "A-1", "?!")] == ["", "A-", "?!"]


def test_a_blank_font_gives_no_icons(tmp_path):
    font = TTFont(BUNDLED_FONTS / "DejaVuSans.ttf")
    for record in font["name"].names:
        record.string = "Adobe Blank"
    font.save(path := tmp_path / "blank.ttf")
    assert font_scan.scan_fonts([path])[path].icons == []
