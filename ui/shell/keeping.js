// Called after each run. A new connection carries the browser's cookies, which is how a reload finds its visit.
function ({ visit, seconds, owner }) {
  const flags = `path=/; SameSite=Strict${location.protocol === "https:" ? "; Secure" : ""}`;
  const read = (name) => document.cookie.match(`(?:^|; )${name}=([^;]*)`)?.[1] ?? "";
  const write = (name, value, age) => (document.cookie = `${name}=${value}; max-age=${age}; ${flags}`);
  const isNew = !window.apVisit;
  window.apVisit = { visit, seconds };
  // Tabs share their cookies, so each writes its own key when it is used, and again as it goes.
  // A page without data writes nothing, so that Back can still find the data of the page before it.
  const mark = (state) => window.apVisit.visit && write("ap_visit", window.apVisit.visit + state, window.apVisit.seconds);
  if (isNew) {
    for (const event of ["focus", "pageshow"]) addEventListener(event, () => mark(""));
    for (const event of ["beforeunload", "pagehide"]) addEventListener(event, () => mark(".left"));
  }
  mark("");
  if (owner && !read("ap_owner").includes(owner)) write("ap_owner", `${owner}.${read("ap_owner")}`.slice(0, 660), 400 * 86400);
}
