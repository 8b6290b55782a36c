// What drawn text does: maths is typeset, and a highlighted span finds its partner.
// The HTML report embeds this file too, so it must not rely on React or Dash.
(function () {
  "use strict";

  const inspector = (window.generation_inspector ??= {});
  const SLICE_MILLISECONDS = 25;

  // A formula that uses one of these would hide some of its own text, so its source is shown.
  const HIDING = /\\([hv]?phantom|[gex]?def|let|(re)?newcommand|providecommand|mathchoice)\b/;

  function refuseCommand({ command }) {
    throw new Error(`${command} is not allowed.`);
  }

  function typesetOne(formula) {
    const source = formula.textContent;
    const delimiter = Number(formula.dataset.delimiter);
    // In TeX a bare % starts a comment. A model that writes one means per cent.
    const tex = source
      .slice(delimiter, source.length - delimiter)
      .replace(/\\.|%/gs, (match) => (match === "%" ? "\\%" : match));
    const drawn = document.createElement("span");
    try {
      if (HIDING.test(tex)) {
        throw new Error("It would hide some of its text.");
      }
      window.katex.render(tex, drawn, {
        displayMode: formula.classList.contains("text-maths-display"),
        strict: "ignore",
        trust: refuseCommand,
        maxSize: 10,
      });
      formula.replaceChildren(...drawn.childNodes);
      formula.title = source;
      formula.dataset.state = "typeset";
    } catch (error) {
      formula.title = `Shown as written. ${error.rawMessage ?? error.message}`;
      formula.dataset.state = "source";
    }
  }

  /** Typeset the unfolded formulas under `root`, a slice at a time so that keys stay quick. */
  inspector.typeset = function (root) {
    const waiting = [...root.querySelectorAll(".text-maths:not([data-state])")]
      .filter((formula) => !formula.closest("details:not([open])"))
      .reverse();

    function work() {
      const deadline = performance.now() + SLICE_MILLISECONDS;
      while (waiting.length && performance.now() < deadline) {
        const formula = waiting.pop();
        if (formula.isConnected && !formula.dataset.state) {
          typesetOne(formula);
        }
      }
      if (waiting.length) {
        setTimeout(work);
      }
    }
    work();
  };

  function typesetUnfolded(event) {
    if (window.katex && event.target.open) {
      inspector.typeset(event.target);
    }
  }

  /** Scroll only the partner's own pane: moving the page would pull the span from the pointer. */
  function bringIntoView(partner) {
    for (let fold = partner.closest("details"); fold?.closest(".evidence-pane"); ) {
      fold.open = true;
      fold = fold.parentElement.closest("details");
    }
    const pane = partner.closest(".evidence-pane");
    const frame = pane.getBoundingClientRect();
    const box = partner.getBoundingClientRect();
    if (box.top < frame.top || box.bottom > frame.bottom) {
      pane.scrollTop += box.top - frame.top - Math.max(0, (frame.height - box.height) / 2);
    }
  }

  function clearPartners(event) {
    const view = event.target.closest?.("[data-pair]")?.closest(".evidence-view");
    const focused = document.activeElement?.closest(".evidence-view [data-pair]");
    for (const span of view?.querySelectorAll(".is-paired") ?? []) {
      span.classList.remove("is-paired");
    }
    if (view && event.type === "mouseout" && view.contains(focused)) {
      pairsOf(focused).forEach((span) => span.classList.add("is-paired"));
    }
  }

  function pairsOf(span) {
    const selector = span.dataset.pair.split(" ").map((pair) => `[data-pair~="${pair}"]`);
    return [...span.closest(".evidence-view").querySelectorAll(selector.join())];
  }

  function showPartners(event) {
    const span = event.target.closest?.(".evidence-view [data-pair]");
    if (!span) {
      return;
    }
    clearPartners(event);
    const paired = pairsOf(span);
    paired.forEach((other) => other.classList.add("is-paired"));
    const ownPane = span.closest(".evidence-pane");
    const partner = paired.find((other) => !ownPane.contains(other));
    if (partner) {
      bringIntoView(partner);
      if (event.type === "click" || event.type === "keydown") {
        partner.scrollIntoView({ block: "nearest" });
      }
    }
  }

  document.addEventListener("toggle", typesetUnfolded, true);
  for (const type of ["mouseover", "focusin", "click"]) {
    document.addEventListener(type, showPartners);
  }
  for (const type of ["mouseout", "focusout"]) {
    document.addEventListener(type, clearPartners);
  }
  document.addEventListener("keydown", (event) => {
    if (event.key === "Enter") {
      showPartners(event);
    }
  });
})();
