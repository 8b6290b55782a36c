// What drawn text does: maths is typeset, and a highlighted span finds its partner.
// The HTML report embeds this file too, so it must not rely on React or Dash.
(function () {
  "use strict";

  const inspector = (window.generation_inspector ??= {});
  const TYPESET_AT_ONCE = 30;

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

  function typesetAll(formulas) {
    formulas.filter((formula) => !formula.dataset.state).forEach(typesetOne);
    // The keyboard must be able to scroll a formula that is wider than its column.
    const wide = formulas.filter((formula) => formula.scrollWidth > formula.clientWidth + 1);
    wide.forEach((formula) => formula.setAttribute("tabindex", "0"));
  }

  const approaching = new IntersectionObserver(
    (entries) => {
      const near = entries.filter((entry) => entry.isIntersecting).map((entry) => entry.target);
      near.forEach((formula) => approaching.unobserve(formula));
      typesetAll(near);
    },
    { rootMargin: "1000px", scrollMargin: "1000px" },
  );

  function waitingIn(root) {
    const formulas = [...root.querySelectorAll(".text-maths:not([data-state])")];
    return formulas.filter((formula) => !formula.closest("details:not([open])"));
  }

  /** Typeset the first formulas now and the rest as they near the screen, so keys stay quick. */
  inspector.typeset = function (root) {
    const waiting = waitingIn(root);
    typesetAll(waiting.slice(0, TYPESET_AT_ONCE));
    waiting.slice(TYPESET_AT_ONCE).forEach((formula) => approaching.observe(formula));
  };

  function typesetUnfolded(event) {
    if (window.katex && event.target.open) {
      inspector.typeset(event.target);
    }
  }

  /** Scroll only the partner's own pane: moving the page would pull the span from the pointer. */
  function bringIntoView(partner) {
    const pane = partner.closest(".evidence-pane");
    const frame = pane.getBoundingClientRect();
    const box = partner.getBoundingClientRect();
    if (box.top < frame.top || box.bottom > frame.bottom) {
      pane.scrollTop += box.top - frame.top - Math.max(0, (frame.height - box.height) / 2);
    }
  }

  /** Start each evidence pane at its first match, which may be far down. */
  inspector.revealMatches = function (root) {
    for (const pane of root.querySelectorAll(".evidence-pane-evidence")) {
      const first = pane.querySelector("[data-pair]");
      if (first) {
        bringIntoView(first);
      }
    }
  };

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
  window.addEventListener("beforeprint", () => window.katex && typesetAll(waitingIn(document)));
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
