// The question list: AG Grid's infinite row model, fed a block of rows at a time.
(() => {
  const { analyze } = window.inspector;
  const REFRESH_DELAY_MS = 120;
  const LOADING = "Loading the questions…";
  const MARKS = {
    "✓": ["correct", "Correct"],
    "✗": ["wrong", "Wrong"],
    "∅": ["no-response", "No answer"],
    "•": ["unjudged", "No verdict"],
    "·": ["absent", "Filtered out or missing"],
  };
  let grid = null;
  let columns = [];
  let source = null;

  function Marks({ value }) {
    if (!MARKS[value?.[0]]) {
      return value ?? "";
    }
    return [...value].map((mark, key) => {
      const [kind, title] = MARKS[mark];
      return React.createElement("span", { key, title, className: `mark-${kind}` }, mark);
    });
  }

  function Labels({ value }) {
    return (value ?? []).map((label) =>
      React.createElement("span", { key: label, className: "tag tone-info" }, label),
    );
  }

  function definition({ kind, title, sort, ...size }, index) {
    return {
      ...size,
      colId: `${index}:${title}`,
      headerName: title,
      headerTooltip: sort ? `Sort by ${title}` : title,
      headerClass: sort ? "sorts" : "",
      context: { sort },
      cellClass: `cell-${kind}`,
      cellRenderer: { marks: Marks, labels: Labels }[kind],
      valueGetter: ({ data }) => data?.cells[index],
    };
  }

  /** Say, over the list, why it has no rows. */
  function explain(note) {
    document.querySelector(".question-list")?.setAttribute("data-note", note);
  }

  function datasource(view, count) {
    let isFirst = true;
    async function getRows({ startRow, endRow, successCallback, failCallback }) {
      const request = { view, start: startRow, stop: endRow };
      const reply = count ? await analyze.post("rows", request).catch(() => ({})) : { rows: [] };
      if (reply.rows) {
        successCallback(reply.rows, reply.count ?? 0);
        explain("");
        markSelection();
        if (isFirst && grid && source?.getRows === getRows) {
          // A scroll is lost if it comes before the grid has drawn its height.
          isFirst = false;
          reveal("middle");
        }
      } else {
        failCallback();
        explain("These questions did not arrive. Reload the page.");
      }
    }
    return { getRows };
  }

  function markSelection() {
    const position = analyze.state?.position;
    grid?.forEachNode((row) => {
      if (row.data && row.isSelected() !== (row.rowIndex === position)) {
        row.setSelected(row.rowIndex === position);
      }
    });
  }

  function reveal(place) {
    const { position, count } = analyze.state;
    if (position !== null && position < count) {
      grid.ensureIndexVisible(position, place);
    }
    markSelection();
  }

  function reload() {
    const { view, count } = analyze.state;
    explain(count ? LOADING : "");
    grid.setGridOption("columnDefs", columns.map(definition));
    source = datasource(view, count);
    grid.setGridOption("datasource", source);
    grid.setRowCount(count, true);
    reveal("middle");
  }

  function show(reply, before) {
    const { state } = analyze;
    columns = reply.columns ?? columns;
    if (!grid) {
      return;
    }
    if (state.listing !== before.listing) {
      reload();
      return;
    }
    if (state.version !== before.version) {
      grid.setRowCount(state.count, true);
      analyze.later("list", REFRESH_DELAY_MS, () => grid?.refreshInfiniteCache());
    }
    if (state.position !== before.position) {
      reveal();
    }
  }

  async function start() {
    const { visit } = analyze.state;
    [grid, columns] = [null, []];
    explain(LOADING);
    const hasLeft = () => analyze.state?.visit !== visit;
    await analyze.until(() => hasLeft() || document.querySelector(".question-list .ag-root"));
    const made = hasLeft() ? null : await window.dash_ag_grid.getApiAsync("analyze-list");
    if (hasLeft()) {
      return;
    }
    grid = made;
    grid.addEventListener("rowClicked", ({ data }) => {
      if (data) {
        analyze.showDrawer("");
        analyze.act("jump", { question: data.question }, { steady: true });
      }
    });
    grid.addEventListener("columnHeaderClicked", ({ column }) => {
      const { sort } = column.getColDef().context;
      if (sort) {
        analyze.act("sort_by", { field: sort });
      }
    });
    // Dash's wrapper clears the selection as it starts, at times after we have made one.
    grid.addEventListener("selectionChanged", markSelection);
    grid.addEventListener("modelUpdated", () => setTimeout(claim));
    claim();
  }

  /** Dash's wrapper puts in a data source of its own, at times after ours. */
  function claim() {
    if (grid && analyze.state.listing && grid.getGridOption("datasource") !== source) {
      reload();
    }
  }

  document.addEventListener("inspector:leave", () => (grid = null));
  analyze.list = { start, show };
})();
