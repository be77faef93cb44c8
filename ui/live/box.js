// Only the IoU under the pointer is worked out here. Python judges the box once it is let go.
function iou([x, y, w, h], [left, top, wide, tall]) {
  const across = Math.min(x + w, left + wide) - Math.max(x, left);
  const down = Math.min(y + h, top + tall) - Math.max(y, top);
  const shared = Math.max(across, 0) * Math.max(down, 0);
  return shared / (w * h + wide * tall - shared);
}

export default function ({ data, parentElement, setTriggerValue }) {
  const stage = parentElement.querySelector(".stage");
  if (stage.dragging) return;
  const focused = stage.querySelector(".handle:focus");
  stage.innerHTML = data.html;
  const frame = stage.querySelector(".ap-frame");
  const handle = frame.appendChild(Object.assign(document.createElement("div"), { tabIndex: 0 }));
  const tag = handle.appendChild(Object.assign(document.createElement("span"), { className: "ap-tag", ariaLive: "polite" }));
  frame.role = "group";
  Object.assign(handle, { role: "application", ariaLabel: "The detector's box. The arrow keys move it." });
  let [x, y, w, h] = data.box;

  function place(left, top) {
    [x, y] = [Math.min(Math.max(left, 0), 1 - w), Math.min(Math.max(top, 0), 1 - h)];
    const best = Math.max(...data.aims.map((aim) => iou([x, y, w, h], aim)));
    const right = best >= data.enough;
    handle.className = `handle ap-mark ap-is-${right ? "right" : "false"} ${y < 0.08 ? "ap-high" : ""} ${x > 0.6 ? "ap-far" : ""}`;
    Object.assign(handle.style, { left: `${100 * x}%`, top: `${100 * y}%`, width: `${100 * w}%`, height: `${100 * h}%` });
    tag.textContent = `${right ? "✓" : "✗"} IoU ${(Math.floor(100 * best + 1e-9) / 100).toFixed(2)}`;
  }

  const release = () => setTriggerValue("place", [x, y]);
  handle.onpointerdown = (down) => {
    const [left, top, { width, height }] = [x, y, frame.getBoundingClientRect()];
    stage.dragging = true;
    handle.setPointerCapture(down.pointerId);
    handle.onpointermove = (now) => place(left + (now.clientX - down.clientX) / width, top + (now.clientY - down.clientY) / height);
  };
  handle.onlostpointercapture = () => {
    [stage.dragging, handle.onpointermove] = [false, null];
    release();
  };
  const steps = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -2], ArrowDown: [0, 2] };
  handle.onkeydown = (event) => {
    if (!steps[event.key]) return;
    event.preventDefault();
    stage.dragging = true;
    place(x + steps[event.key][0] / 64, y + steps[event.key][1] / 68);
  };
  handle.onkeyup = handle.onblur = () => {
    if (!stage.dragging || handle.onpointermove) return;
    stage.dragging = false;
    release();
  };
  place(x, y);
  if (focused) handle.focus();
}
