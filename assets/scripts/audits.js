// Enter in a one-line field of an audit's form presses that form's main button.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !event.target.matches("input")) {
    return;
  }
  const form = event.target.closest("#audit-starter .box, .audit-save");
  form?.querySelector("button.primary")?.click();
});
