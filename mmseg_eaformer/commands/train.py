"""Fine-tune the bundled weights on your own pictures, with masks or polygons."""

import argparse
import json
import random
import shlex
from pathlib import Path

from mmengine import Config
from mmengine.runner import Runner

from eaformer.cli.label_options import add_label_arguments, given_label_options
from eaformer.errors import InputError
from eaformer.files import read_json, write_atomically
from eaformer.labels.layout import splits_of
from eaformer.labels.pairing import raise_problems

from ..config_files import config_path
from ..datasets.survey import Survey, survey_set
from ..deploy.weights import read_header
from ..tuning.drawn_masks import draw_strokes
from ..tuning.hooks import BestWeightsHook
from ..tuning.progress import ProgressHook

_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.15, 30
_VALIDATIONS = 5
_RECORD = "run.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "data",
        type=Path,
        metavar="DATA",
        help="a folder with train/ and val/, or with images/ and its labels",
    )
    add("-o", "--out", type=Path, required=True, metavar="WORK_DIR", help="folder for the run's files")
    add("--iters", type=int, metavar="N", help="training steps (default: about five minutes on two cores)")
    add("--resume", action="store_true", help="go on with the run in WORK_DIR")
    add_label_arguments(parser)


def _settings(args: argparse.Namespace, default_iters: int) -> dict:
    """What this run was started with, so that `--resume` needs no option repeated."""
    if args.iters is not None and args.iters < 1:
        raise InputError(f"--iters must be 1 or more, not {args.iters}.")
    record = args.out / _RECORD
    settings: dict = {"data": str(args.data.resolve()), "iters": default_iters, "labels": {}}
    if args.resume and record.exists():
        earlier = read_json(record)
        if earlier["data"] != settings["data"]:
            raise InputError(
                f"The run in {args.out} trained on {earlier['data']}, not on {settings['data']}."
            )
        settings = earlier
    elif record.exists() or any(args.out.glob("*.pth")) or (args.out / BestWeightsHook.FILE).exists():
        way_on = "Go on with it with --resume, or choose" if record.exists() else "Choose"
        raise InputError(f"{args.out} holds an earlier run. {way_on} another folder.")
    labels = settings["labels"] | given_label_options(args)
    return settings | {"iters": args.iters or settings["iters"], "labels": labels}


def _held_out(training: Survey, earlier: list[str] | None) -> list[str]:
    names = [measured.picture.name for measured in training.pictures]
    if earlier is not None:
        return earlier
    if len(names) < 2:
        raise InputError("Training needs two pictures or more, so that one can be held out to validate on.")
    # Pictures without text would give every model the same score.
    candidates = [measured.picture.name for measured in training.pictures if measured.text]
    candidates = candidates if len(candidates) > 1 else names
    count = min(max(round(_HELD_OUT_SHARE * len(candidates)), 1), _MOST_HELD_OUT)
    return sorted(random.Random(0).sample(candidates, count))


def _dataset_options(found: Survey, data: Path, labels: dict) -> dict:
    return labels | dict(
        data_root=str(data), split=found.dataset.split, label_format=found.dataset.label_format
    )


def run(args: argparse.Namespace) -> int:
    config = Config.fromfile(config_path("eaformer_finetune"))
    settings = _settings(args, config.train_cfg.max_iters)
    splits = splits_of(args.data)
    names = [None] if splits == [None] else ["train", "val"] if "val" in splits else ["train"]
    surveys = [
        survey_set(dict(type="TextFolderDataset", data_root=args.data, split=name, **settings["labels"]))
        for name in names
    ]
    raise_problems([problem for found in surveys for problem in found.problems])
    training, validation = surveys[0], surveys[-1]
    if not any(measured.text for measured in training.pictures):
        raise InputError(f"{training.dataset.place} has no text in any label, so there is nothing to learn.")

    train_set, val_set = config.train_dataloader.dataset, config.val_dataloader.dataset
    train_set.update(_dataset_options(training, args.data, settings["labels"]))
    val_set.update(_dataset_options(validation, args.data, settings["labels"]))
    if validation is training:
        settings["held_out"] = _held_out(training, settings.get("held_out"))
        is_held = [measured.picture.name in settings["held_out"] for measured in training.pictures]
        train_set.indices = [index for index, held in enumerate(is_held) if not held]
        val_set.indices = [index for index, held in enumerate(is_held) if held]
        print(f"Holding out {sum(is_held)} of {len(is_held)} pictures to validate on.")
    if training.dataset.label_format:
        print(f"The masks are in label format {training.dataset.label_format}.")
    write_atomically(args.out / _RECORD, json.dumps(settings, indent=2).encode())
    train_set.drawn_masks = str(args.out / "drawn_masks")
    draw_strokes(training, args.out / "drawn_masks")

    config.test_dataloader = config.val_dataloader
    del config.default_hooks["visualization"]  # it would only warn that it is switched off
    config.train_cfg.update(
        max_iters=settings["iters"], val_interval=max(settings["iters"] // _VALIDATIONS, 50)
    )
    config.param_scheduler[0].warmup_iters = min(
        config.param_scheduler[0].warmup_iters, settings["iters"] // 10
    )
    config.merge_from_dict(dict(work_dir=str(args.out), resume=args.resume, log_level="ERROR"))
    runner = Runner.from_cfg(config)
    runner.register_hook(ProgressHook())
    runner.train()

    weights = args.out / BestWeightsHook.FILE
    best = read_header(weights)
    origin = f"from step {best['iteration']}" if int(best["iteration"]) else "still the bundled ones"
    print(f"The best weights score {float(best['score']):.2f} and are {origin}. To use them:")
    print(f"  eaformer predict PICTURES -o MASKS --weights {shlex.quote(str(weights))}")
    return 0
