import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from mmengine import Config

from mmseg_eaformer import config_path

TOOLS = Path(__file__).parents[2] / "tools"


@pytest.fixture
def changes(tmp_path):
    """The shipped small study, cut down to two steps."""
    config = Config.fromfile(config_path("_base_/small_study"))
    config.train_dataloader.dataset.update(size=(64, 64), backgrounds=None, drawings=None)
    config.train_cfg.max_iters = 2
    config.dump(tmp_path / "changes.py")
    return tmp_path / "changes.py"


def ablate(*arguments):
    return subprocess.run([sys.executable, TOOLS / "ablate.py", *arguments], capture_output=True, text=True)


def test_a_study_is_trained_once_and_summed_up(tmp_path, make_split, changes, monkeypatch):
    monkeypatch.setenv("EAFORMER_DATA", str(tmp_path))  # mmengine logs its use
    signs, out = make_split(tmp_path / "signs"), tmp_path / "study"
    command = config_path("ablations/neither"), "-o", out, "--changes", changes, "--test", f"signs={signs}"
    command += "--warm-up", "1"
    first = ablate(*command, "--seeds", "2", "--jobs", "2")
    assert first.returncode == 0, first.stderr
    settings = Config.fromfile(out / "neither/seed1.py")
    assert (settings.model.neck, settings.model.backbone.arch, settings.randomness.seed) == (None, "b0", 1)
    assert f"Load checkpoint from {out / 'warm_up'}" in (out / "neither/seed1/output.log").read_text()

    for seed, score in enumerate((70, 74)):
        path = out / f"neither/seed{seed}/scores_signs.json"
        saved = json.loads(path.read_text())
        saved["scores"]["fgIoU"] += score - saved["scores"]["fgIoU"]
        path.write_text(json.dumps(saved))
    again = ablate(*command, "--seeds", "2", "--metrics", "fgIoU")
    assert "Training" in first.stderr and "Training" not in again.stderr
    assert again.stdout.splitlines()[2:] == ["| `neither` | 2 | 72.0 ± 2.8 |"]

    changes.write_text(changes.read_text().replace("max_iters=2", "max_iters=3"))
    assert "other settings" in ablate(*command).stderr


def test_differences_are_paired_by_seed(tool):
    def run(name, seed, score):
        config = Config(dict(randomness=dict(seed=seed)))
        return SimpleNamespace(name=name, config=config, test_sets=["signs"], scores=lambda _: score)

    base = [run("base", seed, dict(fgIoU=score)) for seed, score in enumerate((10, 50, 90))] + [
        run("base", 3, None)
    ]
    other = [run("other", seed, dict(fgIoU=score)) for seed, score in ((3, 0), (2, 93), (1, 52), (0, 11))]
    table = tool("ablation.table").differences_table(base + other, ["fgIoU", "WordRecall"], "base")
    # The differences are 1, 2 and 3. Student's t is 4.303, and the standard error is 1 / sqrt(3).
    assert table.splitlines()[2:] == ["| `other` | 3 | +2.0 (-0.5 to +4.5) |"]
