// Runs before anything is drawn, so that a dark page never flashes white.
(() => {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  function followTheme() {
    document.documentElement.dataset.bsTheme =
      localStorage.getItem("theme") ?? (prefersDark.matches ? "dark" : "light");
  }
  followTheme();
  prefersDark.addEventListener("change", followTheme);
})();
