"""A progress bar and a plot of the curves for `eaformer train`."""

import io
import json
from pathlib import Path
from statistics import fmean
from typing import Any

from mmengine.hooks import Hook
from mmengine.runner import Runner
from tqdm import tqdm

from eaformer.files import read_json, write_atomically

from .hooks import headline_score

_STEPS_A_POINT = 20  # one step's loss is too noisy to plot
_CURVES = "curves.json"


def forget_scores(work_dir: Path) -> None:
    """Scores on other labels do not belong on one curve with those to come."""
    if (path := work_dir / _CURVES).exists():
        write_atomically(path, json.dumps(read_json(path) | {"score": []}).encode())


class ProgressHook(Hook):
    """Writes ``curves.png``, and ``curves.json`` with the same points, after each validation."""

    def before_train(self, runner: Runner) -> None:
        self._file = Path(runner.work_dir, _CURVES)
        earlier = read_json(self._file) if self._file.exists() else {"loss": [], "score": []}
        self._curves = {
            "loss": [point for point in earlier["loss"] if point[0] <= runner.iter],
            "score": [point for point in earlier["score"] if point[0] < runner.iter],
        }
        self._losses: list[float] = []
        self._bar = tqdm(total=runner.max_iters, initial=runner.iter, unit="step", disable=None)

    def after_train_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Any = None
    ) -> None:
        self._bar.update()
        self._losses.append(outputs["loss"].item())
        if len(self._losses) == _STEPS_A_POINT or runner.iter + 1 == runner.max_iters:
            self._curves["loss"].append([runner.iter + 1, fmean(self._losses)])
            self._bar.set_postfix(loss=fmean(self._losses))
            self._losses.clear()

    def after_val_epoch(self, runner: Runner, metrics: dict[str, float] | None = None) -> None:
        assert metrics is not None
        shown = [
            f"{name} {metrics[name]:.2f}"
            for name in ("fgIoU", "PixelPrecision", "WordRecall")
            if name in metrics
        ]
        tqdm.write(f"Step {runner.iter} of {runner.max_iters}: {', '.join(shown)}")
        self._curves["score"].append([runner.iter, headline_score(metrics)])
        write_atomically(self._file, json.dumps(self._curves).encode())
        write_atomically(self._file.with_suffix(".png"), self._plot())

    def after_train(self, runner: Runner) -> None:
        self._bar.close()

    def _plot(self) -> bytes:
        from matplotlib.figure import Figure  # slow to import, and no other command needs it

        figure, png = Figure((10, 4), layout="tight"), io.BytesIO()
        for index, (name, title) in enumerate((("loss", "Training loss"), ("score", "Validation score"))):
            axes = figure.add_subplot(1, 2, index + 1, title=title, xlabel="Step")
            axes.plot(*zip(*self._curves[name], strict=True), marker=".")
        figure.savefig(png, format="png")
        return png.getvalue()
