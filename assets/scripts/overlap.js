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

    // A threshold's number box and its slider. The box has the last word, as it is remembered.
    keepTogether(typed, slid) {
      const { callback_context: context, no_update: same } = window.dash_clientside;
      if (context.triggered_id?.includes("slider")) {
        return [Number(slid), same];
      }
      // On a new page the box is set too, or Dash would skip the callbacks that wait for it.
      return [context.triggered_id ? same : typed, typed ?? same];
    },
  },
};
