"""The options and the progress report of every command that works through pictures."""

import argparse
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from ..batch.finding import Remarks
from ..batch.naming import Job
from ..batch.run import run_batch
from ..batch.sharing import Shard, is_first_rank, own_share
from ..batch.tasks import Outcome, Policy, Work
from ..cores import usable_cores


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", type=Path, nargs="+", metavar="INPUT", help="pictures, PDFs, and folders of them")
    add("-o", "--out", type=Path, required=True, metavar="OUT", help="folder for the results")


def add_batch_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reruns and sharing").add_argument
    add("--skip-existing", action="store_true", help="keep results of the same picture, weights and options")
    add("--overwrite", action="store_true", help="replace even files that are not our own untouched results")
    add("--shard", type=_shard, default=Shard(), metavar="I/N", help="do only part I of N, such as 1/4")


def _shard(text: str) -> Shard:
    found = re.fullmatch(r"(\d+)/([1-9]\d*)", text)
    if not found or int(found[1]) > int(found[2]):
        raise argparse.ArgumentTypeError(f"expected I/N with I at most N, such as 1/4, not {text!r}")
    return Shard(int(found[1]), int(found[2]))


def work_through(args: argparse.Namespace, work: Work, jobs: Sequence[Job], remarks: Remarks) -> int:
    """Returns the exit status."""
    if is_first_rank():
        for remark in remarks.notes + remarks.problems:
            print(remark, file=sys.stderr)
    jobs = own_share(jobs, args.shard)
    policy = Policy(args.skip_existing, args.overwrite)
    with closing(run_batch(jobs, work, policy, usable_cores())) as running:
        args.out.mkdir(parents=True, exist_ok=True)
        outcomes = list(_reported(running, len(jobs)))
    done, skipped = sum(not each.problems for each in outcomes), sum(each.skipped for each in outcomes)
    earlier = f", {skipped} of them from an earlier run" if skipped else ""
    print(f"Results of {done} of {len(outcomes)} pictures are in {args.out}{earlier}")
    return 1 if remarks.problems or done < len(outcomes) else 0


def _reported(outcomes: Iterator[Outcome], files: int) -> Iterator[Outcome]:
    """The bar, which is slow to import, comes only once there is more than one result to wait for."""
    bar = None
    with ExitStack() as stack:
        for outcome in outcomes:
            files += outcome.further_pages
            if bar is None and files > 1 and is_first_rank() and sys.stderr.isatty():
                from tqdm import tqdm

                bar = stack.enter_context(tqdm(unit="picture"))
            for problem in outcome.problems:
                (print if bar is None else bar.write)(problem, file=sys.stderr)
            if bar is not None:
                bar.total = files
                bar.update()
            yield outcome
