// Plots of lines and dots on two axes. D3 gives the scales, the ticks and the paths, and the SVG is built here, in
// pixels. Text is not measured: its room is guessed from the count of its letters, so a plot can be drawn before it is
// shown.
"use strict";

/**
 * @typedef {object} Axis
 * @property {string} label
 * @property {boolean} [log] Points that are not above zero are then left out. A linear y axis starts at zero.
 * @property {(value: any) => string} [format]
 * @property {number[]} [domain]
 * @property {number[]} [ticks]
 *
 * @typedef {object} Point
 * @property {number | string} x Strings are categories, evenly spaced in the order of their first use
 * @property {number | null} y Null leaves a gap
 * @property {string} [failure] Why it has no figure. It gets a cross above the plot
 * @property {string} [label] Written beside the point
 * @property {string} [note] For its tooltip
 * @property {boolean} [marked] Ringed, as the best is
 * @property {() => void} [click]
 *
 * @typedef {object} Series
 * @property {string} name
 * @property {Point[]} points
 * @property {string} [colour]
 * @property {boolean} [dashed]
 * @property {boolean} [dots] False for a bare line
 * @property {boolean} [line] False for bare dots
 * @property {number} [radius] Of its dots, in pixels
 */

/**
 * @param {Axis} axis
 * @param {(number | string)[]} values
 * @param {number[]} range
 * @returns {{place: (value: number | string | null) => number, ticks: (number | string)[]}}
 */
function axisScale(axis, values, range) {
    if (values.some((value) => typeof value === "string")) {
        const names = [...new Set(values)];
        return {place: d3.scalePoint(range).domain(names).padding(0.4), ticks: names};
    }
    const [low = 1, high = 1] = d3.extent(values.filter((value) => !axis.log || value > 0));
    if (!axis.log) {
        const place = d3.scaleLinear(axis.domain ?? d3.scaleLinear([low, high > low ? high : low + 1], range)
            .nice(5).domain(), range);
        return {place, ticks: axis.ticks ?? place.ticks(5)};
    }
    const place = d3.scaleLog(axis.domain ?? [low / 1.25, high * 1.25], range);
    /** @type {number[]} */
    const all = place.ticks(20);
    // Powers of ten if that gives three ticks, or else 1, 2 and 5 times those.
    const choices = [/^1e/, /^[125]e/].map((leads) => all.filter((tick) => leads.test(tick.toExponential(0))));
    const ticks = choices.find((choice) => choice.length >= 3) ?? (all.length >= 2 ? all : [low, high]);
    return {place, ticks: axis.ticks ?? ticks};
}

/** In pixels; enough for the digits of a tick in any of the page's fonts. */
const letterWidth = 7.5;

/**
 * The labels of a horizontal axis that have room, each moved to lie within the width.
 * @param {{at: number, text: string}[]} labels
 * @param {number} width
 */
function labelsThatFit(labels, width) {
    const longest = 24;
    let end = -Infinity;
    // From left to right, a label is dropped if it would touch the last one that was kept.
    return [...labels].sort((a, b) => a.at - b.at).flatMap(
        (/** @type {{at: number, text: string}} */ {at, text: whole}) => {
            const text = whole.length > longest ? `${whole.slice(0, longest - 1)}…` : whole;
            const half = text.length * letterWidth / 2;
            const middle = Math.max(half, Math.min(at, width - half));
            if (middle - half < end + letterWidth) {
                return [];
            }
            end = middle + half;
            return [{at, middle, text}];
        });
}

/**
 * The contents of a plot, in pixels.
 * @param {{series: (Series & {colour: string})[], x: Axis, y: Axis}} plot
 * @param {number} width
 * @param {number} height
 */
function plotShapes({series, x, y}, width, height) {
    const points = series.flatMap((one) => one.points);
    // A point that failed has no height. It gets a cross in a band above the plot, piled with others at the same x.
    const failures = series.flatMap(({name, colour, points: all}) =>
        all.filter((point) => point.failure).map((point) => ({name, colour, point})));
    const piles = [...new Set(failures.map(({point}) => point.x))]
        .map((at) => failures.filter(({point}) => point.x === at));
    const [crossPitch, crossesInRow] = [13, 2];
    const crossRows = Math.ceil(Math.max(0, ...piles.map((pile) => pile.length)) / crossesInRow);
    const band = crossRows > 0 ? 8 + crossPitch * crossRows : 0;
    const [top, bottom] = [12 + band, height - 46];
    const writeX = x.format ?? ((value) => (typeof value === "string" ? value : format.number(value)));
    /** @type {(value: any) => string} */
    const writeY = y.format ?? format.number;
    const up = axisScale(y, [...points.flatMap((point) => point.y ?? []), 0], [bottom, top]);
    const [left, right] = [32 + letterWidth * Math.max(5, ...up.ticks.map((tick) => writeY(tick).length)), width - 16];
    const across = axisScale(x, points.map((point) => point.x), [left, right]);
    /** @param {Point} point */
    const isDrawn = (point) => point.y !== null && Number.isFinite(across.place(point.x) + up.place(point.y));
    const path = d3.line().defined(isDrawn).x((/** @type {Point} */ point) => across.place(point.x))
        .y((/** @type {Point} */ point) => up.place(point.y));

    /** @type {(name: string, colour: string, point: Point, radius?: number) => Leaf[]} */
    const dot = (name, colour, point, radius = 5) => {
        const [cx, cy] = [across.place(point.x), up.place(point.y)];
        const side = cx > (left + right) / 2 ? -1 : 1;
        return [point.marked && shape("circle", {cx, cy, r: 9, fill: "none", stroke: colour, "stroke-width": 2}),
            shape("circle", {class: point.click ? "dot clickable" : "dot", cx, cy, r: radius, fill: colour,
                click: point.click,
                ...tooltip.of(name, `${x.label}: ${writeX(point.x)}`, `${y.label}: ${writeY(point.y)}`, point.note)}),
            point.label && shape("text", {class: "halo", x: cx + 12 * side, y: cy + (cy > bottom - 24 ? -10 : 18),
                fill: colour, "text-anchor": side < 0 ? "end" : "start"}, point.label)];
    };
    /** @type {(failure: (typeof failures)[0], index: number, pile: typeof failures) => Leaf} */
    const cross = ({name, colour, point}, index, pile) => {
        const column = index % crossesInRow - (Math.min(pile.length, crossesInRow) - 1) / 2;
        const row = Math.floor(index / crossesInRow);
        const corner = [across.place(point.x) + column * crossPitch - 4, 6.5 + row * crossPitch];
        return shape("path", {class: "failure", d: `M${corner}l8,8m0,-8l-8,8`, stroke: colour, "stroke-width": 2.5,
            "pointer-events": "bounding-box",
            ...tooltip.of(name, `${x.label}: ${writeX(point.x)}`, point.note, point.failure)});
    };
    const labels = labelsThatFit(across.ticks.map((tick) => ({at: across.place(tick), text: writeX(tick)})), width);
    return shape("g", {},
        band > 0 && [shape("rect", {x: left, width: right - left, height: band, rx: 4, fill: "var(--bad-wash)"}),
            shape("text", {x: left - 8, y: band / 2 + 4, fill: "var(--bad)", "text-anchor": "end"}, "failed")],
        up.ticks.map((tick) => shape("g", {transform: `translate(0,${up.place(tick)})`},
            shape("line", {class: "grid", x1: left, x2: right}),
            shape("text", {class: "tick", x: left - 8, dy: 4, "text-anchor": "end"}, writeY(tick)))),
        labels.map((/** @type {{at: number, middle: number, text: string}} */ {at, middle, text}) => [
            shape("line", {class: "grid", x1: at, x2: at, y1: top, y2: bottom}),
            shape("text", {class: "tick", x: middle, y: bottom + 18, "text-anchor": "middle"}, text)]),
        shape("path", {class: "axis", d: `M${left},${top}V${bottom}H${right}`}),
        shape("text", {class: "title", x: (left + right) / 2, y: height - 6}, x.label),
        shape("text", {class: "title", transform: `translate(12,${(top + bottom) / 2}) rotate(-90)`}, y.label),
        series.map((one) => one.line !== false && shape("path",
            {class: "series", d: path(one.points), stroke: one.colour, "stroke-dasharray": one.dashed && "6 5"})),
        series.map(({name, colour, dots, radius, points: all}) =>
            dots !== false && all.filter(isDrawn).map((point) => dot(name, colour, point, radius))),
        piles.map((pile) => pile.map(cross)));
}

/**
 * Lines and dots on two axes, with a legend if there are several series. It is drawn again for each width that it
 * gets, so that its text keeps its size.
 * @param {{series: Series[], x: Axis, y: Axis, height?: number}} plot
 */
function linePlot({series, x, y, height = 340}) {
    const entries = series.map((one, i) => ({...one, colour: one.colour ?? palette[i % palette.length]}));
    const chart = shape("svg",
        {class: "chart", style: `height:${height}px`, role: "img", "aria-label": `${y.label} against ${x.label}`});
    /** @param {number} width */
    const draw = (width) => {
        chart.setAttribute("viewBox", `0 0 ${width} ${height}`);
        chart.replaceChildren(plotShapes({series: entries, x, y}, width, height));
    };
    const figure = element("figure", {}, chart,
        series.length > 1 && legend(entries.map((one) => ({...one, line: one.line !== false}))));
    draw(560);
    new ResizeObserver(() => figure.clientWidth > 0 && draw(figure.clientWidth)).observe(figure);
    return figure;
}
