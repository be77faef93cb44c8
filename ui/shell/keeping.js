// Called after each run. A new connection carries the browser's cookies, which is how a reload finds its visit.
function ({ visit, seconds, owner }) {
  const flags = `path=/; SameSite=Strict${location.protocol === "https:" ? "; Secure" : ""}`;
  const read = (name) => document.cookie.match(`(?:^|; )${name}=([^;]*)`)?.[1] ?? "";
  const write = (name, value, age) => (document.cookie = `${name}=${value}; max-age=${age}; ${flags}`);
  const isNew = !window.apVisit;
  window.apVisit = { visit, seconds };
  // Tabs share their cookies, so each writes its own key when it is used, and again as it goes.
  const mark = (state) => write("ap_visit", window.apVisit.visit + state, window.apVisit.visit ? window.apVisit.seconds : 0);
  if (isNew) {
    addEventListener("focus", () => window.apVisit.visit && mark(""));
    addEventListener("beforeunload", () => mark(".left"));
    addEventListener("pagehide", () => mark(".left"));
  }
  if (visit) mark("");
  if (owner && !read("ap_owner").includes(owner)) write("ap_owner", `${owner}.${read("ap_owner")}`.slice(0, 660), 400 * 86400);
}
