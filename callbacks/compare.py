"""The Charts panel of the Analyze page. A click adds the filter that it stands for."""

from typing import Any

from dash import ALL, Dash, Input, Output, ctx
from dash.development.base_component import Component

from callbacks.context import Context
from inspector.errors import InspectorError
from inspector.views import charting, compare, distributions
from inspector.views.view import View
from layouts import charts, widgets
from layouts import compare as layout


def panel(context: Context, view: View) -> Component:
    result = context.engine.evaluate(view)
    if not len(result):
        return widgets.empty_state("Nothing to chart", "No question is left. Remove a filter.")
    figures = {name: compare.figures(result, name) for name in result.kept}
    return layout.panel(context.engine.store_view(view), figures, charting.choices(result))


def register(app: Dash, context: Context) -> None:
    @app.callback(
        Output(layout.PAIR, "children"),
        Input(layout.FIRST, "value"),
        Input(layout.SECOND, "value"),
        Input(layout.SOLVED, "value"),
        Input(layout.VIEW, "data"),
    )
    def show_pair(first: str, second: str, solved_when: str, view_id: str) -> Any:
        result = context.engine.evaluate(context.view(view_id))
        usable = first != second and {first, second} <= set(result.kept)
        found = compare.pair(result, first, second, solved_when) if usable else None
        return layout.pair(found, filtered=layout.is_filtered(result))

    @app.callback(
        Output(layout.FIELD_CHART, "children"),
        Input(layout.FIELD, "value"),
        Input(layout.MEASURE, "value"),
        Input(layout.VIEW, "data"),
    )
    def show_field(field: str, measure: str, view_id: str) -> Any:
        result = context.engine.evaluate(context.view(view_id))
        rate = None if measure == layout.COUNT else measure.removeprefix("rate:")
        try:
            found = distributions.distribution(result, field, rate)
        except InspectorError as error:
            return widgets.notice(str(error), "warning")
        return layout.field_chart(found, list(result.kept))

    @app.callback(Input(layout.GRAPH, "clickData"), prevent_initial_call=True)
    def filter_by_bar(click: dict[str, Any] | None) -> None:
        if code := charts.clicked(click):
            context.act("add_step", kind="files", code=code)

    @app.callback(Input(layout.cell_id(ALL, ALL), "n_clicks"), prevent_initial_call=True)
    def filter_by_cell(clicks: list[int | None]) -> None:
        if any(clicks):
            context.act("add_step", kind="questions", code=ctx.triggered_id["code"])
