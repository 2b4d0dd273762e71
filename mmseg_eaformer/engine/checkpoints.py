"""Checkpoints that survive a kill, a full disk or a run that diverges."""

import math
import shutil
from pathlib import Path
from typing import Any

from mmengine.dist import master_only
from mmengine.hooks import CheckpointHook
from mmengine.runner import Runner, find_latest_checkpoint
from mmseg.registry import HOOKS

from eaformer.errors import InputError
from eaformer.files import write_atomically


def _diverged(what: str, runner: Runner) -> InputError:
    return InputError(
        f"The {what} stopped being finite at iteration {runner.iter + 1}. Nothing was saved since. "
        "Check the data with `eaformer check`, or lower the learning rate."
    )


@HOOKS.register_module()
class SafeCheckpointHook(CheckpointHook):
    """``CheckpointHook`` by iterations, on a local disk. Old ones go only once the new one is whole."""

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

    def after_train_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Any = None
    ) -> None:
        if not math.isfinite(outputs["loss"].item()):
            raise _diverged("loss", runner)
        is_due = self.every_n_train_iters(runner, self.interval, self.save_begin)
        if is_due or (self.save_last and self.is_last_train_iter(runner)):
            if not all(tensor.isfinite().all() for tensor in runner.model.state_dict().values()):
                raise _diverged("weights", runner)
            self._save(runner)

    @master_only
    def _save(self, runner: Runner) -> None:
        path = Path(str(self.out_dir), self.filename_tmpl.format(runner.iter + 1))
        unfinished, surplus = path.with_name(".unfinished"), self._remember(runner)
        runner.logger.info(f"Saving checkpoint at {runner.iter + 1} iterations")
        try:
            runner.save_checkpoint(
                str(unfinished),
                path.name,
                save_optimizer=self.save_optimizer,
                save_param_scheduler=self.save_param_scheduler,
                by_epoch=False,
            )
            (unfinished / path.name).replace(path)
        except OSError as error:
            raise OSError(
                error.errno, f"{error.strerror}. Earlier checkpoints are intact", str(path)
            ) from error
        finally:
            shutil.rmtree(unfinished, ignore_errors=True)
        self.last_ckpt = str(path)
        write_atomically(Path(runner.work_dir, "last_checkpoint"), bytes(path))
        if surplus is not None:
            path.with_name(self.filename_tmpl.format(surplus)).unlink(missing_ok=True)

    def _remember(self, runner: Runner) -> int | None:
        """Note this step in the checkpoint to come, and return the step that it pushes out."""
        if self.max_keep_ckpts <= 0:
            return None
        kept = self.keep_ckpt_ids
        surplus = kept[0] if len(kept) == self.max_keep_ckpts else None
        kept.append(runner.iter + 1)
        runner.message_hub.update_info("keep_ckpt_ids", list(kept))
        return surplus
