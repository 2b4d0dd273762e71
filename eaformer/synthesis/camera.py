"""Light, lens, sensor and compression. None of them moves an edge, so the mask stays true."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

import cv2
import numpy as np

from .canvas import Canvas, blend, difference
from .chance import Chance
from .colours import WHITE, any_colour, mix
from .textures import Shape, clouds, colourise, grain, smooth_field, soften, stretch

_LEAST_CONTRAST = 22  # levels between a letter and its ground, below which light and noise must not push it
VISIBLE_CHANGE = 4  # levels; a smaller change cannot be seen, even on a flat ground
Step = Callable[[np.ndarray], np.ndarray]


@dataclass
class Camera:
    """Steps whose random values are fixed, so that a scene can be taken with its text and without."""

    light: list[Step] = field(default_factory=list)
    lens: list[Step] = field(default_factory=list)
    sensor: list[Step] = field(default_factory=list)
    spread: list[Step] = field(default_factory=list)  # how lens and sharpening spread a change to a pixel

    def expose(self, image: np.ndarray) -> np.ndarray:
        return _through(self.light, image)

    def develop(self, exposed: np.ndarray) -> np.ndarray:
        return _through(self.lens + self.sensor, exposed)

    def changed(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """1 where two exposed pictures will look different, leaving aside the ringing of JPEG."""
        change = _through(self.spread, difference(first, second))
        return cv2.threshold(change, VISIBLE_CHANGE - 1, 1, cv2.THRESH_BINARY)[1]


def _through(steps: Iterable[Step], image: np.ndarray) -> np.ndarray:
    for step in steps:
        image = step(image)
    return image


def choose_camera(rng: Chance, canvas: Canvas, digital: bool) -> Camera:
    """A camera that the scene's weakest text can bear. A ``digital`` picture keeps its sharp edges."""
    camera, contrast = Camera(), canvas.least_contrast
    if digital and rng.happens(0.3):  # pure black and pure white
        darkest, lightest = int(canvas.image.min()), int(canvas.image.max())
        camera.light.append(partial(stretch, low=darkest, high=max(lightest, darkest + 1)))
    if not digital:
        contrast *= _add_light(rng, camera, canvas.shape, contrast)
        if contrast > _LEAST_CONTRAST and rng.happens(0.15):  # in deep shade, or washed out
            kept = rng.log_uniform(max(0.15, 0.7 * _LEAST_CONTRAST / min(contrast, 150)), 0.8)
            lift = rng.choice((0, 0, rng.random())) * 255 * (1 - kept)
            camera.light.append(partial(cv2.convertScaleAbs, alpha=kept, beta=lift))
            contrast *= kept
        # Pictures without text are no blurrier than the rest, or blur would give the answer away.
        em = min(canvas.smallest_em, 70) if canvas.texts else rng.log_uniform(8, 70)
        _add_blur(rng, camera, canvas.shape, em)
        if rng.happens(0.75):
            strength, noise = min(rng.log_uniform(0.8, 10), contrast / 6) / 32, grain(rng, canvas.shape)
            camera.sensor.append(lambda image: cv2.addWeighted(image, 1, noise, strength, -128 * strength))
        if rng.happens(0.2):  # sharpening, which leaves a halo
            amount, blur = rng.uniform(0.4, 1.6), partial(soften, sigma=rng.uniform(0.8, 1.8))
            camera.sensor.append(lambda image: cv2.addWeighted(image, 1 + amount, blur(image), -amount, 0))
            camera.spread.append(lambda part: cv2.max(part, cv2.convertScaleAbs(blur(part), alpha=amount)))
    if rng.happens(0.5):
        worst = 55 if canvas.smallest_em < 11 or contrast < 30 else 20
        camera.sensor.append(partial(_compress, quality=rng.randint(worst, 95)))
    return camera


def _add_light(rng: Chance, camera: Camera, shape: Shape, contrast: float) -> float:
    """Returns the share of contrast that is left where the light is worst."""
    kept = 1.0
    most_loss = min(0.65, 1 - _LEAST_CONTRAST / max(contrast, _LEAST_CONTRAST))
    if rng.happens(0.65):
        loss = rng.uniform(0.2, 1) * most_loss
        shade = smooth_field(rng, shape, rng.randint(2, 4), rng.randint(2, 4))
        if rng.happens(0.25):  # the edge of a cast shadow, or the dapple under a tree
            if rng.happens(0.4):
                shade = cv2.addWeighted(shade, 0.6, soften(clouds(rng, shape), 2), 0.4, 0)
            penumbra = rng.log_uniform(2, 20)
            shade, loss = stretch(shade, 120 - penumbra, 120 + penumbra), loss * 0.8
        lamp = mix(WHITE, any_colour(rng), rng.uniform(0, 0.25))
        light = colourise(shade, [channel * (1 - loss) for channel in lamp], lamp)
        # A camera makes up for some of the shade, but pale text must not burn out.
        exposure = 1 + min(rng.uniform(0, 0.5) * loss, contrast / 700)
        camera.light.append(lambda image: cv2.multiply(image, light, scale=exposure / max(lamp)))
        kept = 1 - loss
    room = 1 - (1 - most_loss) / kept
    if room > 0.1 and rng.happens(0.25):  # glare, or haze
        veil = rng.uniform(0.3, 1) * room
        glare = stretch(
            smooth_field(rng, shape, rng.randint(1, 5), rng.randint(1, 5)), rng.uniform(0, 170), 255
        )
        if rng.happens(0.4):
            glare = _highlight(rng, shape)
        tint = mix(WHITE, any_colour(rng), 0.15)
        camera.light.append(lambda image: blend(image.copy(), glare, tint, veil))
        kept *= 1 - veil
    return kept


def _highlight(rng: Chance, shape: Shape) -> np.ndarray:
    """The reflection of a flash or a lamp."""
    spread = rng.uniform(0.05, 0.25) * max(shape)
    bells = [
        np.exp(-(((np.arange(n) - rng.uniform(0, n)) / (spread * rng.uniform(0.6, 2))) ** 2)) for n in shape
    ]
    return cv2.convertScaleAbs(np.outer(*bells), alpha=300)


def _add_blur(rng: Chance, camera: Camera, shape: Shape, em: float) -> None:
    kind = rng.weighted({"none": 18, "lens": 42, "defocus": 15, "motion": 10, "enlarged": 15})
    steps: list[Step] = []
    if kind == "lens":
        steps = [partial(soften, sigma=rng.uniform(0.35, min(1.1, 0.3 + em * 0.035)))]
    elif kind == "defocus":
        steps = [partial(soften, sigma=max(0.4, em * rng.uniform(0.025, 0.085)))]
    elif kind == "motion":
        reach, angle = min(6, max(0.8, em * rng.uniform(0.04, 0.12))), rng.uniform(0, math.pi)
        middle = math.ceil(reach)
        kernel = np.zeros((2 * middle + 1,) * 2, np.float32)
        for step in np.linspace(-reach, reach, 2 * middle + 1):
            kernel[middle + round(step * math.sin(angle)), middle + round(step * math.cos(angle))] += 1
        steps = [partial(cv2.filter2D, ddepth=-1, kernel=kernel / kernel.sum())]
    elif kind == "enlarged" and em > 10:
        factor, method = rng.uniform(1.1, min(4, em / 9)), rng.choice((cv2.INTER_LINEAR, cv2.INTER_CUBIC))
        steps = [
            partial(soften, sigma=0.3 * factor),
            partial(cv2.resize, dsize=[math.ceil(side / factor) for side in shape[::-1]]),
            partial(cv2.resize, dsize=shape[::-1], interpolation=method),
        ]
    camera.lens, camera.spread = list(steps), steps
    if kind == "enlarged" and steps and rng.happens(0.4):  # it was saved while it was small
        camera.lens.insert(-1, partial(_compress, quality=rng.randint(60, 90)))


def _compress(image: np.ndarray, quality: int) -> np.ndarray:
    _, data = cv2.imencode(
        ".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, quality]
    )
    decoded = cv2.imdecode(data, cv2.IMREAD_COLOR)
    assert decoded is not None
    return cv2.cvtColor(decoded, cv2.COLOR_BGR2RGB)
