// The charts that pages share. Each returns an element, which takes the width that it is given.
"use strict";

/** For series, in this order. */
const palette = ["#2f6fde", "#ee8a1e", "#1f9d6b", "#9159d1", "#d6456b", "#17a2b8", "#a07a4a", "#7d8798"];

/** @param {{name: string, colour: string, line?: boolean}[]} entries */
function legend(entries) {
    return element("div", {class: "legend"}, entries.map(({name, colour, line}) =>
        element("span", {}, element("i", {class: line ? "stroke" : null, style: `background:${colour}`}), name)));
}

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

/**
 * A grid of figures, the darker the larger, or with `reverse` the smaller.
 * @param {object} map
 * @param {{label: string, values: string[]}} map.x
 * @param {{label: string, values: string[]}} map.y
 * @param {(column: number, row: number) =>
 *     {value: number | null, failure?: string, note?: string, marked?: boolean, click?: () => void}} map.cell
 *     A failure is a word
 * @param {Format} [map.format]
 * @param {boolean} [map.log]
 * @param {boolean} [map.reverse]
 */
function heatMap({x, y, cell, format: write = format.number, log = false, reverse = false}) {
    const rows = y.values.map((_, row) => x.values.map((__, column) => cell(column, row)));
    const extent = d3.extent(rows.flat().filter(({value}) => !log || (value ?? 0) > 0).map(({value}) => value));
    const depth = (log ? d3.scaleLog : d3.scaleLinear)(extent, reverse ? [0.85, 0.05] : [0.05, 0.85]).clamp(true);
    /** @param {number} value */
    const paint = (value) =>
        `background:${d3.interpolateBlues(depth(value))};color:${depth(value) > 0.55 ? "#fff" : "#1b2433"}`;
    return element("div", {class: "scrolls"}, element("table", {class: "heat", style: "white-space:normal"},
        element("tr", {}, element("th"), element("th", {class: "title", colspan: x.values.length}, x.label)),
        element("tr", {}, element("th", {class: "title"}, y.label), x.values.map((name) => element("th", {}, name))),
        rows.map((cells, row) => element("tr", {}, element("th", {}, y.values[row]),
            cells.map(({value, failure, note, marked, click}, column) => element("td", {
                click,
                class: failure ? "bad" : marked && "marked",
                style: failure ? "background:var(--bad-wash)" : value !== null && paint(value),
                ...tooltip.of(failure ? "Failed" : write(value), `${x.label}: ${x.values[column]}`,
                    `${y.label}: ${y.values[row]}`, note),
            }, failure ? `✕ ${failure}` : write(value)))))));
}

/**
 * One bar of parts laid end to end, in which `most` fills the width.
 * @param {{value: number, colour: string, note?: string}[]} parts
 * @param {number} most
 */
function meter(parts, most) {
    return element("div", {class: "meter"}, parts.map(({value, colour, note}) => value > 0 && element("i",
        {style: `width:${100 * value / most}%;background:${colour}`, ...(note ? tooltip.of(note) : {})})));
}

/**
 * Horizontal bars, each with its name and figure. A row with `parts` is stacked.
 * @param {{label: Content, value: number | null, text?: Content, colour?: string,
 *          parts?: Parameters<typeof meter>[0]}[]} rows
 * @param {{format?: Format, most?: number}} options
 */
function bars(rows, {format: write = format.number, most = d3.max(rows.map((row) => row.value))} = {}) {
    return element("div", {class: "bars"}, rows.map(({label, value, text, colour = palette[0], parts}) => [
        element("div", {class: "name"}, label), meter(parts ?? [{value: value ?? 0, colour}], most),
        element("div", {class: "figure"}, text ?? write(value))]));
}

/** "k.asc:9" comes before "k.asc:10". */
const naturalOrder = new Intl.Collator("en", {numeric: true});

/**
 * Columns with a `format` hold numbers, and are set to the right. With `sortable`, a click on a title sorts by it:
 * by its `rank` if it has one.
 * @template Row
 * @param {{title: string, value: (row: Row) => any, format?: (value: any) => Content,
 *          rank?: (row: Row) => number}[]} columns
 * @param {Row[]} rows
 * @param {{marked?: (row: Row) => boolean, click?: (row: Row) => void, sortable?: boolean}} options
 */
function table(columns, rows, {marked, click, sortable = false} = {}) {
    const lines = rows.map((row) => ({row, node: element("tr", {
        class: [marked?.(row) ? "marked" : "", click ? "clickable" : ""].join(" "),
        ...(click && {tabindex: 0, click: () => click(row), keydown: (event) => event.key === "Enter" && click(row)}),
    }, columns.map((column) => element("td", {class: column.format && "number"},
        column.format ? column.format(column.value(row)) : column.value(row))))}));
    const body = element("tbody", {}, lines.map(({node}) => node));

    /** @type {(title: HTMLElement, value: (row: Row) => any) => void} */
    const sortBy = (title, value) => {
        const order = title.getAttribute("aria-sort") === "ascending" ? "descending" : "ascending";
        titles.forEach((other) => other.removeAttribute("aria-sort"));
        title.setAttribute("aria-sort", order);
        const keyed = lines.map(({row, node}) => ({key: value(row) ?? null, node}));
        /** @type {(a: any, b: any) => number} */
        const compare = (a, b) => (typeof a === "string" ? naturalOrder.compare(a, b) : d3.ascending(a, b));
        keyed.sort((a, b) => Number(a.key === null) - Number(b.key === null) ||
            (order === "ascending" ? compare(a.key, b.key) : compare(b.key, a.key)));
        keyed.forEach(({node}) => body.append(node));
    };
    const titles = columns.map((column) => element("th", {
        class: [column.format ? "number" : "", sortable ? "clickable" : ""].join(" "),
        click: sortable && ((event) => sortBy(event.currentTarget, column.rank ?? column.value)),
    }, column.title));
    return element("div", {class: "scrolls"},
        element("table", {class: "data"}, element("thead", {}, element("tr", {}, titles)), body));
}
