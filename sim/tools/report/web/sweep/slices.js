// Line plots and heat maps through the picked point. Each lets one or two keys vary, and holds the others at that
// point's values. An axis with too many values is thinned evenly.
"use strict";

const mostSteps = {line: 400, map: 14, narrowMap: 6, series: palette.length};

/**
 * At most so many evenly spread steps of an axis, in order. The step of `setting` takes the place of the nearest.
 * @param {number} axis
 * @param {number} most
 * @param {number} setting
 */
function someSteps(axis, most, setting) {
    const {order} = sweep.axes[axis];
    const shown = Math.min(order.length, most);
    const pitch = (order.length - 1) / Math.max(shown - 1, 1) || 1;
    const own = order.indexOf(stepOf(setting, axis));
    return Array.from({length: shown}, (_, i) => order[i === Math.round(own / pitch) ? own : Math.round(i * pitch)]);
}

/** @type {(axis: number, steps: number[]) => string} */
function thinningNote(axis, steps) {
    const {name, labels} = sweep.axes[axis];
    return steps.length === labels.length ? ""
        : `It shows ${steps.length} of the ${format.count(labels.length)} values of ${name}. `;
}

/** @type {(setting: number, free: number[]) => string} */
function heldNote(setting, free) {
    const held = allAxes.filter((axis) => !free.includes(axis));
    return held.length > 0 ? `At ${settingsOf(setting, held)}. ` : "";
}

/** @param {Series[]} series */
function haveCommonDots(series) {
    const dots = series.flatMap(({points}) => points).flatMap(({x, y}) =>
        (y === null ? [] : `${x} ${y.toPrecision(3)}`));
    return new Set(dots).size < dots.length;
}

/**
 * @param {number} axis
 * @param {number | undefined} other Gives one line for each of its values
 * @param {Focus} focus
 */
function lineCard(axis, other, {view, setting, measure, pick}) {
    const {name, labels, positions} = sweep.axes[axis];
    const steps = someSteps(axis, mostSteps.line, setting);
    const isNumeric = positions !== null && new Set(positions).size === positions.length;
    const places = steps.map((step, i) => (isNumeric ? positions[step] : i));
    const [low, high] = [Math.min(...places), Math.max(...places)];
    // A log scale suits values that span a wide range and crowd at its low end, as powers of two do.
    const log = isNumeric && low > 0 && high >= 8 * low && d3.median(places) < low + (high - low) / 3;
    const lines = other === undefined ? [] : someSteps(other, mostSteps.series, setting);
    const starts = other === undefined ? [setting] : lines.map((step) => moved(setting, other, step));
    const series = starts.map((start) => ({
        name: other === undefined ? measure.name : settingsOf(start, [other]),
        dots: steps.length <= 60,
        points: steps.map((step, i) => {
            const at = moved(start, axis, step);
            return {x: places[i], y: figureOf(view, at, measure), failure: failureOf(view, at),
                note: nameOf(view, at), marked: at === setting, click: () => pick(at, false)};
        }),
    }));
    const margin = (high - low || 1) / 25;
    const note = heldNote(setting, [axis, other ?? axis]) + thinningNote(axis, steps) +
        (other === undefined ? "" : thinningNote(other, lines)) +
        (haveCommonDots(series) ? "Where lines coincide, the last in the legend hides the others." : "");
    return plotCard(`${measure.name} against ${name}`, note, linePlot({
        series,
        x: {label: name, log, ticks: places, domain: log ? undefined : [low - margin, high + margin],
            format: (place) => labels[steps[places.indexOf(place)]]},
        y: {label: measure.name, format: measure.write},
    }));
}

/**
 * @param {number} across
 * @param {number} down
 * @param {Focus} focus
 */
function mapCard(across, down, {view, setting, measure, pick}) {
    const [columns, rows] = [across, down].map((axis) => someSteps(axis, mostSteps.map, setting));
    /** @type {(axis: number, steps: number[]) => {label: string, values: string[]}} */
    const side = (axis, steps) =>
        ({label: sweep.axes[axis].name, values: steps.map((step) => sweep.axes[axis].labels[step])});
    const map = plotCard(`${sweep.axes[across].name} and ${sweep.axes[down].name}`,
        [measure.name, measure.better && ", the darker the better", ". ", heldNote(setting, [across, down]),
            thinningNote(across, columns), thinningNote(down, rows)],
        heatMap({
            x: side(across, columns), y: side(down, rows), format: measure.write,
            log: measure.better !== undefined, reverse: measure.better === "less",
            cell(column, row) {
                const at = moved(moved(setting, across, columns[column]), down, rows[row]);
                return {value: figureOf(view, at, measure), failure: failureOf(view, at)?.split(":")[0],
                    note: `${nameOf(view, at)}: ${statusOf(view, at)}`, marked: at === setting,
                    click: () => pick(at, false)};
            },
        }));
    map.style.gridColumn = columns.length > mostSteps.narrowMap ? "1 / -1" : "";
    return map;
}

/** @param {Focus} focus */
function sliceCards(focus) {
    const axes = focus.view.effects.map(({axis}) => axis).filter((axis) => sweep.axes[axis].labels.length > 1);
    const leading = axes.slice(0, 3);
    return [...axes.map((axis) => lineCard(axis, axes.find((other) => other !== axis), focus)),
        ...leading.flatMap((axis, i) => leading.slice(i + 1).map((other) => mapCard(axis, other, focus)))];
}
