// A popover's content lies at the end of the page. Tab goes from its button into it, and not to what it covers.
if (!window.apPopovers) {
  window.apPopovers = true;
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Tab" || event.shiftKey || !event.target.matches(".stPopover [aria-expanded=true]")) return;
    const controls = document.querySelectorAll("[data-testid=stPopoverBody] :is(button, input, [role=tab], a[href])");
    const first = [...controls].find((one) => one.tabIndex >= 0 && !one.disabled && one.checkVisibility());
    if (!first) return;
    event.preventDefault();
    first.focus();
  });
}
