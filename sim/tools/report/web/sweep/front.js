// The Pareto front of time, energy and area from two sides, and the point that the reader has picked.
"use strict";

/** A plot keeps one dot of each kind in each cell of such a grid, so that 100,000 points stay quick. */
const frontGrid = {columns: 80, rows: 48};

/**
 * @param {Measure} measure
 * @param {number[][]} rows
 * @returns {Axis & {share: (value: number) => number}}
 */
function costAxis(measure, rows) {
    const [low, high] = d3.extent(rows, (/** @type {number[]} */ row) => row[measure.column]);
    const log = low > 0 && high >= 8 * low;
    const margin = (high - low || high || 1) / 15;
    const domain = log ? [low / 1.25, high * 1.25] : [Math.max(0, low - margin), high + margin];
    return {label: measure.name, format: measure.write, log, domain,
        share: (log ? d3.scaleLog : d3.scaleLinear)(domain, [0, 1])};
}

/**
 * @param {Focus} focus
 * @param {Measure} speed
 * @param {Measure} cost
 */
function frontCard({view, setting: picked, pick}, speed, cost) {
    const shown = [...view.rows.filter((row) => row[0] === 0), ...(view.base ? [view.base] : [])];
    const [x, y] = [speed, cost].map((measure) => costAxis(measure, shown));
    /** @type {(setting: number) => Point & {x: number, y: number}} */
    const dotOf = (setting) => ({x: view.rows[setting][speed.column], y: view.rows[setting][cost.column],
        note: `${nameOf(view, setting)}: ${settingsOf(setting)}`, click: () => pick(setting)});
    /** @param {number} standing */
    const dotsOf = (standing) => {
        const cells = new Map();
        view.rows.forEach((row, setting) => {
            if (row[standingColumn] === standing) {
                cells.set(Math.round(x.share(row[speed.column]) * frontGrid.columns) * (frontGrid.rows + 1) +
                    Math.round(y.share(row[cost.column]) * frontGrid.rows), setting);
            }
        });
        return [...cells.values()].map(dotOf);
    };
    const front = dotsOf(standings.front)
        .sort((a, b) => (speed.better === "less" ? a.x - b.x : b.x - a.x) || a.y - b.y);
    // The front has three dimensions. In these two, its edge is the dots that cost less than all faster ones.
    /** @type {typeof front} */
    const edge = [];
    for (const dot of front) {
        if (edge.length === 0 || dot.y < edge[edge.length - 1].y) {
            edge.push(dot);
        }
    }
    const radius = view.rows.length > 300 ? 3.5 : 5;
    /** @type {Series[]} */
    const series = [
        {name: "Base", colour: "var(--ink)", radius: 8,
            points: view.base ? [{x: view.base[speed.column], y: view.base[cost.column], label: "base"}] : []},
        {name: "Over a limit", colour: "#eeb6bc", radius, points: dotsOf(standings.overLimit)},
        {name: "Off the front", colour: "#b4bcca", radius, points: dotsOf(standings.beaten)},
        {name: "Edge", colour: "#a9c4f2", line: true, dots: false,
            points: edge.length > 1 ? edge : []},
        {name: "Pareto front", colour: palette[0], radius: radius + 1, points: front},
        {name: "Best", colour: palette[2], radius: 7,
            points: view.best === null ? [] : [{...dotOf(view.best), label: "best"}]},
        {name: "Picked", colour: palette[1], points: failureOf(view, picked) || picked === view.best ? []
            : [{...dotOf(picked), marked: true}]},
    ];
    return plotCard(`${cost.name} against ${speed.name.toLowerCase()}`,
        [`The front has ${format.plural(view.front.count, nounOf(view))} that no other beats on time, energy and ` +
            "area together. ", element("span", {class: "on-screen"}, "Click a dot to pick it.")],
        linePlot({x, y, height: 380,
            series: series.filter(({points}) => points.length > 0).map((one) => ({line: false, ...one}))}));
}

/** @type {(name: string, labels: string[], chosen: number, choose: (index: number) => void) => HTMLElement} */
function picker(name, labels, chosen, choose) {
    return element("label", {}, `${name} `,
        element("select", {"aria-label": name, change: (event) => choose(event.target.selectedIndex)},
            labels.map((label, i) => element("option", {selected: i === chosen}, label))));
}

/** @param {Focus} focus */
function pickedCard({view, setting, pick}) {
    const mostChoices = 400;
    const failure = failureOf(view, setting);
    const groups = isOverall(view) ? sweep.views.slice(1) : [view];
    return card(`Picked ${nounOf(view)}`,
        `${capitalised(nameOf(view, setting))}${setting === view.best ? ", the best," : ""} ` +
            `${failure ? "failed" : `is ${statusOf(view, setting)}`}.`,
        element("div", {class: "pickers"}, sweep.axes.map(({name, labels}, axis) => {
            const steps = someSteps(axis, mostChoices, setting);
            return picker(name, steps.map((step) => labels[step]), steps.indexOf(stepOf(setting, axis)),
                (index) => pick(moved(setting, axis, steps[index])));
        })),
        failure ? element("p", {class: "bad"}, failure) : tiles(measuresOf(view).slice(0, 4).map((measure) =>
            ({label: measure.name, value: measure.write(figureOf(view, setting, measure))}))),
        view.rows[setting][overCapColumn] === 1 && element("p", {class: "fair"},
            "It draws more than its chip's power.cap, so under a lasting load it would be slower."),
        element("details", {open: groups.length === 1},
            element("summary", {class: "note"}, "To repeat it, from the directory in which the sweep ran"),
            groups.map(({command}) => command && element("pre", {class: "command"}, commandOf(command, setting)))));
}
