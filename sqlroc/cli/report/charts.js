// The charts of one curve, as Vega-Lite. The data set "pointer" holds the reader's threshold.

const [ACCENT, INK, GREY] = ["#2f5f9e", "#111", "#c3c9d3"];
const TICKS = [0, ...[-6, -5, -4, -3, -2, -1].flatMap((power) => [1, 2, 5].map((digit) => Number(`${digit}e${power}`))), 1];
const TOOLTIP = [{ field: "threshold" }, ...["tp", "fp", "fn", "tn", "recall", "precision"].map((field) => ({ field, format: ",.4~f" }))];
const ZOOM = { name: "zoom", bind: "scales", select: { type: "interval", zoom: "wheel![event.shiftKey]" } };

// An axis from 0 to `top`. A focus near 0 stretches it there, so that the focus lies about a third of the way along.
function axis(field, title, focus = 1, top = 1) {
  const channel = { field, type: "quantitative", title, scale: { domain: [0, top], nice: false, padding: 8 } };
  if (!(focus > 0 && focus < 0.06 * top)) return channel;
  const values = TICKS.filter((tick) => tick === 0 || tick >= focus / 5);
  const ticks = { values, format: "~g", labelOverlap: "greedy", labelSeparation: 6 };
  return { ...channel, title: `${title} (stretched near 0)`, scale: { domain: [0, top], type: "symlog", constant: focus / 5 }, axis: ticks };
}

const layer = (values, mark, encoding = {}) => ({ data: { values }, mark: { clip: true, ...mark }, encoding });
const line = (points, mark, encoding) => layer(points, { type: "line", color: ACCENT, strokeWidth: 2.2, ...mark }, { order: { field: "order" }, ...encoding });
const dots = (points) => layer(points, { type: "point", filled: true, color: ACCENT, size: 40, opacity: points.length < 30 ? 1 : 0 }, { tooltip: TOOLTIP });
const guessing = (x, y) => line([...TICKS, 0.3, 0.4, 0.7].map((at) => ({ [x]: at, [y]: at, order: at })), { color: "#8a8f98", strokeWidth: 1, strokeDash: [4, 4] });
const zoomable = (x, y, first, ...layers) => ({ encoding: { x, y }, layer: [{ ...first, params: [ZOOM] }, ...layers] });

// Markers are not clipped, so that those on an axis show whole. One outside the axes would make the chart grow.
function markers(points, rules, x, y) {
  const shapes = { Youden: "triangle-up", cheapest: "square" };
  const marked = Object.keys(shapes).filter((rule) => rule in rules);
  const transform = [{ filter: `inrange(datum.${x.field}, domain('x')) && inrange(datum.${y.field}, domain('y'))` }];
  return [
    ...marked.map((rule) => layer([points[rules[rule]]], { type: "point", filled: true, shape: shapes[rule], size: 110, color: "#e07b1f", opacity: 1, clip: false }, { tooltip: TOOLTIP })),
    { data: { name: "pointer" }, mark: { type: "point", size: 330, color: INK, strokeWidth: 2.5, opacity: 1, clip: false } },
  ].map((each) => ({ ...each, transform }));
}

function costChart(points, rules, x) {
  const costs = points.map((point) => point.total_cost);
  const [least, doingWithout] = [Math.min(...costs), Math.min(costs[0], costs.at(-1))];
  const further = costs[costs.indexOf(least) + Math.min(10, costs.length >> 3)] ?? least;
  // High enough to show what the model saves, or some way up where it saves little.
  const top = Math.min(Math.max(...costs), Math.max(doingWithout, least + Math.abs(least), further) + 0.1 * Math.abs(doingWithout));
  const y = { field: "total_cost", type: "quantitative", title: "Total cost", scale: { domain: [Math.min(0, least), top > least ? top : Math.max(...costs, least + 1)] } };
  const note = layer(points[rules.cheapest]?.flag_rate === 0 ? [points[0]] : [], { type: "text", text: "flag nothing is cheapest", align: "left", dx: 14, dy: 14 });
  return zoomable(x, y, line(points, { interpolate: "step-after" }), dots(points), note, ...markers(points, rules, x, y));
}

function sweepChart(curve, points, focus) {
  const real = points.filter((point) => point.threshold !== null);
  const [low, high] = [real[0].threshold, real.at(-1).threshold].sort((a, b) => a - b);
  const crowd = real.find((point) => point.flag_rate >= 0.1).threshold; // nine rows in ten lie beyond it
  const x = low >= 0 && high <= 1 ? axis("threshold", "Threshold", Math.min(focus.threshold, crowd)) : { field: "threshold", type: "quantitative", title: "Threshold", scale: { zero: false, nice: false } };
  x.scale.reverse = !curve.lower;
  const rates = ["recall", "precision", "specificity"];
  const long = rates.flatMap((name) => real.map((point) => ({ ...point, name, value: point[name] })));
  const color = { field: "name", type: "nominal", sort: rates, legend: { title: null, orient: "top" } };
  const upright = { data: { name: "pointer" }, mark: { type: "rule", color: INK, strokeWidth: 1.5, clip: true }, encoding: { y: { value: 0 }, y2: { value: "height" } } };
  return zoomable(x, axis("value", null), line(long, { interpolate: "step-before" }, { color }), upright);
}

function calibrationChart({ bins, lower }) {
  const values = bins.map(([score, observed, low, high]) => ({ score, observed, low, high }));
  const top = Math.min(1, 1.3 * Math.max(...values.flatMap((bin) => [bin.score, bin.high ?? bin.observed]))) || 1;
  const focus = Math.max(values[values.length >> 1].score / 2, top / 1000);
  const [x, y] = [axis("score", lower ? "1 - mean score" : "Mean score", focus, top), axis("observed", "Observed rate of positives", focus, top)];
  const bars = layer(values, { type: "rule", color: ACCENT }, { y: { ...y, field: "low" }, y2: { field: "high" } });
  return zoomable(x, y, guessing("score", "observed"), bars, layer(values, { type: "point", filled: true, color: ACCENT, size: 50, opacity: 1, tooltip: true }));
}

// `others` are the points of the other curves, each with its curve's `name`. A chart that does not apply is null.
function chartsOf(curve, points, rules, others) {
  // With few stops, a stretched axis would bend the straight lines between them.
  const isRich = new Set(points.map((point) => point.flag_rate)).size > 20;
  const decisive = [rules.cheapest, rules["best F1"], rules.Youden].map((at) => points[at]).find((point) => point?.fp > 0);
  const focus = (isRich && decisive) || {};
  const among = (x, y, interpolate, ...guides) => {
    const behind = line(others, { color: GREY, strokeWidth: 1, interpolate }, { detail: { field: "name" }, tooltip: { field: "name" } });
    return zoomable(x, y, behind, ...guides, line(points, { interpolate }), dots(points), ...markers(points, rules, x, y));
  };
  const flagged = axis("flag_rate", "Share flagged", focus.flag_rate);
  return {
    cost: points[0].total_cost === null ? null : costChart(points, rules, flagged),
    roc: among(axis("fpr", "False positive rate", focus.fpr), axis("recall", "Recall"), "linear", guessing("fpr", "recall")),
    pr: among(axis("recall", "Recall"), axis("precision", "Precision"), "step-before"),
    sweep: sweepChart(curve, points, focus),
    gains: among(flagged, axis("recall", "Share of positives found"), "step-after", guessing("flag_rate", "recall")),
    calibration: curve.bins.length ? calibrationChart(curve) : null,
  };
}

