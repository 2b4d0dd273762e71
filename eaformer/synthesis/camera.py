"""Light, lens, sensor and compression. None of them moves an edge, so the mask stays true."""

import math

import cv2
import numpy as np

from .canvas import Canvas, blend
from .chance import Chance
from .colours import WHITE, any_colour, mix
from .textures import Shape, clouds, colourise, grain, smooth_field, soften, stretch

_LEAST_CONTRAST = 22


def photograph(rng: Chance, canvas: Canvas, clean: bool) -> np.ndarray:
    """The finished picture. A ``clean`` one, such as a screenshot, keeps its sharp edges."""
    image, contrast = canvas.image, canvas.least_contrast
    if clean and rng.happens(0.3):  # pure black and pure white
        image = cv2.normalize(image, image.copy(), 0, 255, cv2.NORM_MINMAX)
    if not clean:
        image, kept = _light(rng, image, contrast)
        contrast *= kept
        if contrast > _LEAST_CONTRAST and rng.happens(0.15):  # in deep shade, or washed out
            kept = rng.log_uniform(max(0.15, 0.7 * _LEAST_CONTRAST / min(contrast, 150)), 0.8)
            lift = rng.choice((0, 0, rng.random())) * 255 * (1 - kept)
            image, contrast = cv2.convertScaleAbs(image, alpha=kept, beta=lift), contrast * kept
        # Pictures without text are no blurrier than the rest, or blur would give the answer away.
        image = _blur(rng, image, min(canvas.smallest_em, 70) if canvas.texts else rng.log_uniform(8, 70))
        if rng.happens(0.75):
            strength = min(rng.log_uniform(0.8, 10), contrast / 6) / 32
            image = cv2.addWeighted(image, 1, grain(rng, canvas.shape), strength, -128 * strength)
        if rng.happens(0.2):
            amount = rng.uniform(0.4, 1.6)
            image = cv2.addWeighted(image, 1 + amount, soften(image, rng.uniform(0.8, 1.8)), -amount, 0)
    if rng.happens(0.5):
        worst = 55 if canvas.smallest_em < 11 or contrast < 30 else 20
        image = _compress(image, rng.randint(worst, 95))
    return image


def _light(rng: Chance, image: np.ndarray, contrast: float) -> tuple[np.ndarray, float]:
    """The lit picture, and the share of contrast that is left where the light is worst."""
    shape, kept = image.shape[:2], 1.0
    most_loss = min(0.65, 1 - _LEAST_CONTRAST / max(contrast, _LEAST_CONTRAST))
    if rng.happens(0.65):
        loss = rng.uniform(0.2, 1) * most_loss
        field = smooth_field(rng, shape, rng.randint(2, 4), rng.randint(2, 4))
        if rng.happens(0.25):  # the edge of a cast shadow, or the dapple under a tree
            if rng.happens(0.4):
                field = cv2.addWeighted(field, 0.6, soften(clouds(rng, shape), 2), 0.4, 0)
            penumbra = rng.log_uniform(2, 20)
            field, loss = stretch(field, 120 - penumbra, 120 + penumbra), loss * 0.8
        lamp = mix(WHITE, any_colour(rng), rng.uniform(0, 0.25))
        light = colourise(field, [channel * (1 - loss) for channel in lamp], lamp)
        # A camera makes up for some of the shade, but pale text must not burn out.
        exposure = 1 + min(rng.uniform(0, 0.5) * loss, contrast / 700)
        image, kept = cv2.multiply(image, light, scale=exposure / max(lamp)), 1 - loss
    room = 1 - (1 - most_loss) / kept
    if room > 0.1 and rng.happens(0.25):  # glare, or haze
        veil = rng.uniform(0.3, 1) * room
        glare = stretch(
            smooth_field(rng, shape, rng.randint(1, 5), rng.randint(1, 5)), rng.uniform(0, 170), 255
        )
        if rng.happens(0.4):
            glare = _highlight(rng, shape)
        blend(image, glare, mix(WHITE, any_colour(rng), 0.15), veil)
        kept *= 1 - veil
    return image, kept


def _highlight(rng: Chance, shape: Shape) -> np.ndarray:
    """The reflection of a flash or a lamp."""
    spread = rng.uniform(0.05, 0.25) * max(shape)
    bells = [
        np.exp(-(((np.arange(n) - rng.uniform(0, n)) / (spread * rng.uniform(0.6, 2))) ** 2)) for n in shape
    ]
    return cv2.convertScaleAbs(np.outer(*bells), alpha=300)


def _blur(rng: Chance, image: np.ndarray, em: float) -> np.ndarray:
    kind = rng.weighted({"none": 18, "lens": 42, "defocus": 15, "motion": 10, "enlarged": 15})
    if kind == "lens":
        return soften(image, rng.uniform(0.35, min(1.1, 0.3 + em * 0.035)))
    if kind == "defocus":
        return soften(image, max(0.4, em * rng.uniform(0.025, 0.085)))
    if kind == "motion":
        reach, angle = min(6, max(0.8, em * rng.uniform(0.04, 0.12))), rng.uniform(0, math.pi)
        middle = math.ceil(reach)
        kernel = np.zeros((2 * middle + 1,) * 2, np.float32)
        for step in np.linspace(-reach, reach, 2 * middle + 1):
            kernel[middle + round(step * math.sin(angle)), middle + round(step * math.cos(angle))] += 1
        return cv2.filter2D(image, -1, kernel / kernel.sum())
    if kind == "enlarged" and em > 10:
        factor, (height, width) = rng.uniform(1.1, min(4, em / 9)), image.shape[:2]
        small = cv2.resize(
            soften(image, 0.3 * factor), (math.ceil(width / factor), math.ceil(height / factor))
        )
        if rng.happens(0.4):
            small = _compress(small, rng.randint(60, 90))
        return cv2.resize(
            small, (width, height), interpolation=rng.choice((cv2.INTER_LINEAR, cv2.INTER_CUBIC))
        )
    return image


def _compress(image: np.ndarray, quality: int) -> np.ndarray:
    _, data = cv2.imencode(
        ".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, quality]
    )
    decoded = cv2.imdecode(data, cv2.IMREAD_COLOR)
    assert decoded is not None
    return cv2.cvtColor(decoded, cv2.COLOR_BGR2RGB)
