// What each key does: to the time and why, and what that costs.
"use strict";

/** @param {Focus} focus */
function effectsCard({view, pick}) {
    const {effects} = view;
    /** @type {(setting: number) => HTMLElement} */
    const link = (setting) =>
        element("a", {class: "clickable", click: () => pick(setting)}, numberOf(view, setting));
    return plotCard("How much each key matters", "The slowest time over the fastest, with the other keys equal",
        bars(effects.map(({axis, typical, largest}) => ({
            label: sweep.axes[axis].name,
            value: Math.log(typical ?? 1),
            text: format.speedup(typical) +
                (format.speedup(largest) === format.speedup(typical ?? 1) ? "" : `, up to ${format.speedup(largest)}`),
        })), {most: Math.log(Math.max(1.1, ...effects.map(({typical}) => typical ?? 1)))}),
        element("div", {class: "causes"}, effects.map(({axis, changes, explanation}) => [
            element("b", {}, sweep.axes[axis].name),
            element("div", {},
                changes.map(({from, to, isGain, text}) => element("div", {class: isGain ? null : "bad"}, text, " ",
                    element("span", {class: "note on-screen"}, `${nounOf(view)}s `, link(from), " and ", link(to)))),
                explanation !== "" && element("div", {}, capitalised(explanation)))])));
}

/** @param {View} view */
function returnsCard({effects}) {
    const rows = effects.flatMap(({axis, ends}) => (ends ? [{...ends, axis: sweep.axes[axis]}] : []));
    /** @type {(write: Format) => Format} */
    const signed = (write) =>
        orDash((amount) => (amount === 0 ? "0" : `${amount > 0 ? "+" : "−"}${write(Math.abs(amount))}`));
    const gain = orDash((share) => (Math.abs(share) < 5e-5 ? "0" : `${signed(format.number)(100 * share)} %`));
    return rows.length > 0 && card("What each key buys",
        "From its first value to its last, as means over the other keys. The gain is the share of speed that is added.",
        table([{title: "Key", value: ({axis}) => axis.name},
            {title: "Values", value: ({axis, from, to}) => `${axis.labels[from]} to ${axis.labels[to]}`},
            {title: "Speed", value: (row) => row.speedup, format: format.speedup},
            {title: "Energy", value: (row) => row.energy, format: format.speedup},
            {title: "Area", value: (row) => row.area, format: signed(writeArea)},
            {title: "Power", value: (row) => row.power, format: signed(measures.power_w.write)},
            {title: "Gain for each mm²", value: (row) => row.perArea, format: gain},
            {title: "Gain for each watt", value: (row) => row.perWatt, format: gain}], rows, {sortable: true}));
}
