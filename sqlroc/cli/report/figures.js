// From a curve's stops to its figures. The counts are the database's; rates and constant costs follow from them.

const share = (part, whole) => (whole > 0 ? part / whole : null);
const rest = (whole, part) => (whole - part < 1e-12 * whole ? 0 : whole - part);

// The stops, from flagging nothing to flagging everything. `costs` are those of a false alarm and a miss, or null.
function pointsOf({ stops, positives, negatives }, costs) {
  return stops.map(([threshold, tp, fp, given], order) => {
    const [fn, tn, n] = [rest(positives, tp), rest(negatives, fp), positives + negatives];
    return {
      order, threshold, tp, fp, fn, tn,
      recall: share(tp, positives), specificity: share(tn, negatives), fpr: share(fp, negatives),
      precision: share(tp, tp + fp), accuracy: share(tp + tn, n), flag_rate: share(tp + fp, n),
      total_cost: costs ? costs[0] * fp + costs[1] * fn : (given ?? null),
    };
  });
}

// The stops include every vertex of the hull, so this is the cheapest of all thresholds. A tie goes to the first.
function cheapestOf(points) {
  const least = Math.min(...points.map((point) => point.total_cost));
  return points.findIndex((point) => point.total_cost - least <= Math.min(1e-12 * least, 0.5));
}

// The two stops that a threshold lies between. They are the same stop where its counts are exactly those.
function around(curve, points, threshold) {
  const rank = (value) => (value === null ? Infinity : (curve.lower ? -1 : 1) * (curve.isFloat ? Math.fround(value) : value));
  const stricter = points.findLast((point) => rank(point.threshold) >= rank(threshold));
  const looser = points[stricter.order + 1] ?? stricter;
  const isExact = curve.hasEveryScore || rank(stricter.threshold) === rank(threshold) || (looser.tp === stricter.tp && looser.fp === stricter.fp);
  return [stricter, isExact ? stricter : looser];
}

// As Python rounds: an exact half goes to the even digit.
function fixed(value, digits) {
  const isHalf = Math.abs(value) < 1e21 && /^50*$/.test(value.toFixed(digits + 60).slice(-60));
  const options = { minimumFractionDigits: digits, maximumFractionDigits: digits, roundingMode: "halfEven" };
  return (isHalf ? value : Number(value.toFixed(digits))).toLocaleString("en-US", options);
}

// These two mirror presentation.py.
function rate(value) {
  if (value === null) return "-";
  if (value > 0 && value < 0.00001) return value.toExponential(1).replace(/-(\d)$/, "-0$1");
  return fixed(value, value === 0 || value >= 0.01 ? 3 : value >= 0.001 ? 4 : 5);
}

function amount(value) {
  if (value === null) return "-";
  return Number.isInteger(value) ? fixed(value, 0) : Math.abs(value) >= 1 ? fixed(value, 2) : String(Number(value.toPrecision(3)));
}

