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
 * @property {string} [label] Written beside the point
 * @property {string} [note] For its tooltip
 * @property {boolean} [marked] Ringed, as the best is
 *
 * @typedef {object} Series
 * @property {string} name
 * @property {Point[]} points
 * @property {string} [colour]
 * @property {boolean} [dashed]
 * @property {boolean} [dots] False for a bare line
 * @property {boolean} [line] False for bare dots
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
        const every = Math.ceil(names.length / 10);
        return {place: d3.scalePoint(range).domain(names).padding(0.4), ticks: names.filter((_, i) => i % every === 0)};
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

/**
 * Lines and dots on two axes, with a legend if there are several series.
 * @param {{series: Series[], x: Axis, y: Axis, width?: number, height?: number}} plot
 */
function linePlot({series, x, y, width = 560, height = 320}) {
    const [left, right, top, bottom] = [84, width - 26, 12, height - 46];
    const points = series.flatMap((one) => one.points);
    const across = axisScale(x, points.map((point) => point.x), [left, right]);
    const up = axisScale(y, [...points.flatMap((point) => point.y ?? []), 0], [bottom, top]);
    const writeX = x.format ?? ((value) => (typeof value === "string" ? value : format.number(value)));
    /** @type {(value: any) => string} */
    const writeY = y.format ?? format.number;
    /** @param {Point} point */
    const isDrawn = (point) => point.y !== null && Number.isFinite(across.place(point.x) + up.place(point.y));
    const path = d3.line().defined(isDrawn).x((/** @type {Point} */ point) => across.place(point.x))
        .y((/** @type {Point} */ point) => up.place(point.y));
    const entries = series.map((one, i) => ({...one, colour: one.colour ?? palette[i % palette.length]}));

    /** @type {(name: string, colour: string, point: Point) => Leaf[]} */
    const dot = (name, colour, point) => {
        const [cx, cy] = [across.place(point.x), up.place(point.y)];
        const side = cx > (left + right) / 2 ? -1 : 1;
        return [point.marked && shape("circle", {cx, cy, r: 9, fill: "none", stroke: colour, "stroke-width": 2}),
            shape("circle", {class: "dot", cx, cy, r: 5, fill: colour,
                ...tooltip.of(name, `${x.label}: ${writeX(point.x)}`, `${y.label}: ${writeY(point.y)}`, point.note)}),
            point.label && shape("text", {class: "halo", x: cx + 12 * side, y: cy + (cy > bottom - 24 ? -10 : 18),
                fill: colour, "text-anchor": side < 0 ? "end" : "start"}, point.label)];
    };
    return element("figure", {}, shape("svg", {class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img",
        "aria-label": `${y.label} against ${x.label}`},
    up.ticks.map((tick) => shape("g", {transform: `translate(0,${up.place(tick)})`},
        shape("line", {class: "grid", x1: left, x2: right}),
        shape("text", {class: "tick", x: left - 8, dy: 4, "text-anchor": "end"}, writeY(tick)))),
    across.ticks.map((tick) => shape("g", {transform: `translate(${across.place(tick)},0)`},
        shape("line", {class: "grid", y1: top, y2: bottom}),
        shape("text", {class: "tick", y: bottom + 18, "text-anchor": "middle"}, writeX(tick)))),
    shape("path", {class: "axis", d: `M${left},${top}V${bottom}H${right}`}),
    shape("text", {class: "title", x: (left + right) / 2, y: height - 6}, x.label),
    shape("text", {class: "title", transform: `translate(12,${(top + bottom) / 2}) rotate(-90)`}, y.label),
    entries.map((one) => one.line !== false && shape("path",
        {class: "series", d: path(one.points), stroke: one.colour, "stroke-dasharray": one.dashed && "6 5"})),
    entries.map(({name, colour, dots, points: all}) =>
        dots !== false && all.filter(isDrawn).map((point) => dot(name, colour, point)))),
    series.length > 1 && legend(entries.map((one) => ({...one, line: one.line !== false}))));
}

/**
 * A grid of figures, the darker the larger, or with `reverse` the smaller.
 * @param {object} map
 * @param {{label: string, values: string[]}} map.x
 * @param {{label: string, values: string[]}} map.y
 * @param {(column: number, row: number) => {value: number | null, note?: string, marked?: boolean}} map.cell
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
        `background:${d3.interpolateBlues(depth(value))};${depth(value) > 0.55 ? "color:#fff" : ""}`;
    return element("div", {class: "scrolls"}, element("table", {class: "heat"},
        element("tr", {}, element("th"), element("th", {class: "title", colspan: x.values.length}, x.label)),
        element("tr", {}, element("th", {class: "title"}, y.label), x.values.map((name) => element("th", {}, name))),
        rows.map((cells, row) => element("tr", {}, element("th", {}, y.values[row]),
            cells.map(({value, note, marked}, column) => element("td", {
                class: marked && "marked",
                style: value !== null && paint(value),
                ...tooltip.of(write(value), `${x.label}: ${x.values[column]}`, `${y.label}: ${y.values[row]}`, note),
            }, write(value)))))));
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

/**
 * Columns with a `format` hold numbers, and are set to the right. With `sortable`, a click on a title sorts by it.
 * @template Row
 * @param {{title: string, value: (row: Row) => any, format?: (value: any) => Content}[]} columns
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
        keyed.sort((a, b) => Number(a.key === null) - Number(b.key === null) || d3[order](a.key, b.key));
        keyed.forEach(({node}) => body.append(node));
    };
    const titles = columns.map((column) => element("th", {
        class: [column.format ? "number" : "", sortable ? "clickable" : ""].join(" "),
        click: sortable && ((event) => sortBy(event.currentTarget, column.value)),
    }, column.title));
    return element("div", {class: "scrolls"},
        element("table", {class: "data"}, element("thead", {}, element("tr", {}, titles)), body));
}
