window.dash_clientside = {
  ...window.dash_clientside,
  overlap: {
    // So that a reload, or Back from a review queue, returns to the results that were on screen.
    keepInAddress(shown) {
      const address = new URL(location.href);
      if (shown && address.pathname.endsWith("/overlap")) {
        address.searchParams.set("folder", shown.folder);
        history.replaceState(null, "", address);
      }
    },

    // Dash's slider takes no label, and a wrapping <label> names only its number box.
    nameSliders() {
      for (const thumb of document.querySelectorAll(".overlap-thresholds [role=slider]")) {
        thumb.ariaLabel = thumb.closest("label").querySelector(".field-label").textContent;
      }
    },
  },
};
