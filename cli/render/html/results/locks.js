// The waits of a report: contended locks, idle waits, and threads that were still waiting at the
// end.

/** @param {any} wait A lock, or something idle. */
function waitDetail(wait) {
  /**
   * @param {string} heading @param {string} meaning @param {any[]} stacks @param {number} series
   */
  const flames = (heading, meaning, stacks, series) => stacks &&
      html('div', {class: heading.toLowerCase()},
           html('h3', {}, heading, ' ', html('small', {class: 'muted'}, meaning)),
           stacks.length > 0 ? flameGraph(stacks, series) :
                               html('p', {class: 'muted'}, 'No stack was sampled.'));
  /** @param {?number} ns @param {string} label @return {[Child, Child]} */
  const duration = (ns, label) => ns === null ? null : [formatDuration(ns), label];
  return [
    html('h2', {}, badge(wait.kind, wait.holders ? 'bad' : 'muted'), ' ', wait.name),
    figureRow([
      duration(
          wait.wait_ns,
          wait.estimated ? 'of waiting, estimated from samples' : 'of waiting, measured'),
      [formatNumber(wait.waits), 'waits'],
      duration(wait.median_ns, 'median'),
      duration(wait.p99_ns, '99th percentile'),
      duration(wait.max_ns, 'longest'),
      wait.instances > 1 ? [formatNumber(wait.instances), 'instances'] : null,
    ]),
    wait.holders ? callout('accent', 'Advice', wait.advice) :
                   callout(
                       'muted', 'Not contention',
                       'These threads wait for work or for an event, and not for a lock.'),
    flames('Waiters', 'who waited, by time waited', wait.waiters, 0),
    flames('Holders', 'who released it, by the waiting that they caused', wait.holders, 1),
  ];
}

/** @param {any} wait */
function waitSummary(wait) {
  const words = [...wait.waiters, ...wait.holders ?? []].flatMap(each => each.stack).join(' ');
  return {
    title: wait.name,
    note: `${wait.kind}, ${formatCount(wait.waits, 'wait')}`,
    figure: formatDuration(wait.wait_ns),
    words
  };
}

/** @param {any[]} waits */
function openWaitTable(waits) {
  return table(
      ['Thread', 'Waits for', 'Held by', 'Where', '#So far'],
      waits.map(
          wait =>
              [html(
                   'span', {class: 'unbroken'}, `${wait.thread ?? 'thread'} ${wait.tid} `,
                   wait.deadlocked && badge('deadlocked', 'bad')),
               [html('code', {}, wait.name), ' ', html('small', {class: 'muted'}, wait.kind)],
               wait.owner_tid,
               sourceWithStack(wait),
               formatDuration(wait.wait_ns),
  ]));
}
