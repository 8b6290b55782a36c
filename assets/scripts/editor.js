// The CodeEditor component: CodeMirror, completing the names that a snippet can read.
(function () {
  "use strict";

  const inspector = (window.generation_inspector ??= {});

  function pythonString(name, quote) {
    const escaped = name.replaceAll("\\", "\\\\").replaceAll("\n", "\\n");
    return quote + escaped.replaceAll(quote, `\\${quote}`) + quote;
  }

  /** Offer generation and field names after `[` and `.get(`, closing the bracket on accepting. */
  function completeNames(context, { generations = [], fields = [] }) {
    const typed = context.matchBefore(/(?:[\w\])]\[|\.get\()(?:'[^']*|"[^"]*)?/);
    if (!typed) {
      return null;
    }
    const [opening] = typed.text.match(/^(?:.\[|\.get\()/);
    const start = typed.from + opening.length;
    const quoted = start < context.pos;
    const quote = quoted ? typed.text[opening.length] : "'";
    const bracket = opening.endsWith("[") ? "]" : ")";
    const before = context.state.sliceDoc(Math.max(0, start - 12), start);
    const afterData = /\bdata(\[|\.get\()$/.test(before);

    function apply(view, completion, from, to) {
      const rest = view.state.sliceDoc(to, view.state.doc.lineAt(to).to);
      const [oldEnding] = rest.match(new RegExp(`^(?:[\\w.-]*${quote})?\\${bracket}?`));
      const continues = /^\s*,/.test(rest.slice(oldEnding.length)) && !oldEnding.endsWith(bracket);
      const ending = continues && bracket === ")" ? "" : bracket;
      const insert = pythonString(completion.label, quote) + ending;
      view.dispatch({
        changes: { from: start, to: to + oldEnding.length, insert },
        selection: { anchor: start + insert.length },
        userEvent: "input.complete",
      });
    }

    const option = (detail, boost) => (label) => ({ label, detail, boost, apply });
    const options = fields.map(option("field", 0));
    if (afterData) {
      options.push(...generations.map(option("generation", 50)));
    }
    return { from: quoted ? start + 1 : start, options };
  }

  /** Only on Ctrl+Space: a list that opened by itself would swallow the Enter meant to apply. */
  function completeWords(context) {
    const word = context.matchBefore(/\w*/);
    const names = ["data", "base_generation"];
    return { from: word.from, options: names.map((label) => ({ label, boost: 50 })) };
  }

  function pythonSupport(latest) {
    const cm = window.CodeMirror;
    const names = (context) => completeNames(context, latest.current.completions ?? {});
    const onRequest = (source) => (context) =>
      context.explicit && !names(context) ? source(context) : null;
    const words = [completeWords, cm.localCompletionSource, cm.globalCompletion];
    return [
      cm.pythonLanguage,
      cm.indentUnit.of("    "),
      cm.syntaxHighlighting(cm.classHighlighter),
      cm.bracketMatching(),
      cm.autocompletion({
        override: [names, ...words.map(onRequest)],
        icons: false,
        interactionDelay: 0,
      }),
    ];
  }

  /** Up on the first line and Down on the last walk through earlier snippets, as in a shell. */
  function historyKeys(latest) {
    let place = -1;
    let draft = "";

    function recall(view, step) {
      const { doc, selection } = view.state;
      const entries = latest.current.history ?? [];
      if (entries[place] !== doc.toString()) {
        place = -1;
        draft = doc.toString();
      }
      const edge = view.moveVertically(selection.main, step < 0);
      const row = (position) => view.coordsAtPos(position)?.top;
      const next = place + step + (place < 0 && step > 0 && entries[0] === draft ? 1 : 0);
      if (row(edge.head) !== row(selection.main.head) || next < -1 || next >= entries.length) {
        return false;
      }
      place = next;
      const insert = view.state.toText(entries[place] ?? draft);
      view.dispatch({
        changes: { from: 0, to: doc.length, insert },
        selection: { anchor: insert.length },
      });
      return true;
    }

    return [
      { key: "ArrowUp", run: (view) => recall(view, 1) },
      { key: "ArrowDown", run: (view) => recall(view, -1) },
    ];
  }

  // Tab is bound only while completions are open, so it is never a keyboard trap.
  function keys(latest) {
    const cm = window.CodeMirror;

    function submit(view) {
      const { n_submit: count, setProps } = latest.current;
      latest.current = { ...latest.current, n_submit: (count ?? 0) + 1 };
      const value = view.state.doc.toString();
      setProps({ value, n_submit: latest.current.n_submit });
      view.dom.dispatchEvent(new CustomEvent("editor-submit", { bubbles: true, detail: value }));
      return true;
    }

    function submitSingleLine(view) {
      const { doc } = view.state;
      const opensBlock = /[:([{,\\]\s*$/.test(doc.toString());
      return latest.current.submit_on_enter && doc.lines === 1 && !opensBlock && submit(view);
    }

    function leave(view) {
      view.contentDOM.blur();
      return true;
    }

    return cm.keymap.of([
      { key: "Ctrl-Enter", run: submit, stopPropagation: true },
      { key: "Meta-Enter", run: submit, stopPropagation: true },
      { key: "Enter", run: submitSingleLine, shift: cm.insertNewlineAndIndent },
      { key: "Tab", run: cm.acceptCompletion },
      { key: "Escape", run: leave },
      ...historyKeys(latest),
      ...cm.defaultKeymap,
      ...cm.historyKeymap,
    ]);
  }

  /** The settings that follow the component's properties. */
  function appearance(state, { placeholder, label, error }, messageId) {
    const cm = window.CodeMirror;
    const attributes = { "aria-label": label, tabindex: "0" };
    const extensions = [cm.EditorView.contentAttributes.of(attributes)];
    if (placeholder) {
      extensions.push(cm.placeholder(placeholder));
    }
    if (error) {
      Object.assign(attributes, { "aria-invalid": "true", "aria-describedby": messageId });
    }
    if (error?.line >= 1 && error.line <= state.doc.lines) {
      const mark = cm.Decoration.line({ class: "code-editor-error-line" });
      const marks = ({ doc }) =>
        cm.Decoration.set(error.line <= doc.lines ? mark.range(doc.line(error.line).from) : []);
      extensions.push(cm.EditorView.decorations.compute(["doc"], marks));
    }
    return extensions;
  }

  function createEditor(parent, latest) {
    const cm = window.CodeMirror;
    const settings = new cm.Compartment();
    const fromServer = cm.Annotation.define();
    // Values that were typed and have not yet come back as a property. An echo that arrives late
    // must not undo newer typing.
    const unechoed = [];

    function reportTyping(update) {
      if (update.docChanged && !update.transactions.some((one) => one.annotation(fromServer))) {
        const value = update.state.doc.toString();
        unechoed.push(value);
        latest.current.setProps(latest.current.error ? { value, error: null } : { value });
      }
    }

    const view = new cm.EditorView({
      parent,
      doc: latest.current.value ?? "",
      extensions: [
        latest.current.language === "text" ? [] : pythonSupport(latest),
        keys(latest),
        cm.history(),
        cm.EditorView.lineWrapping,
        cm.EditorView.updateListener.of(reportTyping),
        settings.of([]),
      ],
    });

    function setValue(value) {
      const echo = unechoed.indexOf(value);
      unechoed.splice(0, echo < 0 ? unechoed.length : echo + 1);
      if (value === view.state.doc.toString()) {
        unechoed.length = 0;
      } else if (echo < 0) {
        const insert = view.state.toText(value);
        view.dispatch({
          changes: { from: 0, to: view.state.doc.length, insert },
          selection: { anchor: insert.length },
          annotations: fromServer.of(true),
        });
      }
    }

    // Scripts on the page can read the text, and hear "editor-submit", with no trip through Dash.
    parent.parentElement.editorText = () => view.state.doc.toString();

    function configure(properties, messageId) {
      const effects = settings.reconfigure(appearance(view.state, properties, messageId));
      view.dispatch({ effects });
    }

    return { setValue, configure, destroy: () => view.destroy() };
  }

  inspector.CodeEditor = function CodeEditor(properties) {
    const { id, value, placeholder, label, error, className } = properties;
    const [editor, setEditor] = React.useState(null);
    const [failure, setFailure] = React.useState(null);
    const host = React.useRef(null);
    const messageId = React.useId();
    const latest = React.useRef(properties);
    latest.current = properties;

    React.useEffect(() => {
      let created = null;
      let mounted = true;
      inspector.loadVendor("codemirror/codemirror.min.js").then(
        () => {
          if (mounted) {
            created = createEditor(host.current, latest);
            setEditor(created);
          }
        },
        () => setFailure({ message: "The editor did not load. Reload the page." }),
      );
      return () => {
        mounted = false;
        created?.destroy();
      };
    }, []);
    React.useEffect(() => editor?.setValue(value ?? ""), [editor, value]);
    React.useEffect(
      () => editor?.configure(properties, messageId),
      [editor, placeholder, label, error],
    );

    const problem = failure ?? error;
    const place = problem?.line && value?.includes("\n") ? `Line ${problem.line}: ` : "";
    const classes = ["code-editor", problem ? "is-invalid" : "", className ?? ""];
    return React.createElement(
      "div",
      { id: inspector.elementId(id), className: classes.join(" ") },
      React.createElement("div", { className: "code-editor-box", ref: host }),
      problem &&
        React.createElement(
          "div",
          { className: "code-editor-message", id: messageId, role: "alert" },
          place + problem.message,
        ),
    );
  };
})();
