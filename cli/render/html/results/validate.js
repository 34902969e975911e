// The page of `contend validate`: each prediction against its measurement, and the scores.

const validation = unpackedData();
const families = [...new Set(validation.results.map(result => result.family))];

/** @param {any} point */
function pointName(point) {
  const siblings = validation.results.filter(
      other => other.kernel === point.kernel && other.variant === point.variant);
  return `${point.kernel}/${point.variant} ${distinctSettings(point, siblings)}`.trim();
}

/** @param {any[]} points @param {any} chosen */
function scatter(points, chosen) {
  const values =
      points.flatMap(point => [point.measured, point.predicted]).filter(value => value > 0);
  const scale = logScale(values.length > 0 ? values : [1]);
  const [low, high] = [scale.ticks[0], scale.ticks.at(-1)];
  const {relative} = validation.tolerance;
  const [over, under] = [1 + relative, 1 - relative];
  const unit = metricUnit(chosen.metric);
  const frame = {
    width: 470,
    height: 430,
    x: scale,
    y: scale,
    xLabel: `measured ${unit}`,
    yLabel: `predicted ${unit}`
  };
  return chart(frame, place => {
    /** A logarithmic axis has no zero, so that sits on its edge. @param {any} point */
    const at = point => place(Math.max(low, point.measured), Math.max(low, point.predicted));
    const band = [
      [low, low], [low, low * over], [high / over, high], [high, high], [high, high * under],
      [low / under, low]
    ];
    const [cx, cy] = at(chosen);
    return [
      svg('polygon', {class: 'tolerance', points: band.map(([x, y]) => place(x, y)).join(' ')}),
      svg('path', {class: 'diagonal', d: `M${place(low, low)}L${place(high, high)}`}),
      points.map(
          (point, index) => withAttributes(
              mark(
                  families.indexOf(point.family), at(point),
                  `${pointName(point)}: ${formatPercent(point.error)} off`),
              {
                click: () =>
                    /** @type {HTMLElement} */ (document.querySelectorAll('[role=option]')[index])
                        .click()
              })),
      svg('circle', {class: 'chosen', cx, cy, r: 10}),
    ];
  });
}

/** @param {string} metric */
function scoreTable(metric) {
  /** @param {?{median: number, p90: number}} spread */
  const text = spread =>
      spread ? `${formatPercent(spread.median)} / ${formatPercent(spread.p90)}` : 'n/a';
  return table(
      ['Family', '#Points', '#Simulator', '#Noise', '#Naive'],
      validation.scores.filter(score => score.metric === metric)
          .map(
              score =>
                  [score.family, score.points, html('strong', {}, text(score.error)),
                   text(score.noise), text(score.naive)]));
}

/** @param {any[]} points Of one metric, worst first. */
function scatterView(points) {
  const summary = point => ({
    title: `${point.kernel}/${point.variant}`,
    note: pointName(point).split(' ').slice(1).join(' '),
    figure: formatPercent(point.error),
    words: point.family
  });
  return picker(
      points, summary,
      chosen => html(
          'div', {class: 'side-by-side'},
          html(
              'div', {}, scatter(points, chosen),
              seriesLegend(
                  families,
                  html(
                      'span', {class: 'muted'},
                      `band: within ${formatPercent(validation.tolerance.relative)}`))),
          html(
              'div', {}, html('h2', {}, pointName(chosen)), figureRow([
                [formatNumber(chosen.measured), 'measured'],
                [formatNumber(chosen.predicted), 'predicted'],
                [formatPercent(chosen.error), 'error']
              ]),
              html('h3', {}, 'Error: median / 90th percentile'),
              html('div', {class: 'scores'}, scoreTable(chosen.metric)),
              html(
                  'p', {class: 'muted'},
                  html(
                      'small', {},
                      'Noise takes the first half of the repeats as a prediction of the second. ',
                      'Naive charges each operation its work, one locked instruction and one transfer.')))));
}

function showValidation() {
  const {ranking, points, unscored} = validation;
  const byMetric = groupBy(validation.errors, error => error.metric);
  const views =
      [...new Set(validation.scores.map(score => score.metric))]
          .filter(metric => byMetric.has(metric))
          .map(
              metric =>
                  ({label: metricName(metric), draw: () => scatterView(byMetric.get(metric))}));
  const summary = html(
      'p', {id: 'ranking', class: 'muted'},
      `${formatNumber(points - unscored)} of ${formatCount(points, 'point')} scored. `,
      `The simulator picks the faster variant in ${ranking.right} of the ${
          formatCount(ranking.pairs, 'pair')} that really differ, `,
      `and the naive model in ${ranking.naive_right}.`);
  showPage(
      'The simulator against this machine', runSubtitle(validation), summary,
      runWarnings(validation), views.length > 0 && tabs(views),
      keyLegend({'← →': 'metric', ...pickerKeys()}));
}

showValidation();
