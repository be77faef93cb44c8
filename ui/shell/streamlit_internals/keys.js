// The arrow keys, and the PageDown and PageUp that a presenter's remote sends, press the buttons of presenting.py.
if (!window.apKeys) {
  window.apKeys = true;
  const WAYS = { ArrowRight: "forward", PageDown: "forward", ArrowLeft: "backward", PageUp: "backward" };
  const TYPING = "input:not([type=range]), textarea, [role=combobox], [role=listbox], [role=dialog]";
  const SLIDING = "[role=slider], [type=range], [role=radio], [role=application], .ap-table";
  const isIn = (event, selector) => event.composedPath().some((node) => node.matches?.(selector));
  const press = (event) => {
    const way = WAYS[event.key];
    if (!way || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey || isIn(event, TYPING)) return;
    // A control keeps its arrows. The page keys still advance, so that a remote works after a drag.
    if (event.key.startsWith("Arrow") && isIn(event, SLIDING)) return;
    const button = document.querySelector(`.st-key-${way}_top button:enabled`);
    if (!button) return;
    event.preventDefault();
    event.stopPropagation();
    button.click();
  };
  document.addEventListener("keydown", press, { capture: true });
  // After a button at the foot of a step, the next step is read from its top.
  document.addEventListener("click", (event) => {
    if (event.target.closest?.(".st-key-tour_foot button")) document.querySelector(".stMain").scrollTo(0, 0);
  });
}
