// A sweep: its best point, how much each key matters, and slices through any point that the reader picks.
"use strict";

/**
 * @typedef {{name: string, labels: string[], positions: number[] | null, order: number[]}} SweepAxis
 *     `order` has its steps from the least value to the greatest, or as they were typed if they are not numbers
 * @typedef {{axis: number, typical: number | null, largest: number, explanation: string}} Effect
 * @typedef {{count: number, listed: number[]}} Listing
 * @typedef {{name: string, count: number, best: number | null, worst: number | null, spread: number,
 *            good: Listing, failed: Listing, effects: Effect[]}} Workload
 * @typedef {{name: string, column: number, write: Format, isTime: boolean}} Measure
 */

/**
 * A point is the index of its cause, and if that is 0, a figure for each measure. The last axis changes fastest.
 * @type {{title: string, description: string, kernel: string, executions: number, causes: string[],
 *         bestForSuite: number | null, axes: SweepAxis[], workloads: Workload[], points: number[][]}}
 */
const sweep = davsim.data;

/** @type {Measure[]} */
const measures = [
    {name: "Launch time", column: 1, write: format.time, isTime: true},
    {name: "With host copies", column: 2, write: format.time, isTime: true},
    {name: "L2 hit rate", column: 3, write: format.percent, isTime: false},
    {name: "DRAM utilization", column: 4, write: format.percent, isTime: false},
    {name: "Overlap", column: 5, write: format.percent, isTime: false},
];
const mostSteps = {line: 400, map: 14, narrowMap: 6, series: palette.length};

/** Those that a workload varies. */
const ownAxes = sweep.axes.map((_, axis) => axis).slice(sweep.workloads.length > 1 ? 1 : 0);
const strides = sweep.axes.map((_, axis) => sweep.axes.slice(axis + 1).reduce((n, one) => n * one.labels.length, 1));

/** @type {(point: number, axis: number) => number} */
const stepOf = (point, axis) => Math.floor(point / strides[axis]) % sweep.axes[axis].labels.length;
/** @type {(point: number, axis: number, step: number) => number} */
const moved = (point, axis, step) => point + (step - stepOf(point, axis)) * strides[axis];
/** @type {(point: number, axis: number) => string} */
const labelOf = (point, axis) => sweep.axes[axis].labels[stepOf(point, axis)];
/** @type {(point: number, axes?: number[]) => string} */
const settingsOf = (point, axes = ownAxes) =>
    axes.map((axis) => `${sweep.axes[axis].name} = ${labelOf(point, axis)}`).join(", ");
/** @type {(point: number, measure: Measure) => number | null} */
const figureOf = (point, measure) => sweep.points[point][measure.column] ?? null;
/** @type {(point: number) => string} */
const statusOf = (point) => sweep.causes[sweep.points[point][0]];
/** @type {(point: number) => string | undefined} */
const failureOf = (point) => (sweep.points[point][0] === 0 ? undefined : statusOf(point));

/**
 * At most so many evenly spread steps of an axis, in order. The step of `point` takes the place of the nearest.
 * @param {number} axis
 * @param {number} most
 * @param {number} point
 */
function someSteps(axis, most, point) {
    const {order} = sweep.axes[axis];
    const shown = Math.min(order.length, most);
    const pitch = (order.length - 1) / Math.max(shown - 1, 1) || 1;
    const own = order.indexOf(stepOf(point, axis));
    return Array.from({length: shown}, (_, i) => order[i === Math.round(own / pitch) ? own : Math.round(i * pitch)]);
}

/** @type {(axis: number, steps: number[]) => string} */
function thinningNote(axis, steps) {
    const {name, labels} = sweep.axes[axis];
    return steps.length === labels.length ? ""
        : `It shows ${steps.length} of the ${format.count(labels.length)} values of ${name}. `;
}

/** @type {(point: number, free: number[]) => string} */
function heldNote(point, free) {
    const held = ownAxes.filter((axis) => !free.includes(axis));
    return held.length > 0 ? `At ${settingsOf(point, held)}. ` : "";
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
 * @param {{point: number, best: number | null, measure: Measure}} view
 */
function lineCard(axis, other, {point, best, measure}) {
    const {name, labels, positions} = sweep.axes[axis];
    const steps = someSteps(axis, mostSteps.line, point);
    const isNumeric = positions !== null && new Set(positions).size === positions.length;
    const places = steps.map((step, i) => (isNumeric ? positions[step] : i));
    const [low, high] = [Math.min(...places), Math.max(...places)];
    const log = isNumeric && low > 0 && high >= 8 * low && d3.median(places) < low + (high - low) / 3;
    const lines = other === undefined ? [] : someSteps(other, mostSteps.series, point);
    const starts = other === undefined ? [point] : lines.map((step) => moved(point, other, step));
    const series = starts.map((start) => ({
        name: other === undefined ? measure.name : settingsOf(start, [other]),
        dots: steps.length <= 60,
        points: steps.map((step, i) => {
            const at = moved(start, axis, step);
            return {x: places[i], y: figureOf(at, measure), failure: failureOf(at), note: `point ${at}`,
                marked: at === best};
        }),
    }));
    const margin = (high - low || 1) / 25;
    const note = heldNote(point, [axis, other ?? axis]) + thinningNote(axis, steps) +
        (other === undefined ? "" : thinningNote(other, lines)) +
        (haveCommonDots(series) ? "Where lines coincide, the last in the legend hides the others." : "");
    return card(`${measure.name} against ${name}`, note, linePlot({
        series,
        x: {label: name, log, ticks: places, domain: log ? undefined : [low - margin, high + margin],
            format: (place) => labels[steps[places.indexOf(place)]]},
        y: {label: measure.name, format: measure.write},
    }));
}

/**
 * @param {number} across
 * @param {number} down
 * @param {{point: number, best: number | null, measure: Measure}} view
 */
function mapCard(across, down, {point, best, measure}) {
    const [columns, rows] = [across, down].map((axis) => someSteps(axis, mostSteps.map, point));
    /** @type {(axis: number, steps: number[]) => {label: string, values: string[]}} */
    const side = (axis, steps) =>
        ({label: sweep.axes[axis].name, values: steps.map((step) => sweep.axes[axis].labels[step])});
    const map = card(`${sweep.axes[across].name} and ${sweep.axes[down].name}`,
        [measure.name, measure.isTime && ", the darker the faster", ". ", heldNote(point, [across, down]),
            thinningNote(across, columns), thinningNote(down, rows)],
        heatMap({
            x: side(across, columns), y: side(down, rows), format: measure.write,
            log: measure.isTime, reverse: measure.isTime,
            cell(column, row) {
                const at = moved(moved(point, across, columns[column]), down, rows[row]);
                return {value: figureOf(at, measure), failure: failureOf(at)?.split(":")[0],
                    note: `point ${at}: ${statusOf(at)}`, marked: at === best};
            },
        }));
    map.style.gridColumn = columns.length > mostSteps.narrowMap ? "1 / -1" : "";
    return map;
}

/** @type {(name: string, labels: string[], chosen: number, choose: (index: number) => void) => HTMLElement} */
function picker(name, labels, chosen, choose) {
    return element("label", {}, `${name} `, element("select", {change: (event) => choose(event.target.selectedIndex)},
        labels.map((label, i) => element("option", {selected: i === chosen}, label))), " ");
}

/**
 * @param {Workload} workload
 * @param {number} best
 */
function slices(workload, best) {
    const view = {point: best, best, measure: measures[0]};
    const charts = element("div", {class: "columns"});
    const axes = workload.effects.map(({axis}) => axis).filter((axis) => sweep.axes[axis].labels.length > 1);
    const leading = axes.slice(0, 3);
    const draw = () => charts.replaceChildren(
        ...axes.map((axis) => lineCard(axis, axes.find((other) => other !== axis), view)),
        ...leading.flatMap((axis, i) => leading.slice(i + 1).map((other) => mapCard(axis, other, view))));
    /** @type {(axis: number) => boolean} Whether a chart leaves out some of its values */
    const isChoice = (axis) => axes.length > (sweep.axes[axis].labels.length > mostSteps.series ? 1 : 2);
    draw();
    return [element("div", {},
        picker("Show", measures.map(({name}) => name), 0, (index) => {
            view.measure = measures[index];
            draw();
        }),
        axes.filter(isChoice).map((axis) => {
            const {name, labels, order} = sweep.axes[axis];
            return picker(name, order.map((step) => labels[step]), order.indexOf(stepOf(best, axis)), (index) => {
                view.point = moved(view.point, axis, order[index]);
                draw();
            });
        })), charts];
}

/** @param {Workload} workload */
function effectsCard({effects}) {
    return card("How much each key matters", "The slowest time over the fastest, with the other keys equal",
        bars(effects.map(({axis, typical, largest}) => ({
            label: sweep.axes[axis].name,
            value: Math.log(typical ?? 1),
            text: format.speedup(typical) +
                (format.speedup(largest) === format.speedup(typical ?? 1) ? "" : `, up to ${format.speedup(largest)}`),
        })), {most: Math.log(Math.max(1.1, ...effects.map(({typical}) => typical ?? 1)))}),
        effects.map(({axis, explanation}) =>
            explanation !== "" && element("p", {}, element("b", {}, sweep.axes[axis].name), `: ${explanation}.`)));
}

/**
 * @param {string} title
 * @param {Listing} points
 * @param {Parameters<typeof table<number>>[0]} columns
 * @param {number | null} best
 */
function pointsCard(title, {count, listed}, columns, best) {
    /** @type {typeof columns} */
    const keys = ownAxes.map((axis) => ({title: sweep.axes[axis].name, value: (point) => labelOf(point, axis),
        rank: (point) => sweep.axes[axis].order.indexOf(stepOf(point, axis))}));
    return count > 0 && card(title,
        count > listed.length && `The first ${listed.length} of ${format.count(count)}; results.csv has all`,
        table([{title: "Point", value: (/** @type {number} */ point) => point, format: String}, ...keys, ...columns],
            listed, {marked: (point) => point === best, sortable: true}));
}

/** @param {Workload} workload */
function workloadSection(workload) {
    const {best, worst, count, spread, good, failed} = workload;
    /** @type {(point: number) => number} */
    const timeOf = (point) => sweep.points[point][1];
    return element("div", {class: "stack"}, sweep.workloads.length > 1 && element("h1", {}, workload.name),
        best === null || worst === null ? element("p", {class: "notice bad"}, "No point succeeded.") : [
            tiles([
                {label: `Best: point ${best}`, value: format.time(timeOf(best)), note: settingsOf(best), tone: "good"},
                {label: `Slowest: point ${worst}`, value: format.time(timeOf(worst)), note: settingsOf(worst)},
                {label: "Slowest over best", value: format.speedup(spread)},
                {label: "Points", value: format.count(count), tone: failed.count > 0 ? "fair" : undefined,
                    note: failed.count > 0 ? `${format.count(failed.count)} failed` : "all succeeded"}]),
            effectsCard(workload), slices(workload, best)],
        pointsCard("Points, the fastest first", good, measures.map((measure) =>
            ({title: measure.name, value: (point) => figureOf(point, measure), format: measure.write})), best),
        pointsCard("Points that failed", failed, [{title: "Cause", value: statusOf}], null));
}

davsim.show((main) => main.append(
    element("header", {}, element("h1", {}, sweep.title),
        sweep.description !== "" && element("p", {}, sweep.description),
        element("p", {class: "note"},
            `${format.plural(sweep.points.length, "point")} from ${format.plural(sweep.executions, "execution")}. `,
            `A point's time is the sum of its launches${sweep.kernel === "" ? "" : ` of ${sweep.kernel}`}.`),
        sweep.bestForSuite !== null &&
            element("p", {class: "good"}, `Best for all workloads together: ${settingsOf(sweep.bestForSuite)}`)),
    ...sweep.workloads.map(workloadSection)));
