// A mark's places are shares of its image. A "view" puts the image on a stage: {left, top, width, height}, in pixels.
const SVG = "http://www.w3.org/2000/svg";
const LABEL_HEIGHT = 17;
const LABEL_DISTANCES = [2, 12, 28, 52, 88, 140, 220, 340];
const MOST_LABELS = 150;
const MOST_CROPS = 40;
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = "600 12px sans-serif";

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function addSvg(parent, tag, attributes = {}, text = "") {
  const element = parent.appendChild(document.createElementNS(SVG, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

const isError = (mark) => !mark.faint && (mark.kind === "false" || mark.kind === "missed");

// The view in which a box of the image fills this share of the stage, in its middle.
function viewOf([left, top, width, height], aspect, stage, share) {
  const wide = share * Math.min(stage.clientWidth / width, (stage.clientHeight / height) * aspect);
  const tall = wide / aspect;
  return {
    left: stage.clientWidth / 2 - (left + width / 2) * wide,
    top: stage.clientHeight / 2 - (top + height / 2) * tall,
    width: wide,
    height: tall,
  };
}

// A mark's box, widened so that even the smallest has some of its surroundings.
function surroundings({ box: [left, top, width, height] }) {
  const wide = Math.max(width, 0.02);
  const tall = Math.max(height, 0.02);
  return [left + (width - wide) / 2, top + (height - tall) / 2, wide, tall];
}

function onScreen([left, top, width, height], view) {
  return [view.left + left * view.width, view.top + top * view.height, width * view.width, height * view.height];
}

function meet([x, y, w, h], [left, top, wide, tall]) {
  return x < left + wide && left < x + w && y < top + tall && top < y + h;
}

function addStage(parent, thumbnail) {
  const stage = add(parent, "div", { className: "stage" });
  add(stage, thumbnail ? "img" : "div", { className: "image", alt: "", ...(thumbnail && { src: thumbnail }) });
  addSvg(stage, "svg");
  return stage;
}

// Draw the image and its marks. Returns how many labels found no room.
function paint(stage, marks, view, withLabels) {
  const [image, svg] = stage.children;
  for (const [name, pixels] of Object.entries(view)) image.style[name] = `${pixels}px`;
  svg.replaceChildren();
  const frame = [0, 0, stage.clientWidth, stage.clientHeight];
  const visible = marks.filter((mark) => meet(onScreen(mark.box, view), frame));
  for (const mark of visible) {
    const [x, y, w, h] = mark.box;
    const corners = [[x, y], [x + w, y], [x + w, y + h], [x, y + h]];
    for (const { kind, points } of mark.strokes.length ? mark.strokes : [{ kind: "outline", points: corners }]) {
      const places = points.map(([across, down]) => `${view.left + across * view.width} ${view.top + down * view.height}`);
      const line = `M${places.join("L")}${kind === "outline" ? "Z" : ""}`;
      const d = kind === "dots" ? places.map((place) => `M${place}h0`).join("") : line;
      const path = addSvg(svg, "path", { d, class: `shape ${kind} ap-is-${mark.kind} ${mark.faint ? "faint" : ""}` });
      addSvg(path, "title", {}, mark.words);
    }
  }
  return withLabels ? paintLabels(svg, visible, view, frame) : 0;
}

// Errors choose first. A label takes the nearest place that is clear of every shape and of every other label.
function paintLabels(svg, marks, view, frame) {
  const taken = marks.map((mark) => onScreen(mark.box, view));
  const labelled = marks.filter((mark) => mark.tag && !mark.faint).sort((a, b) => isError(b) - isError(a));
  let drawn = 0;
  for (const mark of labelled.slice(0, MOST_LABELS)) {
    const box = onScreen(mark.box, view);
    const place = clearPlace(box, ruler.measureText(mark.tag).width + 8, taken, frame);
    if (!place) continue;
    taken.push(place);
    drawn += 1;
    const [x, y, width, height] = place;
    const group = addSvg(svg, "g", { class: `label ap-is-${mark.kind}` });
    const x2 = Math.min(Math.max(x + width / 2, box[0]), box[0] + box[2]);
    const y2 = Math.min(Math.max(y + height / 2, box[1]), box[1] + box[3]);
    svg.prepend(addSvg(svg, "line", { class: `leader ap-is-${mark.kind}`, x1: x + width / 2, y1: y + height / 2, x2, y2 }));
    addSvg(group, "rect", { x, y, width, height, rx: 2 });
    addSvg(group, "text", { x: x + 4, y: y + 13 }, mark.tag);
  }
  return labelled.length - drawn;
}

function clearPlace([left, top, wide, tall], width, taken, [, , frameWidth, frameHeight]) {
  for (const distance of LABEL_DISTANCES) {
    const [above, below] = [top - distance - LABEL_HEIGHT, top + tall + distance];
    const [before, after] = [left - distance - width, left + wide + distance];
    const flush = left + wide - width;
    const corners = [[left, above], [left, below], [flush, above], [flush, below], [after, top], [before, top],
      [after, above], [before, above], [after, below], [before, below]];
    for (const [x, y] of corners) {
      const place = [x, y, width, LABEL_HEIGHT];
      const isInside = x >= 0 && y >= 0 && x + width <= frameWidth && y + LABEL_HEIGHT <= frameHeight;
      if (isInside && !taken.some((other) => meet(place, other))) return place;
    }
  }
  return null;
}

function drawGrid(grid, data, open) {
  const signature = JSON.stringify([data.first, data.scenes]);
  if (grid.signature === signature) return;
  grid.signature = signature;
  grid.replaceChildren();
  const stages = data.scenes.map((scene, position) => {
    const button = add(grid, "button", { className: "thumbnail", onclick: () => open(data.first + position) });
    const stage = addStage(button, scene.thumbnail);
    add(button, "span", { textContent: scene.caption, title: scene.caption });
    add(button, "span", { className: "name", textContent: scene.title, title: scene.title });
    return stage;
  });
  grid.observer?.disconnect();
  grid.observer = new ResizeObserver(() =>
    data.scenes.forEach(({ marks, aspect }, position) => {
      paint(stages[position], marks, viewOf([0, 0, 1, 1], aspect, stages[position], 1), false);
    }),
  );
  grid.observer.observe(grid);
}

// Fill the dialog with a pane for each detector. They share one view, so they zoom and pan together.
function drawOpened(dialog, { number, panes }, total) {
  const { aspect, thumbnail, title } = panes[0];
  const control = (name) => dialog.querySelector(`.${name}`);
  control("title").textContent = `${number.toLocaleString("en")} of ${total.toLocaleString("en")} · ${title}`;
  control("panes").replaceChildren();
  let view;
  const parts = panes.map((pane) => {
    const element = add(control("panes"), "section", { className: "pane" });
    const caption = add(element, "p");
    const stage = addStage(element, thumbnail);
    const crops = add(element, "div", { className: "crops" });
    for (const mark of pane.marks.filter(isError).slice(0, MOST_CROPS)) {
      const zoomTo = () => show(viewOf(surroundings(mark), aspect, stage, 0.35));
      const button = add(crops, "button", { className: "crop", title: mark.words, onclick: zoomTo });
      const small = addStage(button, thumbnail);
      add(button, "span", { textContent: mark.tag });
      const marks = pane.marks.map((other) => ({ ...other, faint: other !== mark }));
      paint(small, marks, viewOf(surroundings(mark), aspect, small, 0.6), false);
    }
    return { pane, caption, stage };
  });

  function show(next) {
    view = next;
    for (const { pane, caption, stage } of parts) {
      const hidden = paint(stage, pane.marks, view, control("labels").checked);
      const more = hidden ? ` Labels without room: ${hidden}. Point at a shape to read it.` : "";
      caption.textContent = `${pane.name}: ${pane.caption}${more}`;
    }
  }

  function zoom(by, x = parts[0].stage.clientWidth / 2, y = parts[0].stage.clientHeight / 2) {
    const width = Math.min(Math.max(view.width * by, 100), 60000);
    const factor = width / view.width;
    show({ left: x + (view.left - x) * factor, top: y + (view.top - y) * factor, width, height: view.height * factor });
  }

  const fit = () => show(viewOf([0, 0, 1, 1], aspect, parts[0].stage, 0.92));
  for (const { stage } of parts) {
    stage.onwheel = (event) => {
      event.preventDefault();
      const { left, top } = stage.getBoundingClientRect();
      zoom(Math.exp(-event.deltaY / 400), event.clientX - left, event.clientY - top);
    };
    stage.onpointerdown = (down) => {
      const from = view;
      stage.setPointerCapture(down.pointerId);
      stage.onpointermove = (now) =>
        show({ ...from, left: from.left + now.clientX - down.clientX, top: from.top + now.clientY - down.clientY });
    };
    stage.onlostpointercapture = () => (stage.onpointermove = null);
  }
  control("in").onclick = () => zoom(1.6);
  control("out").onclick = () => zoom(1 / 1.6);
  control("fit").onclick = fit;
  control("labels").onchange = () => show(view);
  dialog.observer?.disconnect();
  dialog.observer = new ResizeObserver(fit);
  dialog.observer.observe(dialog);
  fit();
}

export default function ({ data, parentElement, setTriggerValue }) {
  const dialog = parentElement.querySelector("dialog");
  const control = (name) => dialog.querySelector(`.${name}`);

  // Keys can outrun the server, so the dialog keeps the number that is wanted, and passes over any other answer.
  function open(number) {
    dialog.wanted = number;
    dialog.classList.add("waiting");
    setTriggerValue("open", { number, at: Date.now() });
  }

  function step(by) {
    const number = (dialog.wanted ?? dialog.number) + by;
    if (number >= 1 && number <= data.total) open(number);
  }

  parentElement.querySelector(".key").innerHTML = data.key;
  drawGrid(parentElement.querySelector(".grid"), data, open);
  control("previous").onclick = () => step(-1);
  control("next").onclick = () => step(1);
  control("close").onclick = () => dialog.close();
  dialog.onclose = () => dialog.number && open(0);
  dialog.onkeydown = (event) => {
    const name = { ArrowLeft: "previous", ArrowRight: "next", "+": "in", "=": "in", "-": "out", 0: "fit", l: "labels" }[event.key];
    if (!name || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    control(name).click();
  };

  const number = data.opened?.number ?? 0;
  if ((dialog.wanted ?? number) !== number) return;
  dialog.wanted = null;
  dialog.number = number;
  dialog.classList.remove("waiting");
  const signature = JSON.stringify(data.opened);
  if (!number) {
    dialog.close();
  } else if (!dialog.open || dialog.signature !== signature) {
    if (!dialog.open) dialog.showModal();
    drawOpened(dialog, data.opened, data.total);
  }
  dialog.signature = signature;
}
