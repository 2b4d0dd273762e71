import io
import random
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from eaformer.labels.polygons import read_regions


@pytest.fixture
def gather(tool, monkeypatch, tmp_path):
    def gather(name, *arguments):
        folders = "--clones", tmp_path / "clones", "--base", tmp_path / "base", "-o", tmp_path / "data"
        monkeypatch.setattr(
            sys, "argv", ["gather_data.py", *map(str, (*folders, "--only", name, *arguments))]
        )
        tool("gather_data").main()
        return tmp_path / "data" / name

    return gather


@pytest.fixture
def commit(tmp_path):
    """Make a clone whose files exist only in git."""

    def commit(name, files):
        clone = tmp_path / "clones" / name
        for path, data in files.items():
            (clone / path).parent.mkdir(parents=True, exist_ok=True)
            (clone / path).write_bytes(data)
        git = "git", "-C", clone, "-c", "user.name=Test", "-c", "user.email=test@example.com"
        for command in ("init -q", "add .", "commit -qm Data", "rm -qr ."):
            subprocess.run([*git, *command.split()], check=True)

    return commit


def encoded(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def scene(seed):
    chance, pixels = np.random.default_rng(seed), np.zeros((240, 320, 3), np.uint8)
    for _ in range(80):
        corners = chance.integers(0, (320, 240)) + chance.integers(-40, 40, (3, 2))
        cv2.fillPoly(pixels, [corners.astype(np.int32)], chance.integers(0, 256, 3).tolist())
    return Image.fromarray(pixels)


def au_mstr(split, pictures):
    files = {f"{split}/Latin/img_{i:03}.png": encoded(picture) for i, picture in enumerate(pictures)}
    return files | {
        f"{split}/Latin/GT/GT{i:03}.txt": b"1, 2, 9, 2, 9, 8, 1, 8\n" for i in range(len(pictures))
    }


def stems(folder):
    return sorted(path.stem for path in folder.iterdir())


def test_a_large_turned_photo_is_stored_upright_with_its_polygon_on_the_word(gather, commit):
    upright = Image.new("L", (2560, 400))
    upright.paste(255, (200, 100, 1000, 300))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    files = {
        "Data/Images/a.jpg": encoded(upright.rotate(90, expand=True), "JPEG", exif=exif),
        "Data/Annotation/a.txt": b"200,1000,1000,200,100,100,300,300,##::HINDI\n",
    }
    commit("patchwise-scene-text-detection", files)
    train = gather("hindi") / "train"
    stored, (region,) = Image.open(train / "images/a.jpg"), read_regions(train / "polygons/a.txt")
    assert (stored.size, dict(stored.getexif())) == ((1280, 200), {})
    assert stored.convert("L").point(lambda value: value > 127).getbbox() == (100, 50, 500, 150)
    assert region.points.tolist() == [[100, 50], [500, 50], [500, 150], [100, 150]]
    assert not region.ignored


def test_a_word_with_a_slipped_corner_is_ignored_whole(gather, commit):
    labels = {"Trainset/Latin/GT/GT000.txt": b"10,10,10,10,90,10,90,30,\n10,50,90,52,90,70,10,70,\n"}
    commit("AU-MSTRdataset", au_mstr("Trainset", [scene(0)]) | labels)
    slipped, sound = read_regions(gather("signs") / "train/polygons/latin_000.txt")
    assert slipped.points.tolist() == [[10, 10], [90, 10], [90, 30], [10, 30]]
    assert (slipped.ignored, sound.ignored) == (True, False)


def test_a_scene_with_added_labels_is_an_object_and_not_textless(gather, commit, tool, tmp_path):
    added = tool("gathering.added_labels").read_added_labels("objects")
    name = next(name for name in added if name.startswith("scene_"))
    names = name.removeprefix("scene_"), "plain"
    scenes = {f"dataset/train/negative/{one}.jpg": encoded(scene(0), "JPEG") for one in names}
    commit("Weakly-Supervised-Text-Detection", scenes)
    commit("imagenet-sample-images", {"n0_tench.JPEG": encoded(scene(1), "JPEG")})
    (tmp_path / "base/backgrounds").mkdir(parents=True)
    scene(2).save(tmp_path / "base/backgrounds/ground.png")
    objects, textless = (gather(one) / "train/polygons" for one in ("objects", "textless"))
    assert (stems(objects), stems(textless)) == (["n0", name], ["ground", "scene_plain"])
    written = read_regions(objects / f"{name}.txt")
    assert [(r.points.tolist(), r.ignored) for r in written] == [
        (r.points.tolist(), r.ignored) for r in added[name]
    ]


def test_the_test_split_and_second_shots_of_scoring_pictures_stay_out(gather, commit, tmp_path):
    commit("AU-MSTRdataset", au_mstr("Trainset", [scene(0), scene(1)]) | au_mstr("Testset", [scene(2)] * 3))
    (tmp_path / "scoring").mkdir()
    scene(1).rotate(8, Image.Resampling.BICUBIC).crop((20, 10, 300, 230)).save(tmp_path / "scoring/a.jpg")
    train = gather("signs", "--keep-out", tmp_path / "scoring") / "train"
    assert stems(train / "images") == stems(train / "polygons") == ["latin_000"]
    assert (train / "images/latin_000.png").read_bytes() == encoded(scene(0))


def test_an_interrupted_run_goes_on(gather, commit, tool, monkeypatch):
    commit("AU-MSTRdataset", au_mstr("Trainset", [scene(seed) for seed in range(10)]))
    rename = Path.rename

    def interrupt_after_one(path, target):
        rename(path, target)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "rename", interrupt_after_one)
        gather("signs")
    signs = gather("signs")
    train, val = stems(signs / "train/images"), stems(signs / "val/images")
    assert (len(train), len(val), len({*train, *val})) == (9, 1, 10)
    assert (stems(signs / "train/polygons"), stems(signs / "val/polygons")) == (train, val)


def test_pages_get_white_ink_and_leave_out_the_scoring_years(gather, commit, tmp_path):
    (tmp_path / "base/documents/train/images").mkdir(parents=True)
    ink = np.eye(8, dtype=bool)
    masks = {"DIBCO2016_H01": ink, "DIBCO2012_H01": ink, "DIBCO2017_H01": ink, "Nabuco_H01": ~ink}
    files = {
        f"SauvolaNet/Dataset/TRAIN_{name}_{part}.png": encoded(Image.fromarray(mask))
        for name, mask in masks.items()
        for part in ("source", "target")
    }
    commit("Document_Binarization_Collection", files)
    stored = gather("pages") / "train/masks"
    assert stems(stored) == ["dibco2017_h01", "nabuco_h01"]
    assert all(np.array_equal(Image.open(path), ink * 255) for path in stored.iterdir())


@pytest.mark.parametrize(("count", "wanted"), [(50, 5), (200, 20), (900, 60)])
def test_duplicates_are_never_parted(tool, count, wanted):
    choose, chance = tool("gathering.splitting").choose_held_back, random.Random(count)
    names = [str(number) for number in range(count)]
    duplicates = [chance.sample(names, 2) for _ in range(count // 3)]
    held_back = choose(names, duplicates)
    assert len(held_back) == wanted
    assert all((first in held_back) == (second in held_back) for first, second in duplicates)
    assert choose(names[::-1], duplicates[::-1]) == held_back


def test_fonts_are_unpacked_as_they_are(gather, commit):
    commit(
        "all-google-fonts-ttf-only", {"fonts/A-Bold.ttf": b"\0\1\n", "fonts/B.ttf": b"b", "README.md": b"c"}
    )
    unpacked = {path.name: path.read_bytes() for path in gather("fonts").iterdir()}
    assert unpacked == {"A-Bold.ttf": b"\0\1\n", "B.ttf": b"b"}
