"""Which of a folder's pictures a run trains on, and which it validates on."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from eaformer.errors import InputError
from eaformer.labels.layout import splits_of
from eaformer.labels.pairing import raise_problems

from ..datasets.survey import Survey, survey_set
from .record import RunRecord

_HELD_OUT_SHARE = 0.15
_MOST_HELD_OUT = 30  # validation predicts at every scale, and more pictures would outlast the training

Say = Callable[[str], None]


@dataclass(frozen=True)
class Subset:
    whole: Survey
    indices: list[int]

    @property
    def survey(self) -> Survey:
        return replace(self.whole, pictures=[self.whole.pictures[index] for index in self.indices])

    @property
    def options(self) -> dict:
        """Those that make a ``TextFolderDataset`` read these pictures as the survey did."""
        dataset = self.whole.dataset
        return dict(
            data_root=str(dataset.root),
            split=dataset.split,
            label_format=dataset.label_format,
            label_orientation=dataset.reader.label_orientation,
            shapes=dataset.reader.shapes,
            indices=self.indices,
        )


def split_data(data: Path, record: RunRecord, say: Say) -> tuple[Subset, Subset]:
    """The training and the validation pictures. Any that are held out are noted in ``record``."""
    splits = splits_of(data)
    names = [None] if splits == [None] else ["train", "val"] if "val" in splits else ["train"]
    surveys = [
        survey_set(dict(type="TextFolderDataset", data_root=data, split=name, **record.labels))
        for name in names
    ]
    raise_problems([problem for found in surveys for problem in found.problems])
    pool = surveys[0]
    if not any(measured.text for measured in pool.pictures):
        raise InputError(f"{pool.dataset.place} has no text in any label, so there is nothing to learn.")
    if warnings := [warning for found in surveys for warning in found.warnings]:
        say(f"Warning 1 of {len(warnings)}, which `eaformer check` lists: {warnings[0]}")

    if len(surveys) > 1:
        validation = Subset(surveys[1], list(range(len(surveys[1].pictures))))
    else:
        validation = _hold_out(pool, record, say)
    return _training_subset(pool, validation, say), validation


def _training_subset(pool: Survey, validation: Subset, say: Say) -> Subset:
    held_out = validation.indices if validation.whole is pool else []
    rest = [index for index in range(len(pool.pictures)) if index not in held_out]
    if not any(pool.pictures[index].text for index in rest):
        raise InputError(f"Every picture with text in {pool.dataset.place} is held out. Add others.")
    scored = {measured.picture_digest for measured in validation.survey.pictures}
    unseen = [index for index in rest if pool.pictures[index].picture_digest not in scored]
    if not any(pool.pictures[index].text for index in unseen):  # a trial of whether the model learns at all
        say("Training and validation have the same pictures, so the score says nothing about new ones.")
        return Subset(pool, rest)
    if len(unseen) < len(rest):
        say(f"Training pictures left out as copies of validation pictures: {len(rest) - len(unseen)}.")
    return Subset(pool, unseen)


def _hold_out(pool: Survey, record: RunRecord, say: Say) -> Subset:
    names = [measured.picture.name for measured in pool.pictures]
    if record.held_out is None:
        record.held_out = _choose(pool)
    indices = [index for index, name in enumerate(names) if name in record.held_out]
    gone = ", ".join(sorted(set(record.held_out) - set(names)))
    if not indices:
        # The run has trained on the others, so their score would flatter it.
        raise InputError(
            f"The pictures that this run holds out are gone from {pool.dataset.place}: {gone}. "
            "Put one back, or start a new run in another folder."
        )
    if gone:
        say(f"Held-out pictures that are gone: {gone}.")
    say(f"Holding out {len(indices)} of {len(names)} pictures to validate on.")
    return Subset(pool, indices)


def _choose(pool: Survey) -> list[str]:
    if len(pool.pictures) < 2:
        raise InputError("Training needs two pictures or more, so that one can be held out to validate on.")
    # Pictures without text would give every model the same score. A lone one with text must be trained on.
    with_text = [measured.picture.name for measured in pool.pictures if measured.text]
    without = [measured.picture.name for measured in pool.pictures if not measured.text]
    candidates = with_text if len(with_text) > 1 else without
    count = min(max(round(_HELD_OUT_SHARE * len(candidates)), 1), _MOST_HELD_OUT)
    return sorted(random.Random(0).sample(candidates, count))
