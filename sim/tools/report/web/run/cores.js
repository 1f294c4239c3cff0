// What the pipes did with their time, and how evenly the cores shared the work.
"use strict";

/**
 * Whether the cores under "aic" have a Vector unit of their own.
 * @param {Launch} launch
 */
function isUnified(launch) {
    return Boolean(launch.pipes.aic?.vector);
}

/**
 * The kinds of core that a launch used.
 * @param {Launch} launch
 */
function coreKinds(launch) {
    return [["aic", "Cube"], ["aiv", "Vector"]].flatMap(([key, name]) => {
        const cores = launch.cores[key];
        const names = key === "aic" && isUnified(launch) ? {name: "Cube and Vector", noun: "AI Core"}
            : {name, noun: `${name} core`};
        return cores ? [{key, ...names, cores}] : [];
    });
}

/** @param {Launch} launch */
function stallsCard(launch) {
    const mostNamed = 2;
    const idleShades = [neutralColour, stallColour, "var(--rule)"];
    const rows = coreKinds(launch).flatMap(({key, noun}) => [
        element("h3", {class: "across"}, `${noun}s`),
        Object.entries(launch.pipes[key] ?? {}).filter(([, {busy_us: busy}]) => busy > 0).map(([pipe, figures]) => {
            const reasons = (launch.stalls[key]?.[pipe] ?? []).map(({cause, share: value}, index) => ({
                value, colour: idleShades[Math.min(index, idleShades.length - 1)],
                note: `${cause} ${format.percent(value)}`}));
            return [element("div", {class: "name"}, pipes[pipe].name),
                element("div", {}, meter([{value: figures.utilization, colour: pipes[pipe].colour,
                    note: `busy for ${format.time(figures.busy_us)}`}, ...reasons], 1),
                element("div", {class: "note"}, reasons.slice(0, mostNamed).map(({note}, index, named) =>
                    [element("span", {}, note, index + 1 < named.length && ","), " "]))),
                element("div", {class: "figure"}, `${format.percent(figures.utilization)} busy`)];
        }).flat()]);
    return card("Pipes and stalls", "Each pipe's share of its core's time at work, and why it stood idle for the rest.",
        element("div", {class: "bars stalls"}, rows));
}

/** @type {(kind: ReturnType<typeof coreKinds>[0], longest: number, size: number[]) => Content} */
function balanceChart({noun, cores}, longest, [chartWidth, height]) {
    const [left, right, top, bottom] = [58, chartWidth - 2, 8, height - 22];
    const across = d3.scaleBand(d3.range(cores.available), [left, right]).paddingInner(cores.available > 128 ? 0 : 0.2);
    const up = d3.scaleLinear([0, longest || 1], [bottom, top]);
    const width = across.bandwidth();
    /** @type {(core: number, us: number, fill: string) => SVGElement} */
    const column = (core, us, fill) =>
        shape("rect", {x: across(core), y: up(us), width, height: bottom - up(us), fill});
    const [[busiest]] = Object.keys(cores.each[0]?.busy_us ?? {scalar: 0}).map((pipe) =>
        [pipe, d3.sum(cores.each.map((core) => core.busy_us[pipe]))]).sort((a, b) => b[1] - a[1]);
    const labelEvery = Math.ceil(cores.available / 8);
    return [element("h3", {}, `${noun}s`, element("span", {class: "note"},
        ` ${cores.used} of ${cores.available} in use; the mean is ${format.percent(cores.balance)}` +
        " of the longest")),
    shape("svg", {class: "chart", viewBox: `0 0 ${chartWidth} ${height}`, role: "img",
        "aria-label": `${noun}s' times`},
        up.ticks(3).map((/** @type {number} */ tick) => [
            shape("line", {class: "grid", x1: left, x2: right, y1: up(tick), y2: up(tick)}),
            shape("text", {class: "tick", x: left - 6, y: up(tick) + 4, "text-anchor": "end"}, format.time(tick))]),
        across.domain().map((/** @type {number} */ core) => [
            shape("rect", {x: across(core), y: bottom, width, height: 2, fill: neutralColour}),
            core % labelEvery === 0 && shape("text",
                {class: "tick", x: across(core) + width / 2, y: bottom + 17, "text-anchor": "middle"}, core)]),
        cores.each.map(({core, running_us: running, busy_us: busy}) => shape("g",
            tooltip.of(`${noun} ${core}: ${format.time(running)}`,
                ...Object.entries(busy).map(([pipe, us]) => `${pipes[pipe].name} busy for ${format.time(us)}`)),
            column(core, running, stallColour), column(core, busy[busiest], pipes[busiest].colour)))),
    legend([{name: "running", colour: stallColour},
        {name: `${pipes[busiest].name} busy`, colour: pipes[busiest].colour}])];
}

/** @param {Launch} launch */
function balanceCard(launch) {
    const kinds = coreKinds(launch);
    const longest = Math.max(...kinds.map(({cores}) => cores.longest_us));
    return card("Core balance", "The launch ends with its last core.",
        ...kinds.map((kind) => fitted((width) => balanceChart(kind, longest, [width, kinds.length > 1 ? 150 : 180]))));
}
