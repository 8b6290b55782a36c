"""Rates beside chance: for the whole benchmark, by rank, and by subject."""

import re
from collections import Counter
from collections.abc import Sequence

from dash import html
from dash.development.base_component import Component

from inspector.audits.contamination import summary
from inspector.audits.contamination.figures import Figures, rate_of
from inspector.audits.contamination.rows import FLAG_A, is_tested
from inspector.sources.values import Record
from layouts import charts, widgets
from layouts.contamination import ids
from layouts.contamination.question import rank_ticks

_SCENARIOS = (
    "Scenario a flags a question whose original order scores highest. Scenario b flags one whose "
    "best order stands out, whichever that is; its chance rate is what it flags of Gaussian noise."
)


def rates_view(figures: Figures, rows: Sequence[Record], group_name: str) -> list[Component]:
    group = figures[group_name]
    if not group["questions"]:
        return [widgets.empty_state("No question to test", "Every question was set aside.")]
    members = [
        row for row in rows if is_tested(row) and (group_name == "all" or not row["natural_order"])
    ]
    cards = [
        widgets.card(
            "Flags against chance",
            widgets.table(*summary.rate_table(group)),
            html.P(_SCENARIOS, className="muted"),
        ),
        widgets.card(
            "Rank of the original order",
            _ranks_chart(members),
            html.P(with_whole_p_values(summary.standing_line(group)), className="muted"),
        ),
    ]
    overall = html.Div(cards, className="contamination-overall")
    return [overall, *([_subjects(figures, group_name)] if len(figures["subjects"]) > 1 else [])]


def with_whole_p_values(text: str) -> list[Component | str]:
    """Keep a line from breaking inside "p < 1e-10"."""
    parts = re.split(r"(p [<=] [\d.e-]+)", text)
    return [
        html.Span(part, className="text-nowrap") if place % 2 else part
        for place, part in enumerate(parts)
    ]


def _ranks_chart(rows: Sequence[Record]) -> Component:
    """Chance is a flat line, or steps where option counts are mixed."""
    sizes = Counter(len(row["logprobs"]) for row in rows)
    ranks = range(1, max(sizes) + 1)
    found = Counter(row["original_rank"] for row in rows)
    expected = [
        sum(count / size for size, count in sizes.items() if size >= rank) for rank in ranks
    ]
    observed = charts.Series(
        "Questions",
        [found[rank] for rank in ranks],
        keys=list(ranks),
        hover=[f"Rank {rank}: {found[rank]:,}. Click to open." for rank in ranks],
    )
    figure = charts.histogram(
        [rank - 0.5 for rank in range(1, len(ranks) + 2)],
        [observed],
        x_title="rank (1 is best)",
        y_title="questions",
    )
    chance = charts.Series("Chance", expected, x=list(ranks), colour=charts.GREY, dashed=True)
    figure["data"] += [trace | {"hoverinfo": "skip"} for trace in charts.lines([chance])["data"]]
    figure["layout"]["showlegend"] = True
    if max(found.values()) < 5:  # Plotly would mark half questions.
        figure["layout"]["yaxis"]["dtick"] = 1
    figure["layout"]["xaxis"] |= {
        "range": [0.4, len(ranks) + 0.6],
        "tickvals": rank_ticks(len(ranks)),
    }
    return charts.graph(
        figure, "Questions by the rank of their original order", ids.RANKS, height=200
    )


def _subjects(figures: Figures, group_name: str) -> Component:
    names = list(figures["subjects"])
    rates = [rate_of(figures["subjects"][name][group_name], FLAG_A) for name in names]

    def column(key: str) -> list[float | None]:
        return [rate[key] for rate in rates]

    series = [
        charts.Series(
            "Scenario a", column("rate"), low=column("low"), high=column("high"), keys=names
        ),
        charts.Series("Chance", column("chance"), colour=charts.GREY, keys=names),
    ]
    figure = charts.bars(names, series, percent=True)
    note = f"Among {len(names)} subjects, one small p-value can be luck. Click a bar to open it."
    return widgets.card(
        "By subject",
        html.Div(
            [
                charts.graph(figure, "Scenario a's rate by subject", ids.SUBJECTS),
                widgets.table(*summary.subject_table(figures, group_name)),
            ],
            className="contamination-subjects",
        ),
        html.P(note, className="muted"),
    )
