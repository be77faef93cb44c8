// The browser drops a file over the limit without telling the server, and its own notice goes with the uploader.
if (!window.apUploads) {
  window.apUploads = true;
  const check = (event) => {
    const limit = Number(event.target.closest?.("[class*=st-key-uploader_]")?.className.match(/st-key-uploader_(\d+)/)[1]);
    const files = [...(event.dataTransfer ?? event.target).files ?? []];
    if (!limit || !files.length) return;
    document.querySelector(".ap-too-large")?.remove();
    const large = files.filter((file) => file.size > limit * 1e6).map((file) => file.name);
    if (!large.length) return;
    const notice = Object.assign(document.createElement("div"), { className: "ap-too-large", role: "alert" });
    const names = large.slice(0, 3).join(", ") + (large.length > 3 ? ` and ${large.length - 3} more` : "");
    const words = `Not uploaded: ${names}. The limit is ${limit.toLocaleString("en")} MB a file; the ap-explorer command has none.`;
    const close = Object.assign(document.createElement("button"), { textContent: "Close", onclick: () => notice.remove() });
    notice.append(Object.assign(document.createElement("span"), { textContent: words }), close);
    document.querySelector(".stApp").append(notice);
  };
  for (const name of ["change", "drop"]) document.addEventListener(name, check, { capture: true });
}
