// Labels, comments and undo, each aimed at the sample that the user meant.
(() => {
  const { analyze, toast } = window.inspector;
  const { byId } = analyze;
  const UNDO_DEPTH = 200;
  let changes;
  let changesKey;
  let commentIsTyped = false;

  /**
   * Queue a note. `describe(state)` gives its arguments.
   *
   * Keys wait their turn, so that j 1 j 2 labels two questions however fast it is typed. A click
   * means what is drawn now. So does a key pressed while the view is changing, since nobody can
   * know what will be drawn next.
   */
  function write(action, describe, { byKey, ...options }) {
    const aim = (state) =>
      state.sample && { sample: state.sample, shown: state.view, ...describe(state) };
    const settled = analyze.queue.every((item) => item.steady) && !analyze.isStalled();
    const moving = analyze.queue.some((item) => item.steady && !item.write && !item.unasked);
    if (byKey && settled && analyze.queue.length) {
      analyze.act(action, {}, { ...options, write: true, steady: true, prepare: aim });
    } else if (byKey && moving) {
      const message = "That sample is not on screen yet.";
      (options.failed ?? (() => toast(`Not stored. ${message}`, "danger")))({ message });
    } else if (analyze.state.sample) {
      analyze.act(action, aim(analyze.state), { ...options, write: true, steady: true });
    }
  }

  /** Which samples a note goes to. "All filtered" holds for one note, so no slip repeats it. */
  function takeScope() {
    const menu = byId("analyze-scope");
    const scope = menu?.value ?? "sample";
    if (scope.startsWith("view")) {
      menu.value = "sample";
      analyze.state = { ...analyze.state, scope: "sample" };
    }
    return scope;
  }

  function label(name, { byKey = false, scope = takeScope() } = {}) {
    const describe = (state) => ({
      label: name,
      scope,
      on: !state.sample.labels.includes(name),
      advance: byId("analyze-advance")?.checked ?? false,
    });
    write("label", describe, { byKey });
  }

  function submitComment() {
    if (commentIsTyped && analyze.state) {
      commentIsTyped = false;
      const [text, scope] = [byId("analyze-comment").value, takeScope()];
      const failed = ({ message }) => toast(`Not stored: “${text}”. ${message}`, "danger");
      write("comment", () => ({ text, scope }), { byKey: true, failed });
    }
  }

  function travel(from, to) {
    const prepare = () => changes[from].at(-1) ?? toast(`Nothing to ${from}.`);
    function done() {
      changes[to].push(changes[from].pop());
      keepChanges();
    }
    analyze.act(from, {}, { steady: true, prepare, done });
  }

  function remember(reply, state) {
    if (reply.change !== undefined) {
      const { view, question, pane, sample } = state;
      changes.undo.push({ change: reply.change, view, question, pane, file: sample?.file ?? null });
      changes.undo.splice(0, changes.undo.length - UNDO_DEPTH);
      changes.redo = [];
      keepChanges();
    }
  }

  function keepChanges() {
    sessionStorage.setItem(changesKey, JSON.stringify(changes));
    for (const name of ["undo", "redo"]) {
      byId(`analyze-${name}`)?.toggleAttribute("disabled", !changes[name].length);
    }
  }

  function start() {
    // Changes are numbered within a workspace, and the next server on this port may use another.
    changesKey = `changes in ${analyze.state.workspace}`;
    changes = JSON.parse(sessionStorage.getItem(changesKey)) ?? { undo: [], redo: [] };
    commentIsTyped = false;
    byId("analyze-advance").checked = analyze.state.review || localStorage.advance === "true";
    keepChanges();
  }

  function show() {
    const { sample, scope } = analyze.state;
    const waiting = analyze.queue.slice(1).some((item) => item.action === "comment");
    if (!commentIsTyped && !waiting) {
      byId("analyze-comment").value = sample?.comment ?? "";
    }
    const menu = byId("analyze-scope");
    if (menu) {
      menu.value = [...menu.options].some(({ value }) => value === scope) ? scope : "sample";
    }
  }

  document.addEventListener("input", ({ target }) => {
    if (target.id === "analyze-comment") {
      commentIsTyped = true;
    } else if (target.id === "analyze-advance") {
      localStorage.advance = target.checked;
    } else if (target.id === "analyze-scope") {
      analyze.state = { ...analyze.state, scope: target.value };
      target.blur(); // The next digit is a label, not a search in the menu.
    }
  });
  document.addEventListener("focusout", ({ target }) => {
    if (target.id === "analyze-comment") {
      submitComment();
    }
  });
  // The queue's own listener comes later, and asks the user to stay until this is stored.
  addEventListener("beforeunload", submitComment);

  analyze.clicks.label = (data) => label(data.label);
  analyze.clicks.undo = () => travel("undo", "redo");
  analyze.clicks.redo = () => travel("redo", "undo");
  analyze.notes = {
    start,
    show,
    label,
    remember,
    submitComment,
    isCommenting: () => document.activeElement.id === "analyze-comment",
  };
})();
