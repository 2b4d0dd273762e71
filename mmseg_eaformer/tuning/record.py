"""What a run was started with, so that resuming it needs no option repeated."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from eaformer.errors import InputError
from eaformer.files import read_json, real_path, write_atomically

from .hooks import BestWeightsHook

_FILE = "run.json"


@dataclass
class RunRecord:
    data: str
    iters: int
    labels: dict[str, str] = field(default_factory=dict)  # the label options that were given
    held_out: list[str] | None = None  # names of pictures, for a set without a validation split
    validation_digest: str | None = None  # of the pictures and labels that the best score was measured on

    def save(self, work_dir: Path) -> None:
        write_atomically(work_dir / _FILE, json.dumps(asdict(self), indent=2).encode(), durable=True)


def open_record(work_dir: Path, data: Path, resume: bool, default_iters: int) -> RunRecord:
    """The record of the run to resume, or a new one. No earlier run is ever started over."""
    path, data = work_dir / _FILE, real_path(data)
    if resume and path.exists():
        try:
            record = RunRecord(**read_json(path))
        except TypeError as error:
            raise InputError(f"{path} is not the record of a run. Choose another folder.") from error
        if record.data != str(data):
            raise InputError(f"The run in {work_dir} trained on {record.data}, not on {data}.")
        return record
    if path.exists() or any(work_dir.glob("*.pth")) or (work_dir / BestWeightsHook.FILE).exists():
        way_on = "Go on with it with --resume, or choose" if path.exists() else "Choose"
        raise InputError(f"{work_dir} holds an earlier run. {way_on} another folder.")
    return RunRecord(str(data), default_iters)
