"""One config with one seed, trained and scored by mmseg's own scripts."""

import copy
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mmseg
import torch
from mmengine import Config

from eaformer.files import read_json, write_atomically
from mmseg_eaformer import InputError

_MMSEG_TOOLS = Path(mmseg.__file__).parent / ".mim" / "tools"
_OWN_TEST_SET = "test"


@dataclass(frozen=True)
class Run:
    name: str
    folder: Path
    config: Config
    test_sets: dict[str, dict]  # data set configs, by name

    @property
    def last_checkpoint(self) -> Path:
        return self.folder / f"iter_{self.config.train_cfg.max_iters}.pth"

    def scores(self, test_set: str) -> dict[str, float] | None:
        """``None`` until it is scored, or if the name stood for another set then."""
        path = self.folder / f"scores_{test_set}.json"
        saved = read_json(path) if path.exists() else {}
        return saved["scores"] if saved.get("set") == repr(self.test_sets[test_set]) else None


def _applicable(changes: dict, config: Any) -> dict:
    """The changes, less those within a part that the config has switched off with ``None``."""
    kept = {}
    for key, value in changes.items():
        if not isinstance(value, dict) or not isinstance(config, dict) or key not in config:
            kept[key] = value
        elif value.get("_delete_") or config[key] is not None:
            kept[key] = value if value.get("_delete_") else _applicable(value, config[key])
    return kept


def changed_config(path: Path, changes: Path | None, settings: dict[str, Any]) -> Config:
    config = Config.fromfile(path)
    if changes is not None:
        config.merge_from_dict(_applicable(Config.fromfile(changes).to_dict(), config.to_dict()))
    config.merge_from_dict(settings)
    return config


def plan_run(name: str, config: Config, test_folders: dict[str, Path], out: Path) -> Run:
    folder = out / name / f"seed{config.randomness.seed}"
    saved = folder.with_suffix(".py")  # outside the folder, where mmengine would write over it
    if folder.exists() and saved.exists() and saved.read_bytes() != config.pretty_text.encode():
        raise InputError(f"{folder} was trained with other settings. Choose another folder, or remove it.")
    write_atomically(saved, config.pretty_text.encode())

    own = config.to_dict()["test_dataloader"]["dataset"]
    test_sets = {
        key: dict(type="TextFolderDataset", data_root=str(root), split=None, pipeline=own["pipeline"])
        for key, root in test_folders.items()
    }
    return Run(name, folder, config, test_sets or {_OWN_TEST_SET: own})


def _call(run: Run, script: str, arguments: list, jobs: int, gpus: int) -> None:
    launch, launcher = [sys.executable], "none"
    if gpus > 1:
        launch, launcher = (
            [*launch, "-m", "torch.distributed.run", "--standalone", f"--nproc-per-node={gpus}"],
            "pytorch",
        )
    threads = {"OMP_NUM_THREADS": str(max(torch.get_num_threads() // (jobs * gpus), 1))}
    run.folder.mkdir(exist_ok=True)
    with (run.folder / "output.log").open("ab") as log:
        command = [*launch, str(_MMSEG_TOOLS / script), *arguments, "--launcher", launcher]
        subprocess.run(command, stdout=log, stderr=log, env=os.environ | threads, check=True)


def _score(run: Run, name: str, jobs: int, gpus: int) -> None:
    config = copy.deepcopy(run.config)
    config.test_dataloader = {**config.test_dataloader, "dataset": run.test_sets[name]}
    with TemporaryDirectory(dir=run.folder) as scratch:
        config.dump(settings := f"{scratch}/test.py")
        _call(run, "test.py", [settings, run.last_checkpoint, "--work-dir", scratch], jobs, gpus)
        scores = read_json(next(Path(scratch).glob("*/*.json")))
    saved = {"set": repr(run.test_sets[name]), "scores": scores}
    write_atomically(run.folder / f"scores_{name}.json", json.dumps(saved).encode())


def carry_out(run: Run, jobs: int, gpus: int) -> str | None:
    """What went wrong, or ``None``."""
    try:
        for name in run.test_sets:
            if run.scores(name) is not None:
                continue
            if not run.last_checkpoint.exists():
                print(f"Training {run.folder}", file=sys.stderr)
                resume = ["--resume"] if (run.folder / "last_checkpoint").exists() else []
                _call(
                    run,
                    "train.py",
                    [run.folder.with_suffix(".py"), "--work-dir", run.folder, *resume],
                    jobs,
                    gpus,
                )
            _score(run, name, jobs, gpus)
    except subprocess.CalledProcessError:
        return f"{run.folder} failed. See output.log there."
    return None
