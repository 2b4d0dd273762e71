"""Checkpoints that survive a kill, a full disk, a power cut or a run that diverges."""

import hashlib
import io
import shutil
from pathlib import Path
from typing import Any

import torch
from mmengine.dist import master_only
from mmengine.hooks import CheckpointHook
from mmengine.runner import CheckpointLoader, Runner, find_latest_checkpoint
from mmseg.registry import HOOKS

from eaformer.files import replace_durably, write_atomically

from .divergence import LossWatch, check_weights


def _write(runner: Runner, path: Path, iteration: int, **contents: bool) -> None:
    """``runner.save_checkpoint``, whole or not at all. What a kill leaves behind goes with the next save."""
    unfinished = path.with_name(".unfinished")
    meta = dict(epoch=runner.epoch, iter=iteration)
    try:
        runner.save_checkpoint(str(unfinished), path.name, meta=meta, by_epoch=False, **contents)
        replace_durably(unfinished / path.name, path)
    except OSError as error:
        raise OSError(error.errno, f"{error.strerror}. Earlier checkpoints are intact", str(path)) from error
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)


@HOOKS.register_module()
class SafeCheckpointHook(CheckpointHook):
    """``CheckpointHook`` by iterations, on a local disk. Old files go only once the new ones are whole.

    It replaces each of mmengine's three ways of saving, which delete first and then write in place.
    """

    _default_greater_keys = [*CheckpointHook._default_greater_keys, "IoU", "Fscore", "recall"]

    def __init__(self, by_epoch: bool = False, **options: Any) -> None:
        if by_epoch:
            raise ValueError(
                "SafeCheckpointHook counts iterations. For epochs, use mmengine's CheckpointHook."
            )
        super().__init__(by_epoch=False, **options)

    def before_run(self, runner: Runner) -> None:
        # mmengine would resume from `load_from`, but a weights file only says where a run starts.
        if runner._resume and str(runner._load_from).endswith(".safetensors"):
            if latest := find_latest_checkpoint(runner.work_dir):
                runner._load_from = latest
            else:
                runner._resume = False

    def before_train(self, runner: Runner) -> None:
        super().before_train(runner)
        self._loss_watch = LossWatch(runner)

    def after_train_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Any = None
    ) -> None:
        self._loss_watch.check(outputs["loss"].item(), runner.iter + 1)
        super().after_train_iter(runner, batch_idx, data_batch, outputs)

    def _save_checkpoint_with_step(self, runner: Runner, step: int, meta: dict | None = None) -> None:
        check_weights(runner, step)
        self._save_resumable(runner, step)

    @master_only
    def _save_resumable(self, runner: Runner, step: int) -> None:
        path, surplus = self._path(step), self._remember(runner, step)
        _write(
            runner,
            path,
            step,
            save_optimizer=self.save_optimizer,
            save_param_scheduler=self.save_param_scheduler,
        )
        self.last_ckpt = str(path)
        write_atomically(Path(runner.work_dir, "last_checkpoint"), bytes(path), durable=True)
        if surplus is not None:
            self._path(surplus).unlink(missing_ok=True)

    def _path(self, step: int, prefix: str = "") -> Path:
        return Path(str(self.out_dir), prefix + self.filename_tmpl.format(step))

    def _remember(self, runner: Runner, step: int) -> int | None:
        """Note this step in the checkpoint to come, and return the step that it pushes out."""
        if self.max_keep_ckpts <= 0 or step in self.keep_ckpt_ids:
            return None
        kept = self.keep_ckpt_ids
        surplus = kept[0] if len(kept) == self.max_keep_ckpts else None
        kept.append(step)
        runner.message_hub.update_info("keep_ckpt_ids", list(kept))
        return surplus

    @master_only
    def _save_best_checkpoint(self, runner: Runner, metrics: dict) -> None:
        if not self.save_best or self.out_dir is None:  # the folder is set when training starts
            return
        if "auto" in self.key_indicators:
            self._init_rule(self.rules, [next(iter(metrics))])
        improved = [name for name in self.key_indicators if self._has_improved(runner, name, metrics)]
        if not improved:
            return
        check_weights(runner, runner.iter)
        beaten = [self._save_best(runner, name, metrics[name]) for name in improved]
        self._save_resumable(runner, runner.iter)  # so that a resumed run knows the scores to beat
        for path in filter(None, beaten):
            path.unlink(missing_ok=True)

    def _note(self, kind: str, metric: str) -> str:
        """The name under which mmengine keeps the best ``'score'`` or ``'ckpt'`` in a checkpoint."""
        return f"best_{kind}" if len(self.key_indicators) == 1 else f"best_{kind}_{metric}"

    def _has_improved(self, runner: Runner, metric: str, metrics: dict) -> bool:
        if metrics.get(metric) is None:
            runner.logger.warning(f"save_best names {metric}, but the scores are {', '.join(metrics)}.")
            return False
        worst = self.init_value_map[self.rules[self.key_indicators.index(metric)]]
        best = runner.message_hub.runtime_info.get(self._note("score", metric), worst)
        return self.is_better_than[metric](metrics[metric], best)

    def _save_best(self, runner: Runner, metric: str, score: float) -> Path | None:
        """Save the weights, and return the file that they beat."""
        path = self._path(runner.iter, f"best_{metric}_".replace("/", "_"))
        earlier = Path(runner.message_hub.runtime_info.get(self._note("ckpt", metric), path)).name
        runner.message_hub.update_info(self._note("score", metric), score)
        runner.message_hub.update_info(self._note("ckpt", metric), str(path))
        _write(runner, path, runner.iter, save_optimizer=False, save_param_scheduler=False)
        runner.logger.info(f"The best checkpoint so far, with {metric} {score:.4f}, is {path.name}")
        if len(self.key_indicators) == 1:
            self.best_ckpt_path = str(path)
        else:
            self.best_ckpt_path_dict[metric] = str(path)
        # Only in this folder: a run that was resumed from elsewhere leaves the other run's file alone.
        return path.with_name(earlier) if earlier != path.name else None

    @master_only
    def _publish_model(self, runner: Runner, ckpt_path: str) -> None:
        checkpoint, data = CheckpointLoader.load_checkpoint(ckpt_path, "cpu"), io.BytesIO()
        torch.save({key: checkpoint[key] for key in self.published_keys or () if key in checkpoint}, data)
        digest = hashlib.sha256(data.getbuffer()).hexdigest()[:8]
        path = Path(ckpt_path).with_name(f"{Path(ckpt_path).stem}-{digest}.pth")
        write_atomically(path, data.getvalue(), durable=True)
        runner.logger.info(f"{ckpt_path} is published as {path.name}")
