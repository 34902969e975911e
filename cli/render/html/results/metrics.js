// What the pages of `run` and `validate` share: names of metrics and points, and where they ran.

const METRIC_NAMES = {
  ns_per_op: 'Time',
  transfers_per_op: 'Line transfers',
  fence_stall_ns_per_op: 'Fence stall',
  handoffs_per_op: 'Hand-offs',
};

/** @param {string} metric */
function metricName(metric) {
  const words = metric.replace(/_per_op$/, '').replaceAll('_', ' ');
  return METRIC_NAMES[metric] ??
      words.replace(/\b(cpu|hitm|rfo)\b|^./g, part => part.toUpperCase());
}

/** @param {string} metric */
function metricUnit(metric) {
  if (!metric.endsWith('_per_op')) return metricName(metric).toLowerCase();
  return (metric.endsWith('ns_per_op') ? 'ns' : metricName(metric).toLowerCase()) +
      ' per operation';
}

/** The parameters in which a point differs from others. @param {any} point @param {any[]} others */
function distinctSettings(point, others) {
  return Object.entries(point.parameters)
      .filter(([name, value]) => others.some(other => other.parameters[name] !== value))
      .map(([name, value]) => `${name}=${value}`)
      .join(' ');
}

/** @param {any} results A document of `run` or `validate`. */
function runSubtitle({cpus, machines}) {
  const machine = machines[0].name;
  return cpus.length > 0 ? `${machine}, CPUs ${cpus.join(', ')}` : `${machine}, simulated only`;
}

/** @param {any} results A document of `run` or `validate`. */
function runWarnings({results, notes}) {
  const doubts = groupBy(results.filter(result => result.doubt), result => result.doubt);
  return [
    [...doubts].map(
        ([doubt, some]) =>
            callout('warn', 'Inconclusive', `for ${formatCount(some.length, 'point')}: ${doubt}.`)),
    notes.map(note => html('p', {class: 'muted'}, note)),
  ];
}
