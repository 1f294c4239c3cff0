// One lesson of the course: its versions side by side, its sweeps, and its claims.
"use strict";

/** @type {Record<string, any>} */
const figureFormats = {...format, flops: format.si("FLOPS"), energy: format.si("J"), power: format.si("W")};

/** @param {string[][]} cells The first row holds the titles */
function textTable([titles, ...rows]) {
    return table(titles.map((title, i) => ({title, value: (/** @type {string[]} */ row) => row[i],
        ...(i > 0 && {format: (/** @type {string} */ text) => text.replace(/ us$/, " µs")})})), rows);
}

/** @param {string} name */
function versionColour(name) {
    return palette[davsim.data.versions.findIndex((/** @type {any} */ one) => one.name === name) % palette.length];
}

function stepsCard() {
    const {versions, headline} = davsim.data;
    return card(headline.title, "Each version starts from a cold L2.", bars(versions.map((/** @type {any} */ one) => {
        const value = one.right ? one.figures[headline.name] : null;
        return {label: [element("b", {}, one.name), ` ${one.change}`], value, colour: versionColour(one.name),
            text: one.right ? `${format.time(value)} · ${format.speedup(one.speedup)}` : "failed"};
    })));
}

/**
 * @param {any} sweep
 * @param {any} plot
 */
function sweepCard(sweep, {figure, series, table: cells}) {
    const [low, high] = d3.extent(series.flatMap((/** @type {any} */ one) => one.values));
    return card(`${figure.title}, by ${sweep.name}`, null, element("div", {class: "columns"}, linePlot({
        series: series.map((/** @type {any} */ one) => ({name: one.version, colour: versionColour(one.version),
            points: one.values.map((/** @type {number} */ y, /** @type {number} */ i) => ({x: sweep.values[i], y}))})),
        x: {label: sweep.title},
        y: {label: figure.title, format: figureFormats[figure.format],
            log: figure.format !== "percent" && low > 0 && high > 10 * low},
    }), textTable(cells)));
}

function adviceCard() {
    const advised = davsim.data.versions.filter((/** @type {any} */ one) => one.top_advice);
    return advised.length > 0 && card("What davsim advises first", null, table([
        {title: "Version", value: (one) => element("b", {style: "white-space:nowrap"}, one.name)},
        {title: "What costs time", value: (one) => one.top_advice.message},
        {title: "What to change", value: (one) => one.top_advice.fix},
    ], advised));
}

function claimsCard() {
    return davsim.data.claims.length > 0 && card("Does the lesson hold on this chip?", null, table([
        {title: "Holds", value: ({holds}) => element("b", {class: holds ? "good" : "bad"}, holds ? "yes" : "no")},
        {title: "Claim", value: (claim) => claim.says},
        {title: "Measured", value: (claim) => element("code", {title: claim.formula}, claim.measured)},
    ], davsim.data.claims));
}

davsim.show((main) => {
    const {lesson, chip, sweeps} = davsim.data;
    filled(main, {}, [
        element("header", {}, element("h1", {}, lesson.title),
            element("p", {class: "note"}, `${lesson.summary} · ${chip}`)),
        stepsCard(),
        duetCard(davsim.data.playbacks),
        card("Side by side", null, textTable(davsim.data.table)),
        adviceCard(),
        sweeps.map((/** @type {any} */ sweep) => sweep.plots.map((/** @type {any} */ plot) => sweepCard(sweep, plot))),
        claimsCard(),
        card("Exercise", null, element("pre", {}, `davsim lesson ${lesson.name} --copy DIR`)),
    ]);
});
