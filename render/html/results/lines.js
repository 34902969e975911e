// One shared line of a report: its bytes by thread, its accesses, its activity and who met whom.

/** @param {any} line */
function verdictBadge({verdict, verdict_text}) {
  return badge(verdict_text, verdict === 'true-sharing' ? 'warn' : 'bad');
}

/** @typedef {{tid: number, name: string, index: number, accesses: any[]}} LineThread */

/** @param {any} line @return {LineThread[]} */
function threadsOf(line) {
  return [...groupBy(line.accesses, access => access.tid)].map(
      ([tid, accesses], index) => ({tid, index, accesses, name: accesses[0].thread ?? 'thread'}));
}

/** Its letter, on its colour. @param {LineThread} thread */
function threadChip({index, name, tid}) {
  const letter = index < 26 ? String.fromCharCode(65 + index) : index + 1;
  return html(
      'span', {class: 'chip', style: `--colour: ${seriesColour(index)}`, title: `${name} ${tid}`},
      letter);
}

/** @param {LineThread} thread */
function threadLabel(thread) {
  return html(
      'span', {class: 'thread'}, threadChip(thread), ' ', thread.name, ' ',
      muted('small', thread.tid));
}

/** @param {any} access */
function byteRange({offset, size}) {
  return size > 1 ? `${offset}–${offset + size - 1}` : String(offset);
}

/** @param {any} access */
function accessVerb(access) {
  return (access.atomic ? 'atomic ' : '') + access.kind;
}

/** @param {any} line @param {LineThread[]} threads */
function byteMap(line, threads) {
  /** @param {{offset: number, size: number}} bytes */
  const columns = ({offset, size}) =>
      `grid-column: ${offset + 1} / ${Math.min(offset + Math.max(size, 1), line.line_size) + 1};`;
  /** @param {Child} label @param {string} kind @param {Child} cells */
  const row =
      (label, kind,
       cells) => [html('div', {class: 'label'}, label), html('div', {class: kind}, cells)];
  /** @param {LineThread} thread */
  const threadRow = thread => {
    // A write covers a read of the same bytes.
    const accesses = [...thread.accesses].sort((a, b) => a.kind.localeCompare(b.kind));
    return row(
        threadLabel(thread), 'track',
        accesses.map(
            access => html(
                'span', {
                  class: access.kind,
                  style: `${columns(access)} --colour: ${seriesColour(thread.index)}`,
                  title: `${access.name ?? 'bytes ' + byteRange(access)}: ${
                      accessVerb(access)} at ${access.source ?? access.code}`,
                },
                access.size * 8 >= line.line_size ? access.kind : access.kind[0])));
  };
  const step = line.line_size / 8;
  const ruler = Array.from(
      {length: 8},
      (_, i) => html('span', {style: columns({offset: i * step, size: step})}, i * step));
  // A name starts at its first byte and takes the room that it needs; the grid stacks those that
  // collide.
  const name = ({label, offset, size: used}) => {
    const text = label.replace(/^.*::/, '');
    const needed = Math.ceil((text.length + 1) * line.line_size / 72);
    const size = Math.min(line.line_size, Math.max(used, needed));
    const atEnd = offset + size > line.line_size;
    const end = offset + used;
    const bytes =
        atEnd ? {offset: Math.max(0, end - size), size: Math.min(size, end)} : {offset, size};
    return html('span', {class: atEnd && 'at-end', style: columns(bytes), title: label}, text);
  };
  const drawn = new Set(threads.flatMap(thread => thread.accesses));
  const fields = line.fields.filter(
      field => field.named && field.accesses.some(index => drawn.has(line.accesses[index])));
  // The finding's lines lie on top of each other here, and their fields may coincide.
  const places = groupBy(fields, ({offset, label}) => `${offset} ${label}`);
  const names = [...places.values()].map(([field]) => name(field));
  return html(
      'div', {class: 'bytes', style: `--bytes: ${line.line_size}`}, row('byte', 'ruler', ruler),
      threads.map(threadRow), names.length > 0 && row('field', 'fields', names));
}

/** A source line and its function, which opens into the whole stack. @param {any} place */
function sourceWithStack({source, code, stack, function: name}) {
  const summary = html('summary', {}, source ?? code ?? 'unknown', ' ', muted('span', name));
  return html('details', {class: 'mono'}, summary, stackList(stack));
}

/** @param {string[]} stack */
function stackList(stack) {
  return html('ol', {class: 'stack mono'}, stack.map(frame => html('li', {}, frame)));
}

/** @param {any[]} accesses Each with its field's label. @param {LineThread[]} threads */
function accessTable(accesses, threads) {
  const byTid = new Map(threads.map(thread => [thread.tid, thread]));
  const cells = access =>
      [threadChip(byTid.get(access.tid)), html('span', {class: 'unbroken'}, byteRange(access)),
       html('code', {}, access.label),
       [
         html('span', {class: 'unbroken'}, accessVerb(access)), ' ',
         access.truly_shared && html('small', {class: 'warn unbroken'}, 'same bytes')
       ],
       sourceWithStack(access),
       access.samples === 0 && access.watch_hits > 0 ? 'watchpoint' : access.samples_text];
  return table(['Thread', 'Bytes', 'Field', 'Access', 'Source', '#Samples'], accesses, cells);
}

/** Where each object was allocated, if it was recorded with --heap. @param {any[]} accesses */
function allocationTable(accesses) {
  const objects =
      groupBy(accesses.filter(access => access.allocation), access => access.allocation.address);
  const cells = ([{allocation, type}]) =>
      [html('code', {}, type ?? 'unnamed'), html('code', {}, allocation.address),
       sourceWithStack(allocation), allocation.size_text];
  const rows = some => table(['Object', 'Address', 'Allocated at', '#Bytes'], some, cells);
  return objects.size > 0 &&
      [html('h3', {}, 'Allocations'), firstFew([...objects.values()], 6, 'object', rows)];
}

/** @param {number[]} counts @param {any} report */
function activityChart(counts, report) {
  const step = report.activity_step_ns / 1e9;
  const x = linearScale(Math.max(report.duration_ns / 1e9, (counts.length - 1) * step));
  const frame = {
    width: 520,
    height: 190,
    x,
    y: linearScale(Math.max(4, largest(counts))),
    xLabel: 'seconds',
    yLabel: `samples in ${report.activity_step_ns_text}`
  };
  const end = x.ticks.at(-1);
  return chart(frame, place => {
    const outline = counts.flatMap(
        (count, i) => [place(i * step, count), place(Math.min(end, (i + 1) * step), count)]);
    const points =
        [place(0, 0), ...outline, place(Math.min(end, counts.length * step), 0)].join(' ');
    return svg('polygon', {class: 'activity', points});
  });
}

/**
 * How often each two threads were caught on a line together, for the busiest threads.
 * @param {{tids: number[], count: number}[]} pairs
 * @param {LineThread[]} threads
 * @param {number} most
 */
function threadMatrix(pairs, threads, most) {
  const counts = new Map();
  const totals = new Map();
  for (const {tids: [a, b], count} of pairs) {
    for (const [from, to] of [[a, b], [b, a]]) {
      counts.set(`${from} ${to}`, (counts.get(`${from} ${to}`) ?? 0) + count);
      totals.set(from, (totals.get(from) ?? 0) + count);
    }
  }
  const met = threads.filter(thread => totals.has(thread.tid));
  if (met.length === 0) return muted('p', 'No two threads were caught on a line together.');
  const shown = [...met]
                    .sort((a, b) => totals.get(b.tid) - totals.get(a.tid))
                    .slice(0, most)
                    .sort((a, b) => a.index - b.index);
  const highest = largest([...counts.values()]);
  /** @param {LineThread} from @param {LineThread} to */
  const cell = (from, to) => {
    const count = counts.get(`${from.tid} ${to.tid}`) ?? 0;
    return html(
        'td', {
          class: count > 0 && 'met',
          style: `--heat: ${25 + 75 * count / highest}%`,
          title: `${from.name} ${from.tid} and ${to.name} ${to.tid}: ${formatCount(count, 'time')}`,
        },
        from === to ? '·' : formatCount(count));
  };
  const matrix = html(
      'table', {class: 'matrix'},
      html('tr', {}, html('th'), shown.map(thread => html('th', {}, threadChip(thread)))),
      shown.map(
          from =>
              html('tr', {}, html('th', {}, threadLabel(from)), shown.map(to => cell(from, to)))));
  const part =
      shown.length < met.length ? ` The busiest ${shown.length} of ${met.length} threads.` : '';
  return [
    html('div', {class: 'scrolls'}, matrix),
    smallPrint('Times caught on one line together, on different CPUs, one of them writing.', part)
  ];
}

/** @param {any} line @param {any} report */
function lineDetail(line, report) {
  const threads = threadsOf(line);
  const rows = line.fields.flatMap(
      ({label, accesses}) => accesses.map(index => ({...line.accesses[index], label})));
  const note = ([heading, text]) =>
      html('p', {class: 'gain'}, html('strong', {}, heading), ' ', text);
  return [
    html('h2', {}, verdictBadge(line), ' ', line.subject),
    processLine(line),
    figureRow([
      [line.share_phrase, `of ${line.share_basis}, sampled`],
      [line.speed_up, 'speed-up from the fix, predicted'],
      [line.samples_text, 'samples'],
      line.address &&
          [
            line.address,
            line.line_count > 1 ? `the hottest of ${line.line_count_text} lines` : 'address'
          ],
    ]),
    firstFew(threads, 8, 'thread', some => byteMap(line, some)),
    callout('accent', 'Fix', line.advice),
    line.gain_notes.map(note),
    firstFew(rows, 12, 'row', some => accessTable(some, threads)),
    allocationTable(line.accesses),
    html(
        'div', {class: 'side-by-side'},
        html('div', {}, html('h3', {}, 'Activity over time'), activityChart(line.activity, report)),
        html('div', {}, html('h3', {}, 'Thread to thread'), threadMatrix(line.pairs, threads, 8))),
  ];
}

/** @param {any} line */
function lineSummary(line) {
  const words =
      line.accesses.flatMap(each => [each.name, each.source, each.function, each.thread]).join(' ');
  return {
    title: line.subject,
    note: verdictBadge(line),
    figure: line.share_phrase,
    words,
    whose: line.whose
  };
}
