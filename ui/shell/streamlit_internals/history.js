// Streamlit adds a history entry for every change of the query, and one more just before it switches pages.
// Here only a new page, kind or source of data gets one, so that Back always goes back.
if (!window.apHistory) {
  window.apHistory = { at: -Infinity };
  const push = history.pushState.bind(history);
  const SOURCES = ["data", "boxes", "search"];
  const differ = (from, to, name) => from.searchParams.get(name) !== to.searchParams.get(name);
  // An address with a link's data in it names no source.
  const namesSource = (url) => !url.searchParams.has("s") && !url.searchParams.has("d");
  const isStep = (from, to) =>
    !from.searchParams.has("back") &&
    (differ(from, to, "kind") || (namesSource(from) && namesSource(to) && SOURCES.some((name) => differ(from, to, name))));
  // The server is sent the address with every click, at times a stale one. This tells it that the visitor went there.
  addEventListener("popstate", (event) => {
    if (!event.isTrusted) return;
    const url = new URL(location);
    url.searchParams.set("back", "1");
    history.replaceState(history.state, "", url);
    dispatchEvent(new PopStateEvent("popstate")); // Streamlit has read the address already
  });
  history.pushState = (state, title, address) => {
    const [from, to] = [new URL(location), new URL(address, location)];
    const replace = (url) => history.replaceState(state, title, url);
    const last = window.apHistory;
    if (from.pathname === to.pathname) {
      window.apHistory = { at: performance.now(), from, pushed: isStep(from, to) };
      return window.apHistory.pushed ? push(state, title, to) : replace(to);
    }
    window.apHistory = { at: -Infinity };
    const wasThisSwitch = performance.now() - last.at < 1000 && from.search === to.search;
    if (wasThisSwitch && last.pushed) return replace(to);
    if (wasThisSwitch) replace(last.from);
    push(state, title, to);
  };
}
