// The snippet bar: one editor, with a draft for each tab.
(() => {
  const { analyze, setProps } = window.inspector;
  const { byId } = analyze;
  const EDITOR = "analyze-editor";
  let kind;
  let drafts;
  let replaces; // The place of the chip being edited, or null.
  let histories;

  const text = () => byId(EDITOR).editorText?.() ?? "";
  const tabOf = (name) => analyze.state.kinds[name].tab;

  function describeKind() {
    const placeholder = analyze.state.placeholders?.[kind] ?? "";
    const label = analyze.state.kinds[kind].title;
    setProps(EDITOR, { placeholder, label, history: histories[kind] ?? [] });
    for (const button of document.querySelectorAll(".snippet-bar [data-do=kind]")) {
      const { kind: own, tab } = button.dataset;
      button.ariaPressed = String(tab ? tab === tabOf(kind) : own === kind);
      button.hidden = !tab && tabOf(own) !== tabOf(kind);
    }
    byId("analyze-apply").textContent = replaces === null ? "Apply" : "Replace";
  }

  function choose(chosen, code = null, place = null) {
    drafts[tabOf(kind)] = text();
    const staysInTab = tabOf(chosen) === tabOf(kind) && code === null;
    replaces = staysInTab && tabOf(kind) === "filter" ? replaces : place;
    kind = chosen;
    analyze.setNow({ [EDITOR]: { value: code ?? drafts[tabOf(kind)] ?? "", error: null } });
    describeKind();
    document.querySelector(`#${EDITOR} .cm-content`)?.focus();
  }

  function apply() {
    const code = text();
    if (!code.trim()) {
      replaces = null;
      describeKind();
      return;
    }
    function done() {
      replaces = null;
      if (text() === code) {
        setProps(EDITOR, { value: "", error: null });
        document.querySelector(".snippet-bar :focus")?.blur(); // The keys work again at once.
      }
      if (kind === "general_statistics") {
        analyze.showDrawer("statistics");
      }
      describeKind();
    }
    const failed = (error) => setProps(EDITOR, { error });
    analyze.act("apply", { kind, code, replaces }, { done, failed });
  }

  function start() {
    [kind, drafts, replaces, histories] = ["files", {}, null, {}];
    describeKind();
  }

  function show({ editor, new_entry: viewChanged }) {
    if (editor) {
      histories = editor.history;
      replaces = viewChanged ? null : replaces;
      setProps(EDITOR, { completions: editor.completions });
      describeKind();
    }
  }

  document.addEventListener("editor-submit", ({ target }) => {
    if (target.closest(`#${EDITOR}`)) {
      apply();
    }
  });
  analyze.clicks.kind = (data) => choose(data.kind);
  analyze.clicks.apply = apply;
  analyze.clicks.snippet = (data) => {
    analyze.sheets.close();
    choose(data.kind, data.code, data.place === undefined ? null : Number(data.place));
  };
  analyze.editor = { start, show, apply, choose, kind: () => kind };
})();
