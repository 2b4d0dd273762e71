"""Finding pictures, sharing them out, and going on after a failure."""

import os
import random
import signal
import threading
from pathlib import Path

import cv2
import pytest

from eaformer.batch import naming, run, sharing
from eaformer.batch.outputs import Kind
from eaformer.cores import usable_cores


@pytest.fixture
def cores(monkeypatch):
    return lambda count: monkeypatch.setattr("eaformer.cli.batch_options.usable_cores", lambda: count)


def test_no_picture_is_passed_over_in_silence(predict, save, contents, capsys):
    save("in/a.jp2", "in/b.pgm", "in/c.pdf")
    save("in/download", format="JPEG")
    Path("in/notes.txt").write_text("BMW P1 1")
    assert predict("in -o out") == 0
    assert contents("out").keys() == {"a.png", "b.png", "c.png"}
    assert [line.split()[0] for line in capsys.readouterr().err.splitlines()] == ["in/download"]
    Path("in/d.JXL").write_bytes(b"\xff\x0a")
    assert predict("in -o out") == 1
    assert "d.JXL: this format cannot be read" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["in -o out", "in -o in", "in/loop.png in/a.jpg -o out"])
def test_a_loop_of_links_costs_one_picture(predict, save, capsys, command):
    save("in/a.jpg")
    Path("in/loop.png").symlink_to("loop.png")
    assert predict(command) == 1
    assert "loop.png: Too many levels of symbolic links" in capsys.readouterr().err
    assert Path(command.split()[-1], "a.png").exists()


def test_a_closed_subfolder_costs_only_its_own_pictures(predict, save, contents, capsys, monkeypatch):
    save("in/a.jpg", "in/closed/b.jpg", "in/z.jpg")
    listing = Path.iterdir

    def refuse(folder):
        if folder.name == "closed":
            raise PermissionError(13, "Permission denied", str(folder))
        return listing(folder)

    monkeypatch.setattr(Path, "iterdir", refuse)
    assert predict("in -o out") == 1
    assert "closed: Permission denied" in capsys.readouterr().err
    assert contents("out").keys() == {"a.png", "z.png"}


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (MemoryError(), "there is not enough memory"),
        (cv2.error("(-4:Insufficient memory) Failed to allocate 9 bytes"), "there is not enough memory"),
        (RuntimeError("Exception: std::bad_alloc"), "there is not enough memory"),
        (RuntimeError("unforeseen"), "RuntimeError: unforeseen"),
    ],
)
def test_a_failure_costs_one_picture(predict, save, contents, network, capsys, error, message):
    save("in/a.jpg", "in/c.jpg")
    save("in/b.jpg", size=(40, 40))

    def fail(rgb):
        if len(rgb) == 40:
            raise error

    network.before = fail
    assert predict("in -o out") == 1
    assert f"b.jpg: {message}" in capsys.readouterr().err
    assert contents("out").keys() == {"a.png", "c.png"}


@pytest.fixture
def interruptible():
    """A shell starts its background jobs with Ctrl-C ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("interruptible")
def test_ctrl_c_stops_a_long_tiff_and_a_rerun_does_the_rest(predict, save, contents, network, cores):
    save("book.tif", pages=40)
    cores(1)
    network.before = lambda rgb: len(network.calls) == 3 and os.kill(os.getpid(), signal.SIGINT)
    assert predict("book.tif -o out") == 130
    assert len(contents("out")) in (3, 4)
    assert predict("book.tif -o out --skip-existing") == 0
    assert len(contents("out")) == len(network.calls) == 40


@pytest.mark.parametrize(("pages", "threads"), [(1, 4), (2, 2), (8, 1)])
def test_pages_are_worked_on_at_once_and_share_the_cores(predict, save, network, cores, pages, threads):
    save("book.tif", pages=pages)
    cores(4)
    together = threading.Barrier(4 // threads)
    network.before = lambda rgb: together.wait(timeout=60)
    assert predict("book.tif -o out") == 0
    assert network.calls == [((16, 32), threads)] * pages


def test_a_huge_picture_runs_alone_on_all_cores(predict, save, contents, network, cores, monkeypatch):
    save("in/a.jpg", "in/b.jpg", "in/d.jpg", "in/e.jpg")
    save("in/c.jpg", size=(100, 100))
    monkeypatch.setattr(run, "_HUGE_PAGE", 100 * 100)
    cores(2)
    written = []
    network.before = lambda rgb: written.append({path.stem for path in Path("out").glob("*.png")})
    assert predict("in -o out") == 0
    assert [threads for _, threads in network.calls] == [1, 1, 2, 1, 1]
    assert written[2] == {"a", "b"}
    assert "c" in written[3] & written[4]


@pytest.mark.parametrize("first", [0, 1])
def test_shards_do_each_picture_once_under_its_usual_name(predict, save, contents, network, first):
    save("in/a.jpg", "in/a.png", "in/b.jpg", "in/c.jpg", "in/sub/a.jpg")
    for number in range(first, first + 3):
        assert predict(f"in -o parts --shard {number}/3") == 0
    assert len(network.calls) == 5
    assert predict("in -o whole") == 0
    assert contents("parts") == contents("whole")


@pytest.mark.parametrize("shard", ["4/3", "0/0", "1", "a/b"])
def test_an_impossible_shard_is_refused(predict, shard):
    with pytest.raises(SystemExit, match="2"):
        predict(f"in -o out --shard {shard}")


def test_a_rank_takes_only_its_share(predict, save, contents, monkeypatch):
    save(*(f"in/{name}.jpg" for name in "abcde"))
    monkeypatch.setenv("RANK", "1")
    monkeypatch.setenv("WORLD_SIZE", "2")
    assert predict("in -o out") == 0
    assert contents("out").keys() == {"b.png", "d.png"}


def test_a_failing_rank_waits_for_the_others(predict, monkeypatch):
    for rank in "01":
        Path("launch", rank).mkdir(parents=True)
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "2")
    monkeypatch.setenv("TORCHELASTIC_ERROR_FILE", "launch/0/error.json")
    naps = []

    def finish_the_other_rank_late(seconds):
        naps.append(seconds)
        if len(naps) == 3:
            Path("launch/1/eaformer.done").touch()

    monkeypatch.setattr(sharing.time, "sleep", finish_the_other_rank_late)
    assert predict("absent.jpg -o out") == 1
    assert len(naps) == 3


@pytest.mark.parametrize(
    ("quota", "variables", "expected"),
    [
        ("max 100000", {}, 8),
        ("250000 100000", {}, 3),
        ("max 100000", dict(OMP_NUM_THREADS="2"), 2),
        ("max 100000", dict(OMP_NUM_THREADS="1", LOCAL_WORLD_SIZE="2"), 4),
    ],
)
def test_the_usable_cores_follow_every_limit(monkeypatch, quota, variables, expected):
    Path("cpu.max").write_text(quota)
    monkeypatch.setattr("eaformer.cores._CPU_QUOTA", Path("cpu.max"))
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(8), raising=False)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert usable_cores() == expected


@pytest.mark.parametrize("seed", range(20))
def test_no_result_takes_the_name_of_an_input_or_of_another_result(seed):
    choose = random.Random(seed).choice
    parts = ["", "", ".jpg", ".png", ".2", ".overlay", ".text", ".page001", ".page001.erased"]
    inputs = {
        Path(
            choose(["in", "other"]), f"{choose('aA')}{choose(parts)}{choose(parts)}{choose(['.png', '.jpg'])}"
        )
        for _ in range(25)
    }
    for path in inputs:
        path.parent.mkdir(exist_ok=True)
        path.touch()
    jobs, _ = naming.plan([Path("in"), Path("other")], Path("in"))
    results = [
        f"{job.stem}{page}{kind.value}".lower() for job in jobs for page in ("", ".page001") for kind in Kind
    ]
    assert len(jobs) == len(inputs)
    assert len(set(results)) == len(results)
    assert not set(results) & {str(path.resolve()).lower() for path in inputs}
