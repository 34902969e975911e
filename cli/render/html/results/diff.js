// The page of `contend diff`: each finding before and after.

const diff = unpackedData();

/** @param {string} status */
function statusBadge(status) {
  const tones =
      {new: 'bad', worse: 'bad', moved: 'warn', uncertain: 'warn', fixed: 'good', better: 'good'};
  return badge(status, tones[status] ?? 'muted');
}

/** @param {any} side */
function sideShare(side) {
  return side ? formatPercent(side.share) : 'none';
}

/** @param {string} heading @param {any} side @param {any} run */
function sideDetail(heading, side, run) {
  if (!side) {
    const text = run.quality.conclusive ? 'Not found in this recording.' :
                                          'Not seen, but this recording is inconclusive.';
    return [html('h3', {}, heading), html('p', {class: 'muted'}, text)];
  }
  const places = side.places.map(
      place => [place.name, place.function, place.source].map(text => html('code', {}, text)));
  return [
    html(
        'h3', {}, heading, ' ',
        html('small', {class: 'muted'}, `${side.kind.replace('-', ' ')}: ${side.subject}`)),
    side.line && firstFew(threadsOf(side.line), 8, 'thread', some => byteMap(side.line, some)),
    firstFew(places, 8, 'row', rows => table(['Name', 'Function', 'Source'], rows)),
  ];
}

/** @param {any} change */
function changeDetail(change) {
  /** @param {string} name @param {any} side @return {[Child, Child]} */
  const figure = (name, side) =>
      [sideShare(side),
       side ? `${name}; ${formatPercent(side.low)} to ${
                  formatPercent(side.high)} with sampling error` :
              name];
  return [
    html('h2', {}, statusBadge(change.status), ' ', change.subject),
    figureRow([figure('before', change.before), figure('after', change.after)]),
    change.detail && html('p', {}, change.detail),
    change.after?.advice && callout('accent', 'Fix', change.after.advice),
    sideDetail('Before', change.before, diff.before),
    sideDetail('After', change.after, diff.after),
  ];
}

/** @param {any} change */
function changeSummary({subject, status, kind, before, after}) {
  return {
    title: subject,
    note: [statusBadge(status), ` ${sideShare(before)} → ${sideShare(after)}`],
    figure: '',
    words: [kind, ...(after ?? before).places.map(place => place.name)].join(' '),
  };
}

function showDiff() {
  /** @param {string} name @param {any} run */
  const method = (name, {command, quality}) =>
      [`${name}: `, html('code', {}, command.join(' ')),
       `, ${quality.method}, ${formatCount(quality.samples, 'sample')}. `];
  showPage(
      'Contend diff', diff.summary,
      html(
          'p', {id: 'quality', class: 'muted'}, method('Before', diff.before),
          method('After', diff.after)),
      diff.warnings.map(warning => callout('warn', 'Warning', warning)), gateCallout(diff.gate),
      diff.changes.length > 0 ? picker(diff.changes, changeSummary, changeDetail) :
                                html('p', {class: 'card'}, diff.summary),
      keyLegend(pickerKeys()));
}

showDiff();
