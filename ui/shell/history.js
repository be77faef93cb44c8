// Streamlit adds a history entry for every change of the query, and one more just before it switches pages.
// Here only a new page or kind of data gets one, so that Back always goes back.
if (!window.apHistory) {
  window.apHistory = { at: -Infinity };
  const push = history.pushState.bind(history);
  const kind = (url) => url.searchParams.get("kind");
  history.pushState = (state, title, address) => {
    const [from, to] = [new URL(location), new URL(address, location)];
    const replace = (url) => history.replaceState(state, title, url);
    const last = window.apHistory;
    if (from.pathname === to.pathname) {
      window.apHistory = { at: performance.now(), from, pushed: kind(from) !== kind(to) };
      return window.apHistory.pushed ? push(state, title, to) : replace(to);
    }
    window.apHistory = { at: -Infinity };
    const wasThisSwitch = performance.now() - last.at < 1000 && from.search === to.search;
    if (wasThisSwitch && last.pushed) return replace(to);
    if (wasThisSwitch) replace(last.from);
    push(state, title, to);
  };
}
