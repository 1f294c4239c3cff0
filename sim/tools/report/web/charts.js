// Colours, legends, heat maps and bars. Each chart is an element, which takes the width that it is given.
"use strict";

/** For series, in this order. */
const palette = ["#2f6fde", "#ee8a1e", "#1f9d6b", "#9159d1", "#d6456b", "#17a2b8", "#a07a4a", "#7d8798"];

/** @param {{name: string, colour: string, line?: boolean}[]} entries */
function legend(entries) {
    return element("div", {class: "legend"}, entries.map(({name, colour, line}) =>
        element("span", {}, element("i", {class: line ? "stroke" : null, style: `background:${colour}`}), name)));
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
