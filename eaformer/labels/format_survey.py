"""Settling one label format for a whole set of masks. One file alone cannot tell: 255 is text or ignore."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import InputError
from .label_formats import NOISE, TEXTSEG_CLASSES, check_format_name, read_mask
from .masks import IGNORE, TEXT, MaskFile, histogram, read_mask_file, values_in

# Reading a mask checks it against the format, so a sample is enough to choose one.
_SAMPLE_SIZE = 64
_CLEAR_MAJORITY = 0.6
_CLEAR_MAJORITY_IN_PREDICTIONS = 0.75
_CLASS_NUMBERS = {0, 1, 255}

# Kind of file -> its usual and its inverse reading. The first kind that occurs in a set decides.
_READINGS = {
    "numbers": ("0/1", "1/0"),
    "textseg": ("textseg", "textseg"),
    "alpha": ("opaque", "transparent"),
    "colour": ("colour-on-black", "colour-on-white"),
    "grey": ("white-on-black", "black-on-white"),
}
_LABEL_OPTION = "label_format= in a config, or --label-format on the command line"


@dataclass(frozen=True)
class _Survey:
    path: Path
    kind: str
    has_255: bool
    background_share: dict[str, float]  # under each reading


def choose_label_format(
    masks: Sequence[Path], given: str | None = None, other_splits: Sequence[Path] = ()
) -> str | None:
    """The given format, checked, or else the one in which text is clearly the rarer class.

    The masks of other splits settle what these leave open, and must not contradict them.
    """
    if given is not None:
        _confirm(masks, given)
        return given
    return _settle(masks, other_splits) if masks else None


def _settle(masks: Sequence[Path], other_splits: Sequence[Path]) -> str:
    kind, surveys = _survey_set(masks)
    if fixed := _format_without_inverse(kind, surveys, _LABEL_OPTION):
        return fixed
    own = _clear_reading(kind, surveys)
    other_kind, other_surveys = _survey_set(other_splits) if other_splits else (kind, [])
    others = _clear_reading(kind, other_surveys) if other_surveys and other_kind == kind else None
    if own and others and own != others:
        raise InputError(
            f"Masks such as {masks[0]} look {own!r}, but others such as {other_splits[0]} look {others!r}. "
            f"Save them all one way, or name the format with {_LABEL_OPTION}."
        )
    if settled := own or others:
        return settled
    usual, inverse = _READINGS[kind]
    raise InputError(
        f"The masks, such as {masks[0]}, do not show which part is text: neither is clearly the rarer. "
        f"Name the format, probably {usual!r} or {inverse!r}, with {_LABEL_OPTION}."
    )


def settle_prediction_format(masks: Sequence[Path]) -> str:
    """As for labels, but a poor tool may mark most pixels or all of them, and may give soft values."""
    kind, surveys = _survey_set(masks)
    if fixed := _format_without_inverse(kind, surveys, "--predicted-format"):
        return fixed
    usual, inverse = _READINGS[kind]
    if _CLEAR_MAJORITY_IN_PREDICTIONS < _background_share(inverse, surveys) < 1:
        return inverse
    return "above-127" if kind == "grey" else usual


def _confirm(masks: Sequence[Path], label_format: str) -> None:
    """Refuse a given format under which the set would train on no text, because its text reads as ignore."""
    check_format_name(label_format)
    ignoring = None
    for path in _sample(masks):
        with suppress(InputError):  # reported when the picture is loaded
            values = values_in(read_mask(path, label_format))
            if TEXT in values:
                return
            ignoring = path if IGNORE in values else ignoring
    if ignoring:
        raise InputError(
            f"In label format {label_format!r} masks such as {ignoring} have no text, and their 255 means "
            f"ignore. If 255 is text, name the format 'white-on-black' with {_LABEL_OPTION}."
        )


def _sample(paths: Sequence[Path]) -> Sequence[Path]:
    return paths[:: max(1, -(-len(paths) // _SAMPLE_SIZE))]


def _survey_set(masks: Sequence[Path]) -> tuple[str, list[_Survey]]:
    surveys = list(_survey_readable(_sample(masks)))
    kind = next((kind for kind in _READINGS if any(survey.kind == kind for survey in surveys)), "grey")
    if kind == "numbers" and len(masks) > _SAMPLE_SIZE:
        surveys = list(_survey_readable(masks))  # any one file may hold the 255 that changes the format
    return kind, surveys


def _survey_readable(masks: Sequence[Path]) -> Iterator[_Survey]:
    for path in masks:
        with suppress(InputError):  # reported when the picture is loaded
            yield _survey(path, read_mask_file(path))


def _survey(path: Path, mask: MaskFile) -> _Survey:
    pixels = mask.brightest.size
    codes = histogram(mask.codes(_CLASS_NUMBERS))
    black = histogram(mask.brightest)[: NOISE + 1].sum() / pixels
    white = histogram(mask.darkest)[255 - NOISE :].sum() / pixels
    opaque = 1.0 if mask.alpha is None else np.count_nonzero(mask.alpha > mask.alpha.max() // 2) / pixels
    shares = {
        "numbers": (codes[0] / pixels, codes[1] / pixels),
        "alpha": (1 - opaque, opaque),
        "colour": (black, white),
        "grey": (black, white),
    }
    return _Survey(
        path,
        _kind_of(mask, set(np.flatnonzero(codes).tolist())),
        has_255=bool(codes[255]),
        background_share={
            reading: share
            for kind, pair in shares.items()
            for reading, share in zip(_READINGS[kind], pair, strict=True)
        },
    )


def _kind_of(mask: MaskFile, codes: set[int]) -> str:
    if not mask.lossy:
        if TEXT in codes and codes <= _CLASS_NUMBERS and not _is_drawn_with_a_palette(mask, codes):
            return "numbers"
        if mask.is_grey and 100 in codes and codes <= set(TEXTSEG_CLASSES):
            return "textseg"
    if mask.alpha is not None:
        return "alpha"
    return "colour" if (mask.brightest - mask.darkest).max() > NOISE else "grey"


def _is_drawn_with_a_palette(mask: MaskFile, codes: set[int]) -> bool:
    """Two colours on a black or white ground, whose order in the palette is the encoder's whim."""
    if mask.indices is None or codes == _CLASS_NUMBERS or TEXT in values_in(mask.brightest):
        return False
    second = mask.colours[mask.indices == TEXT][0]
    return bool(second.max() == 0 or second.min() == 255)


def _format_without_inverse(kind: str, surveys: list[_Survey], option: str) -> str | None:
    if kind == "textseg":
        return kind
    with_255 = [survey for survey in surveys if survey.has_255]
    if kind != "numbers" or not with_255:
        return None
    if any(survey.kind == "numbers" for survey in with_255):
        return "0/1/255"
    with_1 = next(survey for survey in surveys if survey.kind == "numbers")
    raise InputError(
        f"{with_1.path} has the value 1 and {with_255[0].path} has 255, which may be text or ignore. "
        f"Save all masks one way, or, if 255 means ignore, name the format '0/1/255' with {option}."
    )


def _background_share(reading: str, surveys: list[_Survey]) -> float:
    # With nothing readable any format will do: loading names the broken files.
    return float(np.mean([survey.background_share[reading] for survey in surveys])) if surveys else 1.0


def _clear_reading(kind: str, surveys: list[_Survey]) -> str | None:
    return next(
        (name for name in _READINGS[kind] if _background_share(name, surveys) > _CLEAR_MAJORITY), None
    )
