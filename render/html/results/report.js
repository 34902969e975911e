// The page of `contend report`.

const report = unpackedData();

function qualityStrip() {
  const {quality} = report;
  return [
    html(
        'p', {id: 'quality', class: 'muted'}, `${report.extent}. Sampled by ${report.method}.`,
        quality.note && ` Note: ${quality.note}.`),
    timeSplit('Time', report.time, 'amount'),
    !quality.conclusive &&
        callout('warn', 'Inconclusive', 'Sharing could have been missed. ', quality.reason),
    report.open_waits.some(wait => wait.deadlocked) &&
        callout('bad', 'Deadlock', 'Some threads wait for each other. See Still waiting.'),
    gateCallout(report.gate),
    quality.warnings.map(warning => callout('warn', 'Warning', warning)),
  ];
}

/** The tabs keep the kinds of finding apart, and this ranks them together. */
function summaryCard() {
  const cells = finding =>
      [finding.kind_text, finding.name_text, finding.place_text, finding.share_phrase,
       finding.wait_ns !== null && finding.wait_ns_text];
  const rows = some => table(['Finding', 'Name', 'Where', '#CPU', '#Waiting'], some, cells);
  return report.summary.length > 1 &&
      html('section', {id: 'summary', class: 'card'}, firstFew(report.summary, 5, 'finding', rows));
}

/** @param {string} text */
function emptyView(text) {
  return html('section', {class: 'card'}, html('p', {}, text));
}

/** An empty list means health only if the run could see. @param {string} what */
function nothingSampled(what, lead = 'No') {
  return emptyView(
      report.quality.conclusive ? `${lead} ${what} takes ${report.least_share}.` :
                                  'This run saw too little to tell.');
}

function linesView() {
  if (report.lines.length === 0) {
    const {no_sharing: claim} = report.time;
    return nothingSampled(
        'line that threads share', claim === 'No sharing' ? 'No' : `${claim}: no`);
  }
  return picker(report.lines, lineSummary, line => lineDetail(line, report));
}

function kernelLinesView() {
  const run = {...report.kernel, duration_ns: report.duration_ns};
  return picker(report.kernel.lines, lineSummary, line => lineDetail(line, run));
}

/** @param {any[]} waits @param {string} none */
function waitsView(waits, none) {
  const {locks_observed, locks_reason, locks_unseen} = report.quality;
  if (!locks_observed) return emptyView(`Locks were not observed. ${locks_reason ?? ''}`);
  return waits.length > 0 ? picker(waits, waitSummary, waitDetail) :
                            emptyView(locks_unseen ?? none);
}

function openWaitsView() {
  return html(
      'section', {class: 'card'}, html('h2', {}, 'Still waiting when the recording ended'),
      firstFew(report.open_waits, 24, 'thread', openWaitTable));
}

function hitmView() {
  const cells = line =>
      [...[line.address, line.name, line.source ?? line.function].map(
           text => html('code', {}, text)),
       line.verdict && verdictBadge(report.lines[line.finding]), line.local_hitm_text,
       line.remote_hitm_text];
  const rows = some =>
      table(['Address', 'Name', 'Source', 'Verdict', '#Local HITM', '#Remote HITM'], some, cells);
  return html(
      'section', {class: 'card'},
      html('h2', {}, 'Loads that found their line modified in another cache'),
      firstFew(report.hitm_lines, 24, 'line', rows));
}

function fencesView() {
  if (report.fences.length === 0) return nothingSampled('fence or locked instruction');
  /** @param {any} fence */
  const state = fence => fence.contended ?
      badge('contended', 'bad') :
      badge(fence.contended === null ? 'contention unknown' : 'uncontended', 'muted');
  /** @param {any} fence */
  const title = fence =>
      `${fence.operation ?? fence.instruction} in ${fence.function ?? 'unknown code'}`;
  return picker(
      report.fences, fence => ({
                       title: title(fence),
                       note: state(fence),
                       figure: fence.share_text,
                       words: fence.source,
                       whose: fence.whose
                     }),
      fence =>
          [html('h2', {}, state(fence), ' ', title(fence)),
           processLine(fence),
           figureRow([
             [fence.share_text, 'of CPU time, sampled'], [fence.samples_text, 'samples'],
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
  const cells = thread => [threadLabel(thread), thread.pid, thread.samples_text, thread.share_text];
  const rows = some => table(['Thread', '#Process', '#Samples', '#User time'], some, cells);
  return html(
      'section', {class: 'card side-by-side'},
      html('div', {}, html('h2', {}, 'Threads'), firstFew(threads, 24, 'thread', rows)),
      html(
          'div', {}, html('h2', {}, 'Thread to thread, over all lines'),
          threadMatrix(report.lines.flatMap(line => line.pairs), threads, 24)));
}

function showReport() {
  // A tab that could not see says so, where it would have said 0.
  const unsampled = !report.quality.conclusive && 'unknown';
  const unobserved = !report.quality.locks_observed && 'not observed';
  const views = [
    {name: 'Shared lines', items: report.lines, blind: unsampled, draw: linesView},
    {
      name: 'Locks',
      items: report.locks,
      blind: unobserved || (report.quality.locks_unseen !== null && 'unknown'),
      draw: () => waitsView(report.locks, 'No lock was contended.')
    },
    report.kernel.lines.length > 0 &&
        {name: 'Kernel lines', items: report.kernel.lines, draw: kernelLinesView},
    report.kernel.locks.length > 0 && {
      name: 'Kernel locks',
      items: report.kernel.locks,
      draw: () => picker(report.kernel.locks, waitSummary, waitDetail)
    },
    {name: 'Fences', items: report.fences, blind: unsampled, draw: fencesView},
    {
      name: 'Idle waits',
      items: report.idle,
      blind: unobserved,
      draw: () => waitsView(report.idle, 'No thread was idle in a futex.')
    },
    report.other_waits.length > 0 && {
      name: 'Other waits',
      items: report.other_waits,
      draw: () => waitsView(report.other_waits, '')
    },
    report.open_waits.length > 0 &&
        {name: 'Still waiting', items: report.open_waits, draw: openWaitsView},
    report.hitm_lines?.length > 0 && {name: 'HITM', items: report.hitm_lines, draw: hitmView},
    {name: 'Threads', items: report.threads, draw: threadsView},
  ].filter(Boolean);
  const findings = views.slice(0, views.findIndex(view => view.name === 'Idle waits'));
  const first = Math.max(0, findings.findIndex(view => view.items.length > 0));
  const labelled = views.map(({name, items, blind, draw}) => {
    const count = items.length === 0 && blind ? blind : formatCount(items.length);
    return {label: [name, ' ', html('small', {}, count)], draw};
  });
  showPage(
      'Contend report', html('code', {}, report.command.join(' ')), qualityStrip(), summaryCard(),
      tabs(labelled, first),
      keyLegend({'← →': 'view', ...pickerKeys(), 'Tab Enter': 'open a stack, zoom a flame graph'}));
}

showReport();
