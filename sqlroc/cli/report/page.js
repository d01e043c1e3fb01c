// Shows the figures that the database computed for each stop of the slider. It computes none itself.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const slider = byId("slider");
const views = {};
const config = { view: { stroke: null }, axis: { gridColor: "#eef0f4", tickCount: 5 }, legend: { layout: { direction: "vertical", margin: 4 } } };
let curve;

const amount = (value) => value.toLocaleString("en-US", { maximumFractionDigits: 6 });
const percent = (value) => (value === null ? "-" : value.toLocaleString("en-US", { style: "percent", minimumFractionDigits: 1 }));

async function draw(charts) {
  for (const [name, spec] of Object.entries(charts)) {
    const options = { actions: false, renderer: "svg", config, logLevel: 1 };
    const { view } = await vegaEmbed(byId(`chart-${name}`), { ...spec, autosize: { type: "fit-x", contains: "padding" } }, options);
    views[name]?.finalize();
    views[name] = view;
  }
}

function show() {
  const stop = Object.fromEntries(data.columns.map((name, index) => [name, curve.stops[slider.value][index]]));
  byId("threshold").textContent = stop.threshold === null ? "flag nothing" : `flag scores ${curve.lower ? "≤" : "≥"} ${stop.threshold}`;
  slider.setAttribute("aria-valuetext", byId("threshold").textContent);
  for (const name of ["tp", "fp", "fn", "tn", "total_cost"]) byId(name)?.replaceChildren(amount(stop[name]));
  for (const name of ["recall", "specificity", "precision", "accuracy", "flag_rate"]) byId(name).textContent = percent(stop[name]);
  for (const button of byId("rules").children) button.setAttribute("aria-pressed", button.value === slider.value);
  for (const name of ["roc", "pr", "sweep", "cost"]) views[name]?.data("pointer", [{ ...stop }]).runAsync();
}

function ruleButton([rule, stop]) {
  const button = Object.assign(document.createElement("button"), { textContent: rule, value: stop });
  button.addEventListener("click", () => {
    slider.value = stop;
    show();
  });
  return button;
}

async function choose() {
  curve = data.curves[byId("curve").selectedIndex];
  byId("rules").replaceChildren(...curve.rules.map(ruleButton));
  slider.max = curve.stops.length - 1;
  const rules = Object.fromEntries(curve.rules);
  slider.value = rules.given ?? rules.cheapest ?? rules.Youden ?? 0;
  show();
  await draw(curve.charts);
  show();
}

byId("curve").append(...data.curves.map(({ name }) => new Option(name)));
byId("curve").selectedIndex = data.first;
byId("curve").addEventListener("change", choose);
slider.addEventListener("input", show);
await draw(data.charts);
await choose();
document.body.dataset.ready = "true";
