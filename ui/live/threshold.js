// Shows one of the stops that Python sent. Nothing is counted or rounded here.
const percent = (share) => `${100 * share}%`;
const make = (tag, properties, style) => {
  const element = Object.assign(document.createElement(tag), properties);
  Object.assign(element.style, style);
  return element;
};

function drawSamples(root, { dots, lanes, caption, ticks }) {
  root.querySelectorAll(".marks").forEach((lane, which) => {
    const marks = lanes[which];
    const levels = Math.max(3, ...(dots ? marks.map(([, level]) => 1.6 * level) : []));
    const dot = ([place, level]) => make("i", { className: "dot" }, { left: percent(place), bottom: percent(level / levels) });
    const bar = (height, index) =>
      make("i", {}, { left: percent(index / marks.length), width: percent(0.9 / marks.length), height: percent(height) });
    lane.replaceChildren(...marks.map(dots ? dot : bar));
  });
  root.querySelector(".axis > span").textContent = caption;
  const labels = ticks.map(([place, textContent]) => make("span", { textContent }, { left: percent(place) }));
  root.querySelector(".ticks").replaceChildren(...labels);
}

// Streamlit puts Plotly on window without promising to. A browser test guards this.
function redraw(key, isWanted, points) {
  const chart = key && document.querySelector(`.st-key-${key} .js-plotly-plot`);
  const trace = chart?.data ? chart.data.findIndex(isWanted) : -1;
  if (trace < 0) return;
  const frame = { data: [{ x: points.map(({ x }) => x), y: points.map(({ y }) => y) }], traces: [trace] };
  const thisTraceAlone = { mode: "immediate", transition: { duration: 0 }, frame: { duration: 0, redraw: false } };
  window.Plotly?.animate(chart, frame, thisTraceAlone).catch(() => {}); // a later move may cut this one short
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".live");
  const [track, input, hint] = [".track", "input", ".hint"].map((selector) => root.querySelector(selector));
  const stops = data.stops.map((stop) => Object.fromEntries(data.fields.map((field, j) => [field, stop[j]])));
  const state = (root.state ??= { busy: false }); // outlives this call, which Streamlit repeats on each rerun

  function show(index) {
    const stop = stops[(state.index = index)];
    const texts = { ...data.words, ...stop };
    for (const element of root.querySelectorAll("[data-show]")) element.textContent = texts[element.dataset.show];
    for (const element of root.querySelectorAll("[data-plural]")) element.hidden = texts[element.dataset.plural] === "1";
    const sentence = data.sentences[stop.alerts === "0" ? "none" : "some"];
    root.querySelector(".sentence").textContent = sentence.replace(/{(\w+)}/g, (_, name) => texts[name]);
    root.querySelector(".line").style.left = percent(stop.place);
    const edges = data.lower ? [0, 1 - stop.place] : [stop.place, 0];
    Object.assign(root.querySelector(".zone").style, { left: percent(edges[0]), right: percent(edges[1]) });
    Object.assign(track, { ariaValueMax: stops.length - 1, ariaValueNow: index, ariaValueText: stop.threshold });
    if (!state.typing) input.value = stop.threshold;
    state.stop = stop;
  }

  function move(index) {
    clearTimeout(state.timer);
    Object.assign(state, { busy: true, typing: false });
    if (index === state.index || !stops[index]) return;
    show(index);
    redraw(data.chart, ({ meta }) => meta === "threshold", [stops[index]]);
    if (data.touring) redraw(data.chart, ({ name }) => name === "Curve", stops.slice(index).reverse());
  }

  function send(text) {
    const value = Number(text.replace(",", ".").replace("−", "-").replace(/∞|inf$/, "Infinity"));
    const isAmbiguous = /^\s*[-−+]?[1-9]\d{0,2},\d{3}\s*$/.test(text); // the comma could mark thousands or decimals
    const valid = text.trim() !== "" && !Number.isNaN(value) && !isAmbiguous;
    const advice = isAmbiguous ? `Type ${text.replace(",", "")} or ${value}` : "Type a number, such as 0.5";
    hint.textContent = valid ? "Drag the line" : advice;
    Object.assign(state, { busy: false, typing: !valid });
    if (valid) setTriggerValue("threshold", String(value));
  }

  function follow({ clientX }) {
    const { left, width } = track.getBoundingClientRect();
    const distances = stops.map(({ place }) => Math.abs(place - (clientX - left) / width));
    move(distances.indexOf(Math.min(...distances)));
  }

  track.onpointerdown = (event) => (track.setPointerCapture(event.pointerId), follow(event));
  track.onpointermove = (event) => track.hasPointerCapture(event.pointerId) && follow(event);
  track.onpointerup = () => state.busy && send(state.stop.threshold);
  track.onpointercancel = () => (move(data.index), (state.busy = false)); // the finger was scrolling the page
  track.onkeydown = (event) => {
    const far = stops.length;
    const steps = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -10, PageUp: 10, Home: -far, End: far };
    if (!(event.key in steps)) return;
    event.preventDefault();
    move(Math.max(0, Math.min(far - 1, state.index + steps[event.key])));
    state.timer = setTimeout(() => send(state.stop.threshold), 300);
  };
  input.oninput = () => (state.typing = true);
  input.onchange = () => send(input.value);

  for (const count of data.opens ? root.querySelectorAll("td b") : []) {
    const open = () => setTriggerValue("cell", count.dataset.show);
    count.parentElement.onclick = open;
    count.parentElement.title = "See these rows";
    Object.assign(count, { role: "link", tabIndex: 0 });
    count.onkeydown = ({ key }) => {
      if (key === "Enter") open();
    };
  }

  root.classList.toggle("large", data.touring);
  root.classList.toggle("plain", data.plain);
  for (const part of root.querySelectorAll("[data-part]")) part.hidden = !data.parts.includes(part.dataset.part);
  root.querySelector(".outcomes").hidden = !data.parts.length;
  drawSamples(root, data.drawing);
  const held = state.busy ? stops.findIndex(({ threshold }) => threshold === state.stop?.threshold) : -1;
  show(held < 0 ? data.index : held);
}
