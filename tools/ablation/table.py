"""A study's scores, a row for each config."""

from collections.abc import Sequence
from statistics import fmean, stdev

from .runs import Run


def _mean_and_spread(values: Sequence[float]) -> str:
    if len(values) < 2:
        return f"{values[0]:.1f}" if values else "none"
    return f"{fmean(values):.1f} ± {stdev(values):.1f}"


def markdown_table(runs: Sequence[Run], metrics: Sequence[str]) -> str:
    """The spread is the sample standard deviation over the seeds that were scored on every set."""
    columns = [(test_set, metric) for test_set in runs[0].test_sets for metric in metrics]
    rows = [["Config", "Seeds", *(f"{test_set} {metric}" for test_set, metric in columns)]]
    rows.append(["---"] * len(rows[0]))
    for name in dict.fromkeys(run.name for run in runs):
        seeds = [{each: run.scores(each) or {} for each in run.test_sets} for run in runs if run.name == name]
        seeds = [scores for scores in seeds if all(scores.values())]
        cells = (
            _mean_and_spread([scores[test_set][metric] for scores in seeds if metric in scores[test_set]])
            for test_set, metric in columns
        )
        rows.append([f"`{name}`", str(len(seeds)), *cells])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
