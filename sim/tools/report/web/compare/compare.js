// Versions of a program side by side. All bars of a kind share one scale.
"use strict";

/**
 * As comparison_output.cpp writes it.
 * @typedef {{line?: string, cause?: string, baseline_us: number, time_us: number}} Change
 * @typedef {{name: string, chip: string, failure: string | null, breach: string | null, time_us: number,
 *     speedup: number | null, energy_j: number | null, compute_use: number | null, dram_utilization: number | null,
 *     l2_hit_rate: number | null, overlap: number | null, critical_us: Record<string, number>,
 *     busy_us: Record<string, number>, advice: string[], line_changes: Change[]}} Version
 */

/** @param {string} key Of a pipe: "aiv.mte2" */
function pipeLabel(key) {
    const [core, pipe] = key.split(".");
    return `${core.toUpperCase()} ${pipes[pipe]?.name ?? pipe}`;
}

/**
 * Each version has the same rows, so that the eye can go across.
 * @param {Version[]} versions
 * @param {string} title
 * @param {string} note
 * @param {(version: Version) => Record<string, number>} timesOf
 * @param {(key: string) => string} labelOf
 */
function timesCard(versions, title, note, timesOf, labelOf) {
    /** @param {string} key */
    const longest = (key) => Math.max(...versions.map((version) => timesOf(version)[key] ?? 0));
    const keys = [...new Set(versions.flatMap((version) => Object.keys(timesOf(version))))]
        .filter((key) => longest(key) > 0).sort((a, b) => longest(b) - longest(a));
    return keys.length > 0 && card(title, note, element("div", {class: "columns"}, versions.map((version, index) =>
        element("div", {}, element("h3", {}, version.name), bars(keys.map((key) =>
            ({label: labelOf(key), value: timesOf(version)[key] ?? null, colour: palette[index % palette.length]})),
        {format: format.time, most: longest(keys[0])})))));
}

/** @type {(version: Version, baseline: Version) => HTMLElement | false} */
function linesCard({name, line_changes: changes}, baseline) {
    /** @param {number} us */
    const signed = (us) => `${us < 0 ? "−" : "+"}${format.time(Math.abs(us))}`;
    return changes.length > 0 && card(`The lines that changed in ${name}`, "Their time on the critical path.", table([
        {title: "Line", value: (change) => change.line},
        {title: baseline.name, value: (change) => change.baseline_us || null, format: format.time},
        {title: name, value: (change) => change.time_us || null, format: format.time},
        {title: "Change", value: (change) => change.time_us - change.baseline_us, format: signed},
    ], changes, {sortable: true}));
}

davsim.show((main) => {
    /** @type {{versions: Version[], baseline: number | null}} */
    const {versions, baseline} = davsim.data;
    filled(main, {}, [
        element("header", {}, element("h1", {}, versions.map((version) => version.name).join(" and "))),
        versions.map(({name, breach, failure}) => (breach ?? failure) !== null &&
            element("p", {class: "notice bad"},
                breach ? `${name} does not pass: ${breach}` : `${name} failed: ${failure}`)),
        card("Versions", null, table([
            {title: "Version", value: (one) => one.name},
            {title: "Chip", value: (one) => one.chip},
            {title: "Time", value: (one) => one.time_us || null, format: format.time},
            {title: "Speed-up", value: (one) => one.speedup, format: format.speedup},
            {title: "Energy", value: (one) => one.energy_j, format: format.si("J")},
            {title: "Compute use", value: (one) => one.compute_use, format: format.percent},
            {title: "DRAM use", value: (one) => one.dram_utilization, format: format.percent},
            {title: "L2 hits", value: (one) => one.l2_hit_rate, format: format.percent},
            {title: "Overlap", value: (one) => one.overlap, format: format.percent},
        ], versions)),
        duetCard(davsim.data.playbacks),
        timesCard(versions, "Critical path", "What each version's time goes to.", (one) => one.critical_us, String),
        versions.map((version) => linesCard(version, versions[baseline ?? 0])),
        timesCard(versions, "Pipes", "The time for which each is busy, on the mean core.",
            (one) => one.busy_us, pipeLabel),
        versions.some((one) => one.advice.length > 0) && card("What to change", null, element("div", {class: "columns"},
            versions.map(({name, advice}) => element("div", {}, element("h3", {}, name),
                advice.length > 0 ? advice.map((fix) => element("p", {}, fix))
                    : element("p", {class: "note"}, "No advice.")))))]);
});
