"""A fine-tuning run, from a folder of labelled pictures to the best weights."""

from dataclasses import dataclass
from pathlib import Path

from mmengine import Config
from mmengine.runner import CheckpointLoader, Runner, find_latest_checkpoint

from eaformer.errors import InputError
from eaformer.labels.layout import require_outside
from eaformer.prediction.weights import read_weights

from ..config_files import config_path
from .best_score import score_again, validation_digest
from .drawn_masks import draw_strokes
from .hooks import BestWeightsHook
from .progress import ProgressHook, forget_scores
from .record import open_record
from .splitting import Say, split_data

_VALIDATIONS = 5  # in a run
_LEAST_VALIDATION_INTERVAL = 50  # steps, so that a short run is not mostly validation
_MOST_WARM_UP = 0.1  # of a run


@dataclass(frozen=True)
class BestWeights:
    path: Path
    score: float
    step: int  # 0 for the weights that the run started from


def tune(
    data: Path, work_dir: Path, iters: int | None, resume: bool, labels: dict[str, str], say: Say
) -> BestWeights:
    """``labels`` holds label options of the data set. ``say`` is given each message for the user."""
    if iters is not None and iters < 1:
        raise InputError(f"--iters must be 1 or more, not {iters}.")
    require_outside(work_dir, data)
    config = Config.fromfile(config_path("eaformer_finetune"))
    record = open_record(work_dir, data, resume, config.train_cfg.max_iters)
    if checkpoint := find_latest_checkpoint(str(work_dir)):
        # It fits the model that the run began with, whichever is bundled now.
        earlier = Config.fromstring(CheckpointLoader.load_checkpoint(checkpoint, "cpu")["meta"]["cfg"], ".py")
        config.model, config.optim_wrapper = earlier.model, earlier.optim_wrapper
    record.iters, record.labels = iters or record.iters, record.labels | labels
    training, validation = split_data(data, record, say)
    if label_format := training.options["label_format"]:
        say(f"The masks are in label format {label_format}.")

    weights, digest = work_dir / BestWeightsHook.FILE, validation_digest(validation.survey)
    if weights.exists() and digest != record.validation_digest:
        score, copy = score_again(weights, validation.survey)
        forget_scores(work_dir)
        say(
            f"On the validation labels as they are now, the best weights so far score {score:.2f}. "
            f"A copy of them stays in {copy}."
        )
    record.validation_digest = digest
    record.save(work_dir)  # only now, so that a run killed before this point scores the weights again
    drawn_masks = work_dir / "drawn_masks"
    draw_strokes(training.survey, drawn_masks)

    config.train_dataloader.dataset.update(training.options, drawn_masks=str(drawn_masks))
    config.val_dataloader.dataset.update(validation.options)
    _train(config, record.iters, work_dir, resume)
    notes = read_weights(weights).notes
    return BestWeights(weights, float(notes["score"]), int(notes["iteration"]))


def _train(config: Config, iters: int, work_dir: Path, resume: bool) -> None:
    config.test_dataloader = config.val_dataloader
    del config.default_hooks["visualization"]  # it would only warn that it is switched off
    config.train_cfg.update(
        max_iters=iters, val_interval=max(iters // _VALIDATIONS, _LEAST_VALIDATION_INTERVAL)
    )
    schedule = config.param_scheduler[0]
    schedule.warmup_iters = min(schedule.warmup_iters, int(_MOST_WARM_UP * iters))
    config.merge_from_dict(dict(work_dir=str(work_dir), resume=resume, log_level="ERROR"))
    runner = Runner.from_cfg(config)
    runner.register_hook(ProgressHook())
    runner.train()
