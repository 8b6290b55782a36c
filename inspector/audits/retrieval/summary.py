"""A report as Markdown. Every table names its basis."""

from collections.abc import Iterator, Sequence

from inspector.audits.report import MISSING, bullets, document, heading, percent, table
from inspector.audits.retrieval.figures import BASES, Figures
from inspector.audits.retrieval.metrics import OF_WHOLE_LIST
from inspector.audits.retrieval.settings import headline_k

RATES = ("recall_any", "recall_all", "recall_all_ceiling", "coverage")
COLUMNS = (*RATES, "miss", "precision", "ndcg", "ndcg_any", "mrr", "map")
HEADLINE = ("recall_any", "recall_all", "coverage", "ndcg")


def summary(
    names: Sequence[str], cutoffs: Sequence[int], figures: Figures, warnings: Sequence[str]
) -> str:
    blocks: list[str] = []
    for name, run in by_run(names, figures).items():
        blocks += _run_blocks(name, run, cutoffs)
    for comparison in figures.get("comparisons", ()):
        blocks += _comparison_blocks(comparison, cutoffs)
    if warnings:
        blocks += [heading("Warnings", 1), bullets(warnings)]
    return document(*blocks)


def by_run(names: Sequence[str], figures: Figures) -> dict[str, Figures]:
    return figures.get("runs") or {names[0]: figures}


def shown_bases(run: Figures) -> tuple[str, ...]:
    """With no abstention questions, the answerable ones are all of them."""
    return BASES if run["abstention"]["n"] else BASES[:1]


def figure(basis: Figures, name: str) -> str:
    """Rates are percentages, counts are whole, and the rest have trec_eval's four decimals."""
    value, metric = basis.get(name), name.partition("@")[0]
    if value is None:
        return MISSING
    if metric == "miss":
        return f"{value:,}"
    return percent(value) if metric in RATES else f"{value:.4f}"


def interval(basis: Figures, name: str) -> str:
    bounds = basis.get("intervals", {}).get(name)
    if bounds is None:
        return MISSING
    low, high = (figure({name: bound}, name) for bound in bounds)
    return f"{low.rstrip('%')}–{high}"


def change(value: float, name: str) -> str:
    """A difference: in points for a rate."""
    return f"{100 * value:+.1f}" if name.partition("@")[0] in RATES else f"{value:+.4f}"


def comparison_cells(name: str, metric: Figures) -> list[str]:
    """The difference, its interval and its p-value."""
    low, high = (change(bound, name) for bound in metric["interval"])
    p_value = "<0.001" if metric["p_value"] < 0.001 else f"{metric['p_value']:.3f}"
    return [change(metric["difference"], name), f"{low} to {high}", p_value]


def rankings_sentence(comparison: Figures) -> str:
    counts = comparison["rankings"]
    return (
        f"Down to rank {counts['depth']:,}, {counts['identical']:,} rankings are identical, "
        f"{counts['adjacent_swap']:,} differ only by one adjacent swap, and "
        f"{counts['different']:,} differ by more."
    )


def _run_blocks(name: str, run: Figures, cutoffs: Sequence[int]) -> Iterator[str]:
    k = headline_k(cutoffs)
    headline = [f"{metric}@{k}" for metric in HEADLINE]
    bases = {basis: run[basis] for basis in shown_bases(run)}
    yield heading(f"Retrieval: {name}", 1)
    yield "Ranges are 95% intervals."
    yield table(
        ["basis", "n", *headline],
        (
            [basis, found["n"], *(f"{figure(found, m)} ({interval(found, m)})" for m in headline)]
            for basis, found in bases.items()
            if found["n"]
        ),
    )
    for basis, found in bases.items():
        if found["n"]:
            yield heading(f"Basis: {basis}, n = {found['n']:,}")
            rows = [[m, *(figure(found, f"{m}@{k}") for k in cutoffs)] for m in COLUMNS]
            yield table(["metric", *(f"@{k}" for k in cutoffs)], rows)
            whole = ", ".join(f"{metric} {figure(found, metric)}" for metric in OF_WHOLE_LIST)
            yield f"Whole list: {whole}."
    if run["by_type"]:
        columns = [*headline, f"miss@{k}"]
        yield heading(f"By question type. Basis: all, n = {run['all']['n']:,}")
        yield table(
            ["type", "n", *columns],
            (
                [kind, found["n"], *(figure(found, column) for column in columns)]
                for kind, found in run["by_type"].items()
            ),
        )


def _comparison_blocks(comparison: Figures, cutoffs: Sequence[int]) -> Iterator[str]:
    yield heading(f"{comparison['run']} against {comparison['base']}", 1)
    yield f"Basis: all that both runs score, n = {comparison['n']:,}. Rates differ in points."
    names = [f"{metric}@{k}" for metric in HEADLINE for k in cutoffs]
    metrics = comparison["metrics"]
    yield table(
        ["metric", "difference", "95% interval", "p", "won", "lost"],
        (
            [name, *comparison_cells(name, metric), metric["won"], metric["lost"]]
            for name in (*names, "mrr", "map")
            if (metric := metrics.get(name))
        ),
    )
    yield rankings_sentence(comparison)
