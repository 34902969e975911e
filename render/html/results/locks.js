// The waits of a report: contended locks, idle waits, and threads that were still waiting at the
// end.

/** @param {any} wait A lock, or something idle. */
function waitDetail(wait) {
  /** @param {string} heading @param {string} meaning @param {any} root @param {number} series */
  const flames = (heading, meaning, root, series) => root &&
      html('div', {class: heading.toLowerCase()},
           html('h3', {}, heading, ' ', muted('small', meaning)),
           root.callees.length > 0 ? flameGraph(root, series) :
                                     muted('p', 'No stack was sampled.'));
  return [
    html('h2', {}, badge(wait.kind, wait.holders ? 'bad' : 'muted'), ' ', wait.short_name),
    processLine(wait),
    figureRow([
      [wait.wait_ns_text, `of waiting, ${wait.estimated ? 'estimated from samples' : 'measured'}`],
      wait.waits === null ? [wait.samples_text, 'samples'] : [wait.waits_text, 'waits'],
      wait.waits > 0 && [wait.median_ns_text, 'median'],
      wait.waits > 0 && [wait.p99_ns_text, '99th percentile'],
      wait.waits > 0 && [wait.max_ns_text, 'longest'],
      wait.spin_ns > 0 && [wait.spin_ns_text, 'of it spinning'],
      wait.instances > 1 && [wait.instances_text, 'instances'],
    ]),
    wait.holders ? callout('accent', 'Advice', wait.advice) :
                   callout(
                       'muted', 'Not contention',
                       'These threads wait for work or for an event, and not for a lock.'),
    flames('Waiters', 'who waited, by time waited', wait.waiters_flame, 0),
    flames('Holders', 'who released it, by the waiting that they caused', wait.holders_flame, 1),
  ];
}

/** @param {any} wait */
function waitSummary(wait) {
  const words = [...wait.waiters, ...wait.holders ?? []].flatMap(each => each.stack).join(' ');
  return {
    title: wait.short_name,
    note: `${wait.kind}, ${wait.waits_phrase}`,
    figure: wait.wait_ns_text,
    words,
    whose: wait.whose
  };
}

/** @param {any[]} waits */
function openWaitTable(waits) {
  const cells = wait =>
      [html(
           'span', {class: 'unbroken'},
           wait.tid === null ? 'goroutine ' : `${wait.thread ?? 'thread'} ${wait.tid} `,
           wait.deadlocked && badge('deadlocked', 'bad'), processLine(wait)),
       [html('code', {}, wait.name), ' ', muted('small', wait.kind)], wait.owner_tid,
       sourceWithStack(wait), wait.wait_ns_text];
  return table(['Thread', 'Waits for', 'Held by', 'Where', '#So far'], waits, cells);
}
