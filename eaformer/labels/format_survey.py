"""Settling one label format for a whole set of masks. One file alone cannot tell: 255 is text or ignore."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import InputError
from .label_formats import NOISE, TEXTSEG_CLASSES, check_format_name, to_labels
from .masks import IGNORE, TEXT, MaskFile, histogram, read_mask_file, values_in
from .threads import read_each

Read = Callable[[Path], MaskFile]

# Reading a mask checks it against the format, so a sample is enough to choose one.
_SAMPLE_SIZE = 64
_SAMPLE_OF_OTHER_SPLITS = 16
# Shares of the pixels.
_CLEAR_MAJORITY = 0.6  # the background of a whole set
_VAST_MAJORITY = 0.75  # more than even a tight crop of bold letters has of text
_WHOLE_BORDER = 0.9  # text touches the border here and there, while the background runs all round it
_FILES_NAMED = 5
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
    masks: Sequence[Path],
    given: str | None = None,
    other_splits: Sequence[Path] = (),
    read: Read = read_mask_file,
) -> str | None:
    """The given format, checked, or else the one in which text is clearly the rarer class.

    The masks of other splits settle what these leave open, and must not contradict them.
    """
    if given is not None:
        _confirm(masks, given, read)
        return given
    return _settle(masks, other_splits, read) if masks else None


def inversion(labels: np.ndarray, label_format: str | None, path: Path) -> str | None:
    """A message if a mask seems to have text and background the other way round than its set."""
    if not any(label_format in pair and len(set(pair)) > 1 for pair in _READINGS.values()):
        return None
    share = np.count_nonzero(labels) / labels.size
    border = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
    if share <= (0.5 if border.mean() > _WHOLE_BORDER else _VAST_MAJORITY):
        return None
    return (
        f"{path} looks inverted: in the set's label format {label_format!r}, {share:.0%} of it is text. "
        f"Invert it or, if that is right, name the format with {_LABEL_OPTION}."
    )


def _settle(masks: Sequence[Path], other_splits: Sequence[Path], read: Read) -> str:
    kind, surveys = _survey_set(masks, read)
    if fixed := _format_without_inverse(kind, surveys, _LABEL_OPTION):
        return fixed
    own = _clear_reading(kind, surveys)
    other_kind, other_surveys = _survey_set(_sample(other_splits, _SAMPLE_OF_OTHER_SPLITS), read_mask_file)
    others = _clear_reading(kind, other_surveys) if other_surveys and other_kind == kind else None
    if own and others and own != others:
        raise InputError(
            f"Masks such as {masks[0]} look {own!r}, but others such as {other_splits[0]} look {others!r}. "
            f"Save them all one way, or name the format with {_LABEL_OPTION}."
        )
    if settled := own or others:
        return settled
    usual, inverse = _READINGS[kind]
    one_way, other_way = (
        [str(survey.path) for survey in surveys if survey.background_share[reading] > _VAST_MAJORITY]
        for reading in (usual, inverse)
    )
    if one_way and other_way:
        raise InputError(
            f"Masks such as {', '.join(one_way[:_FILES_NAMED])} look {usual!r}, but "
            f"{', '.join(other_way[:_FILES_NAMED])} look inverted: {inverse!r}. Save them all one way."
        )
    raise InputError(
        f"The masks, such as {masks[0]}, do not show which part is text: neither is clearly the rarer. "
        f"Name the format, probably {usual!r} or {inverse!r}, with {_LABEL_OPTION}."
    )


def settle_prediction_format(masks: Sequence[Path], read: Read = read_mask_file) -> str:
    """As for labels, but a poor tool may mark most pixels or all of them, and may give soft values."""
    kind, surveys = _survey_set(masks, read)
    if fixed := _format_without_inverse(kind, surveys, "--predicted-format"):
        return fixed
    usual, inverse = _READINGS[kind]
    if _VAST_MAJORITY < _background_share(inverse, surveys) < 1:
        return inverse
    return "above-127" if kind == "grey" else usual


def _confirm(masks: Sequence[Path], label_format: str, read: Read) -> None:
    """Refuse a given format under which the set would train on no text, because its text reads as ignore."""
    check_format_name(label_format)
    ignoring = None
    for path in _sample(masks):
        with suppress(InputError):  # reported when the picture is loaded
            values = values_in(to_labels(read(path), label_format, path))
            if TEXT in values:
                return
            ignoring = path if IGNORE in values else ignoring
    if ignoring:
        raise InputError(
            f"In label format {label_format!r} masks such as {ignoring} have no text, and their 255 means "
            f"ignore. If 255 is text, name the format 'white-on-black' with {_LABEL_OPTION}."
        )


def _sample(paths: Sequence[Path], size: int = _SAMPLE_SIZE) -> Sequence[Path]:
    return paths[:: max(1, -(-len(paths) // size))]


def _survey_set(masks: Sequence[Path], read: Read) -> tuple[str, list[_Survey]]:
    def survey_readable(paths: Sequence[Path]) -> list[_Survey]:
        return read_each(lambda path: _survey(path, read(path)), paths)[0]  # the rest are named when loaded

    surveys = survey_readable(_sample(masks))
    kind = next((kind for kind in _READINGS if any(survey.kind == kind for survey in surveys)), "grey")
    if kind == "numbers" and len(masks) > _SAMPLE_SIZE:
        surveys = survey_readable(masks)  # any one file may hold the 255 that changes the format
    return kind, surveys


def _survey(path: Path, mask: MaskFile) -> _Survey:
    pixels = mask.brightest.size
    brightest = histogram(mask.brightest)
    darkest = brightest if mask.is_grey else histogram(mask.darkest)
    codes = brightest if mask.indices is None else histogram(mask.codes(_CLASS_NUMBERS))
    black, white = brightest[: NOISE + 1].sum() / pixels, darkest[255 - NOISE :].sum() / pixels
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
    return "colour" if not mask.is_grey and (mask.brightest - mask.darkest).max() > NOISE else "grey"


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
