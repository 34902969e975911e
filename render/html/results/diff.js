// The page of `contend diff`: each finding before and after.

const diff = unpackedData();

/** @param {string} status */
function statusBadge(status) {
  const tones =
      {new: 'bad', worse: 'bad', moved: 'warn', uncertain: 'warn', fixed: 'good', better: 'good'};
  return badge(status, tones[status] ?? 'muted');
}

/** @param {string} heading @param {any} side @param {any} run */
function sideDetail(heading, side, run) {
  if (!side) {
    const text = run.quality.conclusive ? 'Not found in this recording.' :
                                          'Not seen, but this recording is inconclusive.';
    return [html('h3', {}, heading), muted('p', text)];
  }
  const cells =
      place => [place.name, place.function, place.source].map(text => html('code', {}, text));
  return [
    html('h3', {}, heading, ' ', muted('small', `${side.kind_text}: ${side.subject}`)),
    side.line && firstFew(threadsOf(side.line), 8, 'thread', some => byteMap(side.line, some)),
    firstFew(side.places, 8, 'row', some => table(['Name', 'Function', 'Source'], some, cells)),
  ];
}

/** @param {any} change */
function changeDetail(change) {
  return [
    html('h2', {}, statusBadge(change.status), ' ', change.subject),
    figureRow(['before', 'after'].map(
        key => [change.shares[key], key + (change[key] ? ', with sampling error' : '')])),
    change.detail && html('p', {}, change.detail),
    change.after?.advice && callout('accent', 'Fix', change.after.advice),
    sideDetail('Before', change.before, diff.before),
    sideDetail('After', change.after, diff.after),
  ];
}

/** @param {any} change */
function changeSummary({subject, status, kind, before, after, shares}) {
  return {
    title: subject,
    note: [
      statusBadge(status),
      ` ${before?.share_text ?? shares.before} → ${after?.share_text ?? shares.after}`
    ],
    figure: '',
    words: [kind, ...(after ?? before).places.map(place => place.name)].join(' '),
  };
}

function showDiff() {
  /** @param {string} name @param {any} run */
  const method =
      (name, run) => [`${name}: `, html('code', {}, run.command.join(' ')), `, ${run.method}. `];
  showPage(
      'Contend diff', diff.summary,
      html(
          'p', {id: 'quality', class: 'muted'}, method('Before', diff.before),
          method('After', diff.after)),
      timeSplit('Before', diff.before.time, 'share_text'),
      timeSplit('After', diff.after.time, 'share_text'),
      diff.warnings.map(warning => callout('warn', 'Warning', warning)), gateCallout(diff.gate),
      diff.changes.length > 0 ? picker(diff.changes, changeSummary, changeDetail) :
                                html('p', {class: 'card'}, diff.summary),
      keyLegend(pickerKeys()));
}

showDiff();
