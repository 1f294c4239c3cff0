// Where a launch's energy goes: by part of the chip, and by line.
"use strict";

const formatEnergy = format.si("J");

/** @param {string} key Of a part: "gm_to_ub" */
function partName(key) {
    const words = {static: "Static power", cube: "Cube", vector: "Vector", scalar: "Scalar", network: "Network",
        host_link: "Host link"};
    return words[/** @type {keyof words} */ (key)] ?? pathName(key);
}

/** @param {Launch["over_power_cap"]} cap */
function powerCapNotice(cap) {
    return cap && element("p", {class: "notice fair"}, `That is over the chip's ${format.si("W")(cap.cap_w)}` +
        (cap.clock_hz === null ? ", at any clock."
            : `, so run back to back it takes about ${format.time(cap.time_us)}, ` +
                `at ${format.si("Hz")(cap.clock_hz)}.`));
}

/** @type {(launch: Launch, source: SourceView) => HTMLElement} */
function energyCard({energy: {total_j: total, parts, lines}, power_w: power, over_power_cap: cap}, source) {
    const mostLines = 8;
    /** @type {(label: Content, value: number) => {label: Content, value: number, text: string}} */
    const row = (label, value) => ({label, value, text: `${formatEnergy(value)}, ${format.percent(value / total)}`});
    const placed = lines.filter((line) => line.file).slice(0, mostLines);
    return card("Energy", `About ${formatEnergy(total)} at ${format.si("W")(power)}. ` +
        "This estimate ranks designs and versions, and is no meter.", powerCapNotice(cap),
    element("div", {class: "columns"},
        element("div", {}, element("h3", {}, "By part"),
            bars(Object.entries(parts).map(([key, joules]) => row(partName(key), joules)), {most: total})),
        placed.length > 0 && element("div", {}, element("h3", {}, "The lines that take most"),
            bars(placed.map((line) => row(source.link(line), line.energy_j)), {most: total}))));
}
