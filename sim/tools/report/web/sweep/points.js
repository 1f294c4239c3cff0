// A sweep's settings and their figures. A setting is one value of each axis, numbered in mixed radix: its step on an
// axis is one digit of its number, whose place value is that axis's stride. So no list of settings is stored, and a
// step along an axis is an addition. A view has a row of figures for each setting.
"use strict";

/** @type {Sweep} */
const sweep = davsim.data;

const writeArea = orDash((mm2) => `${threeDigits(mm2)} mm²`);

/** @type {Record<string, Measure>} By the names in results.csv */
const measures = {
    time_us: {name: "Launch time", column: 1, write: format.time, better: "less"},
    total_us: {name: "With host copies", column: 2, write: format.time, better: "less"},
    l2_hit_rate: {name: "L2 hit rate", column: 3, write: format.percent},
    dram_utilization: {name: "DRAM utilization", column: 4, write: format.percent},
    overlap: {name: "Overlap", column: 5, write: format.percent},
    energy_j: {name: "Energy", column: 6, write: format.si("J"), better: "less"},
    power_w: {name: "Power", column: 7, write: format.si("W"), better: "less"},
    area_mm2: {name: "Area", column: 8, write: writeArea, better: "less"},
    speedup: {name: "Speed-up", column: 9, write: format.speedup, better: "more"},
    relative_energy: {name: "Relative energy", column: 10, write: format.speedup, better: "less"},
};
const [standingColumn, overCapColumn] = [11, 12];
const standings = {beaten: 0, front: 1, overLimit: 2};

/** @type {(view: View) => boolean} */
const isOverall = (view) => view.firstPoint === null;

/**
 * Time, energy, power and area come first. Over all groups, a mean time would say little, so it is against the base.
 * @param {View} view
 */
function measuresOf(view) {
    const m = measures;
    return isOverall(view) ? [m.speedup, m.relative_energy, {...m.power_w, name: "Highest power"}, m.area_mm2]
        : [m.time_us, m.energy_j, m.power_w, m.area_mm2, ...(view.base ? [m.speedup] : []), m.total_us, m.l2_hit_rate,
            m.dram_utilization, m.overlap];
}

const allAxes = sweep.axes.map((_, axis) => axis);

/** @type {(setting: number, axis: number) => number} */
const stepOf = (setting, axis) => Math.floor(setting / sweep.axes[axis].stride) % sweep.axes[axis].labels.length;
/** @type {(setting: number, axis: number, step: number) => number} */
const moved = (setting, axis, step) => setting + (step - stepOf(setting, axis)) * sweep.axes[axis].stride;
/** @type {(setting: number, axis: number) => string} */
const labelOf = (setting, axis) => sweep.axes[axis].labels[stepOf(setting, axis)];
/** @type {(setting: number, axes?: number[]) => string} */
const settingsOf = (setting, axes = allAxes) =>
    axes.map((axis) => `${sweep.axes[axis].name} = ${labelOf(setting, axis)}`).join(", ");

/** @type {(view: View, setting: number) => number} That of results.csv, in a group */
const numberOf = ({firstPoint}, setting) => (firstPoint === null ? setting
    : allAxes.reduce((point, axis) => point + stepOf(setting, axis) * sweep.axes[axis].pointStride, firstPoint));
/** @type {(view: View) => string} */
const nounOf = (view) => (isOverall(view) ? "setting" : "point");
/** @type {(view: View, setting: number) => string} */
const nameOf = (view, setting) => `${nounOf(view)} ${numberOf(view, setting)}`;
/** @type {(text: string) => string} */
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

/** @type {(view: View, setting: number, measure: Measure) => number | null} */
const figureOf = (view, setting, measure) => view.rows[setting][measure.column] ?? null;
/** @type {(view: View, setting: number) => string | undefined} */
const failureOf = ({rows}, setting) => (rows[setting][0] === 0 ? undefined : sweep.causes[rows[setting][0]]);
/** @type {(view: View, setting: number) => string} */
const statusOf = (view, setting) => failureOf(view, setting) ??
    ["off the Pareto front", "on the Pareto front", "over a limit"][view.rows[setting][standingColumn]];

/** @type {(command: NonNullable<View["command"]>, setting: number) => string} */
const commandOf = ({start, options, end}, setting) =>
    start + options.map((steps, axis) => steps[stepOf(setting, axis)]).join("") + end;
