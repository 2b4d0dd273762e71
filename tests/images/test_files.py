import errno
import os
from pathlib import Path

import pytest

from eaformer.errors import InputError
from eaformer.files import write_atomically
from eaformer.images.pictures import find_pictures


def test_writing_makes_folders_and_an_ordinary_file(tmp_path):
    (tmp_path / "plain").write_bytes(b"")
    target = tmp_path / "a" / "b" / ("n" * 250)
    write_atomically(target, b"data")
    assert target.read_bytes() == b"data"
    assert list(target.parent.iterdir()) == [target]
    assert target.stat().st_mode == (tmp_path / "plain").stat().st_mode


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path, monkeypatch, failure):
    target = tmp_path / "mask.png"
    target.write_bytes(b"earlier")

    def write_half(path, data):
        path.write_text("la")
        raise failure

    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(type(failure), match=r"mask\.png" if isinstance(failure, OSError) else None):
        write_atomically(target, b"later")
    assert list(tmp_path.iterdir()) == [target]
    assert target.read_bytes() == b"earlier"


def test_a_durable_file_reaches_the_disk_before_its_name_does(tmp_path, monkeypatch):
    target, forced = tmp_path / "weights", []
    monkeypatch.setattr(os, "fsync", lambda file: forced.append((os.fstat(file).st_ino, target.exists())))
    write_atomically(target, b"data", durable=True)
    assert forced == [(target.stat().st_ino, False), (tmp_path.stat().st_ino, True)]
    assert target.read_bytes() == b"data"


def test_finding_skips_hidden_and_other_files_and_survives_a_link_loop(tmp_path):
    root = tmp_path / ".hidden_parent"
    wanted = ["B.JPG", "a b.png", "sub/é.TiFf"]
    for name in [*wanted, "._a.png", ".DS_Store", ".git/x.png", "notes.txt", "folder.png/readme"]:
        write_atomically(root / name, b"")
    (root / "sub" / "up").symlink_to(root)
    assert find_pictures(root) == [root / name for name in wanted]


def test_finding_in_a_missing_folder_names_it(tmp_path):
    with pytest.raises(InputError, match="nowhere"):
        find_pictures(tmp_path / "nowhere")
