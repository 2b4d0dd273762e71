"""Train the network that corrects the classical fill of erased text, and export it as OUT/filler.onnx.

    python tools/train_filler.py --photos DIR --fonts DIR --drawings DIR -o OUT --minutes 8

Run it again to go on after an interruption. The result belongs in eaformer/editing/.
The export needs a recent torch; 2.13 was tried.
"""

import argparse
import io
import time
from collections import deque
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from eaformer.editing.filler import STRIDE
from eaformer.editing.interpolation import interpolate
from eaformer.files import write_atomically
from eaformer.images.morphology import dilate_round
from eaformer.images.pictures import find_pictures, read_picture
from eaformer.synthesis.generator import SceneGenerator, sample_seed

CROP, BATCH = 80, 16
USES = 3  # of each example, since making one takes as long as learning from it
SCENES, SCENE_SET = 900, 71  # tools/score_erasing.py draws other sets
LARGEST_PHOTO = 640  # pixels a side, which bounds the memory
LEARNING_RATE = 0.012
SAVE_EVERY = 500  # steps


def conv(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> nn.Module:
    layer = nn.Conv2d(inputs, outputs, 2 + stride, stride, dilation, dilation, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU())


class Filler(nn.Module):
    """A U-Net. In: the classical fill in RGB from 0 to 255, and the hole. Out: the corrected RGB.

    It sees detail relative to the local contrast and answers in the same unit, so flat grounds stay flat.
    """

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [conv(4, 16, 2), nn.Sequential(conv(16, 32, 2), conv(32, 32)), conv(32, 64, 2)]
        )
        self.middle = nn.ModuleList([conv(64, 64), conv(64, 64, dilation=2)])
        self.lift = nn.ModuleList([nn.Conv2d(64, 32, 1), nn.Conv2d(32, 16, 1)])
        self.up = nn.ModuleList([conv(32, 32), conv(16, 16)])
        self.last = nn.ConvTranspose2d(16, 3, 4, 2, 1)
        nn.init.zeros_(self.last.weight)

    def forward(self, filled_and_hole: Tensor) -> Tensor:
        filled, hole = filled_and_hole[:, :3], filled_and_hole[:, 3:]
        detail = filled - enlarged(functional.avg_pool2d(filled, STRIDE), STRIDE)
        contrast = functional.avg_pool2d(detail.abs(), STRIDE).mean(1, keepdim=True)
        contrast = enlarged(functional.avg_pool2d(contrast, 3, 1, 1, count_include_pad=False), STRIDE)
        x, skips = torch.cat([detail / (contrast + 2), 2 * hole], 1), []
        with torch.autocast("cpu", torch.bfloat16, enabled=self.training):
            for layer in self.down:
                skips.append(x := layer(x))
            for layer in self.middle:
                x = x + layer(x)
            for lift, layer, skip in zip(self.lift, self.up, skips[1::-1], strict=True):
                x = layer(functional.interpolate(lift(x), scale_factor=2) + skip)
            x = self.last(x)
        return filled + x.float() * (contrast * hole)


def enlarged(x: Tensor, factor: int) -> Tensor:
    return functional.interpolate(x, scale_factor=factor, mode="bilinear")


class Examples:
    """Holes in the shape of generated text, over photos, scenes without their text, and line art."""

    def __init__(
        self, photos: Path, fonts: Path | None, drawings: Path | None, scenes: int, seed: int
    ) -> None:
        self.rng = np.random.default_rng(seed)
        generator = SceneGenerator((192, 192), photos, fonts, drawings)
        drawn = [generator.generate(sample_seed(SCENE_SET, n), False, with_clean=True) for n in range(scenes)]
        self.letters = [scene.mask > 0 for scene in drawn if scene.mask.mean() > 0.02]
        self.scenes = [np.asarray(scene.clean) for scene in drawn]
        self.recent: deque[np.ndarray] = deque(maxlen=1000)
        self.photos = []
        for path in self.rng.permutation(np.array(find_pictures(photos)))[: 2 * scenes]:
            photo = read_picture(path)
            scale = min(LARGEST_PHOTO / max(photo.shape), 1)
            photo = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            # A large photo has more to learn from.
            self.photos += [photo] * (photo.size // 200_000 + 1) * (min(photo.shape[:2]) >= CROP)

    def _crop(self, pictures: list[np.ndarray]) -> np.ndarray:
        picture = pictures[self.rng.integers(len(pictures))]
        y, x = self.rng.integers(np.array(picture.shape[:2]) - CROP + 1)
        return picture[y : y + CROP, x : x + CROP]

    def _line_art(self) -> np.ndarray:
        rng = self.rng
        art = np.full((CROP, CROP, 3), rng.integers(256, size=3), np.uint8)
        for _ in range(rng.integers(1, 5)):
            colour, width = rng.integers(256, size=3).tolist(), int(rng.choice([-1, 1, 1, 2, 3, 5]))
            # Ellipses of every size give straight lines, curves and the borders of areas.
            axes, angle = rng.uniform(10, 300) * rng.uniform(0.5, 1, 2), rng.uniform(0, 2 * np.pi)
            centre = rng.uniform(0, CROP, 2) + axes[0] * np.array([np.cos(angle), np.sin(angle)])
            cv2.ellipse(
                art, (centre.tolist(), (2 * axes).tolist(), np.degrees(angle)), colour, width, cv2.LINE_AA
            )
        return art

    def _hole(self) -> np.ndarray:
        while True:
            hole = dilate_round(
                np.ascontiguousarray(self._crop(self.letters)), int(self.rng.choice([1, 2, 2, 3, 4, 6]))
            )
            if 0.08 < hole.mean() < 0.7:
                return hole

    def _example(self) -> np.ndarray:
        """(CROP, CROP, 7): the classical fill, the hole, and the right answer."""
        rng, hole, kind = self.rng, self._hole(), self.rng.random()
        ground = self._line_art() if kind < 0.12 else self._crop(self.scenes if kind < 0.4 else self.photos)
        ground = ground[..., rng.permutation(3)].astype(np.float32, order="C")
        seen = ground
        if (
            rng.random() < 0.25
        ):  # a hole is often a little too tight, and a trace of the letters lies round it
            trace = cv2.GaussianBlur(hole.astype(np.float32), (0, 0), rng.uniform(0.5, 1.5))[..., None]
            seen = ground + (rng.uniform(0, 255, 3) - ground).astype(np.float32) * trace * rng.uniform(0, 0.5)
        return np.dstack([interpolate(seen, hole), hole, ground])

    def batch(self) -> tuple[Tensor, Tensor]:
        self.recent.extend(self._example() for _ in range(BATCH // USES))
        chosen = self.rng.integers(len(self.recent), size=BATCH)
        turned = [np.rot90(self.recent[index], int(self.rng.integers(4))) for index in chosen]
        examples = torch.from_numpy(np.stack(turned)).permute(0, 3, 1, 2)
        inputs, answers = (
            part.contiguous(memory_format=torch.channels_last) for part in examples.split(4, 1)
        )
        return inputs, answers


class Muon(torch.optim.Optimizer):
    """Momentum with each layer's update made orthogonal (Jordan and others, 2024), for convolutions."""

    def __init__(self, weights: Iterable[Tensor], lr: float) -> None:
        super().__init__(weights, {"lr": lr})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for weight in group["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            update = weight.grad.lerp(momentum.lerp_(weight.grad, 0.05), 0.95).flatten(1)
            update /= update.norm() + 1e-12
            for _ in range(5):  # Newton-Schulz iterations, with the authors' coefficients
                gram = update @ update.T
                update = 3.4445 * update + (2.0315 * gram @ gram - 4.775 * gram) @ update
            weight.mul_(1 - 0.03 * group["lr"]).sub_(update.view(weight.shape), alpha=group["lr"])


def errors(result: Tensor, answers: Tensor, hole: Tensor) -> tuple[Tensor, Tensor]:
    """Each example's mean absolute and root mean square error in its hole."""
    difference, count = (result - answers) * hole, 3 * hole.sum((1, 2, 3))
    return difference.abs().sum((1, 2, 3)) / count, (difference.square().sum((1, 2, 3)) / count + 1).sqrt()


def export(network: Filler, path: Path) -> None:
    sides = {2: STRIDE * torch.export.Dim("rows"), 3: STRIDE * torch.export.Dim("columns")}
    program = torch.onnx.export(
        network.eval().to(memory_format=torch.contiguous_format),  # type: ignore[call-overload]
        (torch.zeros(1, 4, 64, 96),),
        input_names=["filled_and_hole"],
        output_names=["corrected"],
        dynamic_shapes=(sides,),
        opset_version=18,
        dynamo=True,
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    model.ir_version = 8  # the oldest that has this opset, so that older runtimes open it
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        del part.metadata_props[:]  # stack traces, with the paths of this computer
    onnx.checker.check_model(model)
    write_atomically(path, model.SerializeToString())


def train(args: argparse.Namespace) -> None:
    torch.manual_seed(0)
    network = Filler().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    hidden = {id(p): p for p in network.parameters() if p.ndim == 4 and p is not network.last.weight}
    others = [p for p in network.parameters() if id(p) not in hidden]
    optimizers = Muon(hidden.values(), LEARNING_RATE), torch.optim.Adam(others, LEARNING_RATE / 5)
    parts: list[torch.nn.Module | torch.optim.Optimizer] = [network, *optimizers]
    checkpoint = args.out / "checkpoint.pth"
    step, seconds = 0, 0.0
    if checkpoint.exists():
        step, seconds, *states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    examples = Examples(args.photos, args.fonts, args.drawings, args.scenes, seed=step)
    gains = []
    while (progress := seconds / (60 * args.minutes)) < 1:
        started, step = time.process_time(), step + 1
        inputs, answers = examples.batch()
        absolute, squared = errors(network(inputs), answers, inputs[:, 3:])
        before = errors(inputs[:, :3], answers, inputs[:, 3:])[1]
        ((absolute + squared) / (before + 10)).mean().backward()  # or hopeless textures would drown the rest
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = optimizer.defaults["lr"] * min(
                step / 50, 1, 1.5 * (1 - progress)
            )
            optimizer.step()
        network.zero_grad()
        gains.append(20 * (before / squared).log10().mean().item())
        seconds += time.process_time() - started
        if step % SAVE_EVERY == 0 or seconds >= 60 * args.minutes:
            print(
                f"step {step}, {progress:.0%}: {np.mean(gains):+.2f} dB over the classical fill", flush=True
            )
            gains, saved = [], io.BytesIO()
            torch.save([step, seconds, *(part.state_dict() for part in parts)], saved)
            write_atomically(checkpoint, saved.getvalue())
    export(network, args.out / "filler.onnx")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--photos", type=Path, required=True, help="photos without text")
    parser.add_argument("--fonts", type=Path, help="for the generator")
    parser.add_argument("--drawings", type=Path, help="clip art for the generator")
    parser.add_argument(
        "--scenes", type=int, default=SCENES, help="how many to generate; twice as many photos"
    )
    parser.add_argument("--minutes", type=float, default=8, help="of processor time")
    parser.add_argument("-o", "--out", type=Path, required=True)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    train(args)


if __name__ == "__main__":
    main()
