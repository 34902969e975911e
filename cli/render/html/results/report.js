// The page of `contend report`.

const report = unpackedData();

function qualityStrip() {
  const {quality} = report;
  const counts = [
    formatCount(quality.samples, 'sample'),
    `${formatNumber(quality.lost)} lost`,
    `${formatPercent(quality.unresolved)} unresolved`,
    formatCount(quality.watch_hits, 'watchpoint hit'),
    formatCount(report.threads.length, 'active thread'),
    formatDuration(report.duration_ns),
  ];
  return [
    html(
        'p', {id: 'quality', class: 'muted'}, `Method: ${quality.method}. ${counts.join(', ')}. `,
        quality.note),
    !quality.conclusive &&
        callout('warn', 'Inconclusive', 'Sharing could have been missed. ', quality.reason),
    quality.warnings.map(warning => callout('warn', 'Warning', warning)),
  ];
}

/** @param {string} text */
function emptyView(text) {
  return html('section', {class: 'card'}, html('p', {}, text));
}

/** An empty list means health only if the run could see. @param {string} what */
function nothingSampled(what) {
  return emptyView(
      report.quality.conclusive ?
          `No ${what} takes ${formatPercent(report.min_share)} of CPU time or more.` :
          'This run saw too little to tell.');
}

function linesView() {
  if (report.lines.length === 0) return nothingSampled('line that threads share');
  return picker(report.lines, lineSummary, line => lineDetail(line, report));
}

/** @param {any} lock */
function lockDetail(lock) {
  /**
   * @param {string} heading @param {string} meaning @param {any[]} stacks @param {number} series
   */
  const flames = (heading, meaning, stacks, series) => stacks?.length > 0 &&
      html('div', {class: heading.toLowerCase()},
           html('h3', {}, heading, ' ', html('small', {class: 'muted'}, meaning)),
           flameGraph(stacks, series));
  return [
    html('h2', {}, lock.name),
    figureRow([
      [formatDuration(lock.wait_ns), 'of waiting, measured'], [formatNumber(lock.waits), 'waits']
    ]),
    flames('Waiters', 'who waited, by time waited', lock.waiters, 0),
    flames('Holders', 'who released it, by the waiting that they caused', lock.holders, 1),
  ];
}

/** @param {any} lock */
function lockSummary(lock) {
  const words = [...lock.waiters, ...lock.holders ?? []].flatMap(each => each.stack).join(' ');
  return {
    title: lock.name,
    note: formatCount(lock.waits, 'wait'),
    figure: formatDuration(lock.wait_ns),
    words
  };
}

function locksView() {
  if (report.locks.length === 0) return emptyView('No thread waited for a lock.');
  return picker(report.locks, lockSummary, lockDetail);
}

function fencesView() {
  if (report.fences.length === 0) return nothingSampled('fence or locked instruction');
  /** @param {any} fence */
  const state = fence =>
      fence.contended ? badge('contended', 'bad') : badge('uncontended', 'muted');
  /** @param {any} fence */
  const title = fence => `${fence.instruction} in ${fence.function ?? 'unknown code'}`;
  return picker(
      report.fences, fence => ({
                       title: title(fence),
                       note: state(fence),
                       figure: formatPercent(fence.share),
                       words: fence.source
                     }),
      fence =>
          [html('h2', {}, state(fence), ' ', title(fence)),
           figureRow([
             [formatPercent(fence.share), 'of CPU time, sampled'],
             [formatNumber(fence.samples), 'samples'],
             [fence.source ?? fence.code ?? 'unknown', 'source']
           ]),
           callout('accent', 'Advice', fence.advice),
           html('h3', {}, 'Stack, innermost first'),
           stackList(fence.stack),
  ]);
}

function threadsView() {
  const threads = [...report.threads]
                      .sort((a, b) => b.samples - a.samples)
                      .map((thread, index) => ({...thread, name: thread.name ?? 'thread', index}));
  const rows = some => table(
      ['Thread', '#Process', '#Samples', '#CPU time'],
      some.map(
          thread =>
              [threadLabel(thread),
               thread.pid,
               formatNumber(thread.samples),
               formatPercent(thread.samples / (report.quality.samples || 1)),
  ]));
  return html(
      'section', {class: 'card side-by-side'},
      html('div', {}, html('h2', {}, 'Threads'), firstFew(threads, 24, 'thread', rows)),
      html(
          'div', {}, html('h2', {}, 'Thread to thread, over all lines'),
          threadMatrix(report.lines.flatMap(line => line.pairs), threads, 24)));
}

function showReport() {
  const views = [
    {name: 'Shared lines', items: report.lines, draw: linesView},
    {name: 'Locks', items: report.locks, draw: locksView},
    {name: 'Fences', items: report.fences, draw: fencesView},
    {name: 'Threads', items: report.threads, draw: threadsView},
  ];
  const first = Math.max(0, views.slice(0, 3).findIndex(view => view.items.length > 0));
  const labelled = views.map(
      ({name, items, draw}) =>
          ({label: [name, ' ', html('small', {}, formatNumber(items.length))], draw}));
  showPage(
      'Contend report', html('code', {}, report.command.join(' ')), qualityStrip(),
      tabs(labelled, first),
      keyLegend({'← →': 'view', ...pickerKeys(), 'Tab Enter': 'open a stack, zoom a flame graph'}));
}

showReport();
