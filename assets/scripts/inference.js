// The Inference page: which parts are shown, and its keys.
(() => {
  function conditions(mode, serverType, source, config, template) {
    // A "Run again" link has done its work, and a reload should keep the edits made since.
    const address = new URL(location.href);
    for (const name of ["question", "generation", "file", "mode"]) {
      address.searchParams.delete(name);
    }
    history.replaceState(null, "", address);

    const holding = [
      `mode-${mode}`,
      serverType === "local" ? "local" : "server",
      `source-${source}`,
      `config-${config}`,
      `template-${template}`,
    ];
    if (config !== "raw") {
      holding.push("configured");
    }
    return ["inference", ...holding.map((condition) => `is-${condition}`)].join(" ");
  }

  function focusMessage(editing) {
    if (Number.isInteger(editing)) {
      document.getElementById("inference-chat-message")?.focus();
    }
    return !Number.isInteger(editing);
  }

  function press(id) {
    const button = document.getElementById(id);
    if (button && !button.hidden) {
      button.click();
    }
  }

  document.addEventListener("keydown", (event) => {
    const page = document.getElementById("inference");
    if (!page || event.key !== "Enter" || event.isComposing || event.shiftKey) {
      return;
    }
    if (event.target.id === "inference-chat-message") {
      event.preventDefault();
      press("inference-chat-send");
    } else if ((event.ctrlKey || event.metaKey) && page.matches(".is-mode-sample")) {
      event.preventDefault();
      // Some inputs report their value only on Enter, which must get there first.
      setTimeout(() => press("inference-run"));
    }
  });

  // An error answers the last attempt, so the next one clears it.
  document.addEventListener("click", (event) => {
    if (event.target.closest("#inference button")) {
      document.querySelectorAll("#toasts .tone-danger").forEach((toast) => toast.remove());
    }
  });

  window.dash_clientside = {
    ...window.dash_clientside,
    inference: { conditions, focusMessage, confirm: Boolean },
  };
})();
