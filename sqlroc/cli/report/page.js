// Ties the controls to the figures and the charts.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const [slider, typed, costInputs] = [byId("slider"), byId("typed"), data.costs ? [byId("cost-fp"), byId("cost-fn")] : []];
const config = { view: { stroke: null }, axis: { gridColor: "#eef0f4", tickCount: 5 } };
const views = {};
let curve, points, rules, pointer;
let drawing = Promise.resolve();

// A decimal comma will do, unless it could be one of thousands.
function numberIn({ value }) {
  const text = value.trim().replace("−", "-");
  const isPlain = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i.test(text) && !/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text);
  return isPlain ? Number(text.replace(",", ".")) : NaN;
}

function warn(text) {
  Object.assign(byId("caveat"), { textContent: text, hidden: !text });
}

async function embed(name, spec) {
  views[name]?.finalize();
  delete views[name];
  if (byId(`figure-${name}`)) byId(`figure-${name}`).hidden = !spec;
  if (!spec) return;
  const sized = { width: "container", height: 230, ...spec, autosize: { type: "fit-x", contains: "padding" } };
  views[name] = (await vegaEmbed(byId(`chart-${name}`), sized, { actions: false, renderer: "svg", config, logLevel: 1 })).view;
}

function point() {
  for (const name of ["cost", "roc", "pr", "sweep", "gains"]) views[name]?.data("pointer", pointer.map((each) => ({ ...each }))).runAsync();
}

// One drawing at a time, so that a slow one cannot finish after a later one.
function draw() {
  byId("explorer").setAttribute("aria-busy", true);
  const mine = drawing.then(async () => {
    const stride = data.curves.length > 30 ? 4 : 1;
    const behind = (other) => pointsOf(other, null).filter((each, at, all) => at % stride === 0 || at === all.length - 1).map((each) => ({ ...each, name: other.name }));
    const charts = chartsOf(curve, points, rules, data.curves.filter((other) => other !== curve).flatMap(behind));
    for (const [name, spec] of Object.entries(charts)) await embed(name, spec);
    point();
    byId("explorer").setAttribute("aria-busy", drawing !== mine);
  });
  drawing = mine;
}

// Between two stops that differ, a count or a rate that only rises or falls has a range, and any other figure is unknown.
function show(threshold, stricter, looser = stricter) {
  const range = (name, format) => [...new Set([stricter[name], looser[name]].sort((a, b) => a - b).map(format))].join(" to ");
  const exact = (name, format) => (stricter === looser ? format(stricter[name]) : "?");
  for (const name of ["tp", "fp", "fn", "tn"]) byId(name).textContent = range(name, amount);
  for (const name of ["recall", "specificity", "flag_rate"]) byId(name).textContent = range(name, rate);
  for (const name of ["precision", "accuracy"]) byId(name).textContent = exact(name, rate);
  byId("total_cost").textContent = stricter.total_cost === null ? "-" : exact("total_cost", amount);
  byId("threshold").textContent = threshold === null ? "flag nothing" : `flag scores ${curve.lower ? "≤" : "≥"} ${threshold}`;
  slider.value = stricter.order;
  slider.setAttribute("aria-valuetext", byId("threshold").textContent);
  for (const button of byId("rules").children) button.setAttribute("aria-pressed", points[button.value].threshold === threshold);
  const ends = `${stricter.threshold ?? "flagging nothing"} and ${looser.threshold}`;
  warn(stricter === looser ? "" : `This page has no exact counts at ${threshold}. They lie between those at ${ends}.`);
  pointer = stricter === looser ? [{ ...stricter, threshold }] : [stricter, looser];
  point();
}

function goTo(stop) {
  typed.value = points[stop].threshold ?? "";
  show(points[stop].threshold, points[stop]);
}

function onThreshold() {
  const threshold = numberIn(typed);
  if (Number.isFinite(threshold)) show(threshold, ...around(curve, points, threshold));
  else warn(`Type a threshold as a plain number, such as 0.25. The figures are still for: ${byId("threshold").textContent}.`);
}

function ruleButton([rule, stop]) {
  return Object.assign(document.createElement("button"), { textContent: rule, value: stop, onclick: () => goTo(stop) });
}

// Everything is read from the controls, so that the page agrees with whatever a browser has restored in them.
function update(preferred = ["given", "cheapest", "Youden"]) {
  const costs = costInputs.map(numberIn);
  const hasCosts = costs.length > 0 && costs.every((cost) => cost >= 0 && cost < Infinity);
  curve = data.curves[byId("curve").selectedIndex];
  points = pointsOf(curve, hasCosts ? costs : null);
  rules = Object.fromEntries(curve.rules);
  if (hasCosts) rules.cheapest = cheapestOf(points);
  else if (costs.length) delete rules.cheapest;
  byId("rules").replaceChildren(...Object.entries(rules).map(ruleButton));
  for (const caption of document.querySelectorAll(".curve-name")) caption.textContent = curve.name;
  slider.max = points.length - 1;
  goTo(rules[preferred.find((rule) => rule in rules)] ?? 0);
  if (!hasCosts && costInputs.some((input) => input.value.trim())) warn("Type both costs as plain numbers, 0 or more, such as 1000 or 2.5.");
  draw();
}

for (const section of document.querySelectorAll("section[hidden]")) section.hidden = false;
byId("curve").append(...data.curves.map(({ name }) => new Option(name)));
byId("curve").selectedIndex = data.first;
costInputs.forEach((input, at) => Object.assign(input, { value: data.costs[at] ?? "", oninput: () => update(["cheapest", "Youden"]) }));
byId("curve").addEventListener("change", () => update());
slider.addEventListener("input", () => goTo(Number(slider.value)));
typed.addEventListener("input", onThreshold);
addEventListener("pageshow", () => setTimeout(() => data.curves[byId("curve").selectedIndex] === curve || update()));
update();
await drawing;
for (const [at, spec] of data.trends.entries()) await embed(`trend${at}`, spec);
document.body.dataset.ready = "true";
