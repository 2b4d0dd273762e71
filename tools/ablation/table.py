"""A study's scores, and their differences, as Markdown with a row for each config."""

from collections.abc import Callable, Sequence
from statistics import fmean, stdev

from scipy import stats

from .runs import Run

Column = tuple[str, str]  # a test set and a metric
BySeed = dict[int, dict[Column, float]]


def _finished(runs: Sequence[Run], metrics: Sequence[str]) -> dict[str, BySeed]:
    """For each config, the seeds that were scored on every set. Masks and polygons have their own metrics."""
    configs: dict[str, BySeed] = {run.name: {} for run in runs}
    for run in runs:
        sets = {name: run.scores(name) or {} for name in run.test_sets}
        if all(sets.values()):
            configs[run.name][run.config.randomness.seed] = {
                (name, metric): own[metric]
                for name, own in sets.items()
                for metric in metrics
                if metric in own
            }
    return configs


def _table(title: str, configs: dict[str, BySeed], summary: Callable[[list[float]], str]) -> str:
    columns = dict.fromkeys(key for seeds in configs.values() for scores in seeds.values() for key in scores)
    rows = [[title, "Seeds", *map(" ".join, columns)], ["---"] * (2 + len(columns))]
    for name, seeds in configs.items():
        cells = (summary([scores[key] for scores in seeds.values()]) if seeds else "none" for key in columns)
        rows.append([f"`{name}`", str(len(seeds)), *cells])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _mean_and_spread(values: list[float]) -> str:
    return f"{fmean(values):.1f}" + (f" ± {stdev(values):.1f}" if len(values) > 1 else "")


def _mean_and_interval(differences: list[float]) -> str:
    mean = fmean(differences)
    if len(differences) < 2:
        return f"{mean:+.1f}"
    reach = stats.t.ppf(0.975, len(differences) - 1) * stats.sem(differences)
    return f"{mean:+.1f} ({mean - reach:+.1f} to {mean + reach:+.1f})"


def scores_table(runs: Sequence[Run], metrics: Sequence[str]) -> str:
    """Means, with the sample standard deviation over the seeds."""
    return _table("Config", _finished(runs, metrics), _mean_and_spread)


def differences_table(runs: Sequence[Run], metrics: Sequence[str], baseline: str) -> str:
    """Mean differences between runs of the same seed, with Student's 95% interval."""
    configs = _finished(runs, metrics)
    base = configs.pop(baseline)
    differences = {
        name: {
            seed: {key: score - base[seed][key] for key, score in scores.items()}
            for seed, scores in seeds.items()
            if seed in base
        }
        for name, seeds in configs.items()
    }
    return _table(f"Less `{baseline}`", differences, _mean_and_interval)
