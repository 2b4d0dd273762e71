"""Validating as `eaformer predict` predicts, and keeping the best weights for it."""

import copy
import sys
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from mmengine.dist import master_only
from mmengine.hooks import Hook
from mmengine.model import revert_sync_batchnorm
from mmengine.runner import Runner, ValLoop
from mmengine.structures import PixelData
from mmseg.registry import HOOKS, LOOPS

from eaformer.errors import InputError
from eaformer.prediction.predictor import Predictor
from eaformer.prediction.weights import read_weights

from ..deploy.calibration import CALIBRATION_CROPS
from ..deploy.graphs import bundled_graphs, with_graphs, with_int8
from ..deploy.weights import save_weights, weights_of
from ..models import EAFormer


def _model(runner: Runner) -> EAFormer:
    return getattr(runner.model, "module", runner.model)


def _rgb(bgr_planes: torch.Tensor) -> np.ndarray:
    return np.ascontiguousarray(bgr_planes.flip(0).permute(1, 2, 0).numpy(), np.uint8)


def headline_score(metrics: dict[str, float]) -> float:
    """fgIoU for masks, the F-score for polygons, and their mean for a set with both."""
    return fmean(metrics[name] for name in ("fgIoU", "PolygonFscore") if name in metrics)


@LOOPS.register_module()
class PredictorValLoop(ValLoop):
    """Scores ``Predictor``'s masks, with its choice of scales, not those of one pass."""

    def run(self) -> dict:
        model = revert_sync_batchnorm(copy.deepcopy(_model(self.runner))).eval()
        self._predictor = Predictor(model, next(model.parameters()).device)
        return super().run()

    def run_iter(self, idx: int, data_batch: dict) -> None:
        self.runner.call_hook("before_val_iter", batch_idx=idx, data_batch=data_batch)
        samples = data_batch["data_samples"]
        for bgr, sample in zip(data_batch["inputs"], samples, strict=True):
            mask = self._predictor(_rgb(bgr)).mask
            sample.pred_sem_seg = PixelData(data=torch.from_numpy(mask // 255)[None])
        self.evaluator.process(data_samples=samples, data_batch=data_batch)
        self.runner.call_hook("after_val_iter", batch_idx=idx, data_batch=data_batch, outputs=samples)


@HOOKS.register_module()
class BestWeightsHook(Hook):
    """Keeps the best weights so far in ``model.safetensors``, those that the run starts from included."""

    priority = "LOW"
    FILE = "model.safetensors"

    def before_train_epoch(self, runner: Runner) -> None:
        runner.val_loop.run()

    @master_only
    def after_val_epoch(self, runner: Runner, metrics: dict[str, float] | None = None) -> None:
        path, score = Path(runner.work_dir, self.FILE), headline_score(metrics or {})
        # The score is in the file itself, so the two cannot disagree after a crash.
        if path.exists() and score <= float(read_weights(path).notes.get("score", "-inf")):
            return
        weights = weights_of(runner.cfg.model, _model(runner).state_dict())
        notes = {"score": repr(score), "iteration": str(runner.iter)}
        save_weights(replace(weights, notes=notes, graphs=bundled_graphs(weights)), path)

    @master_only
    def after_train(self, runner: Runner) -> None:
        """Calibrate the best weights for int8, on training crops."""
        path, dataset = Path(runner.work_dir, self.FILE), runner.train_dataloader.dataset
        if "strokes.int8" in (weights := read_weights(path)).graphs:
            return
        indices = np.linspace(0, len(dataset) - 1, CALIBRATION_CROPS).astype(int).tolist()
        crops = (_rgb(dataset[index]["inputs"]) for index in indices)
        try:
            save_weights(with_int8(with_graphs(weights), crops), path)
        except InputError as error:
            print(f"{path} is saved without int8, and so predicts more slowly. {error}", file=sys.stderr)
