from itertools import islice

import numpy as np
import pytest
from torch.utils.data import ConcatDataset

from mmseg_eaformer.engine import MixingSampler


def first(sampler, count):
    return list(islice(sampler, count))


def test_each_pass_holds_every_sample_once_in_a_new_order():
    passes = np.reshape(first(MixingSampler(range(20), seed=1), 60), (3, 20))
    assert (np.sort(passes) == np.arange(20)).all()
    assert len(np.unique(passes, axis=0)) == 3


def test_shares_hold_whatever_the_sizes():
    drawn = np.array(first(MixingSampler(ConcatDataset([range(1000), range(3)]), [1, 3], seed=1), 4000))
    assert (drawn >= 1000).mean() == pytest.approx(0.75, abs=0.03)
    assert drawn.max() == 1002


def test_processes_divide_one_order_between_them():
    whole = first(MixingSampler(range(50), seed=1), 40)
    second = MixingSampler(range(50), seed=1)
    second.rank, second.processes, second.start = 1, 2, 5
    assert first(second, 15) == whole[11::2]
