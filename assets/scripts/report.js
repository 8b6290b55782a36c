// Brings a saved HTML report to life. In the served pages it does nothing.
(function () {
  "use strict";

  if (!document.body?.classList.contains("standalone")) {
    return;
  }

  const prefersDark = matchMedia("screen and (prefers-color-scheme: dark)");
  function followTheme() {
    document.documentElement.dataset.bsTheme = prefersDark.matches ? "dark" : "light";
  }
  followTheme();
  prefersDark.addEventListener("change", followTheme);

  for (const place of document.querySelectorAll("[data-figure]")) {
    const { data, layout } = JSON.parse(place.dataset.figure);
    place.closest(".clickable")?.classList.remove("clickable");
    window.Plotly.newPlot(place, data, layout, { displayModeBar: false, responsive: true });
  }
  if (window.katex) {
    window.generation_inspector.typeset(document);
  }
  window.generation_inspector.revealMatches(document);
})();
