// The roofline plot: speed against operations for each byte moved, on log scales. The units' peak is a flat roof, and
// the bandwidth of each level of memory a slope up to it. The kernel is a dot for each level, all at the same speed.
"use strict";

/** @param {Roofline} roofline */
function rooflinePlot({unit, flops_per_second: reached, peak_flops_per_second: peak, roofs}) {
    const levels = roofs.map(({name, bytes_per_second: rate, flops_per_byte: intensity, share}, index) =>
        ({name, rate, intensity, share, colour: palette[[0, 1, 3][index]]}));
    const [least, most] = d3.extent(levels.flatMap(({rate, intensity}) => [peak / rate, intensity]));
    const [left, right] = [least / 4, most * 5];
    /** @type {Series[]} */
    const lines = [
        ...levels.map(({name, colour, rate}) => ({name: `${name}, ${formatRate(rate)}`, colour, dots: false,
            points: [{x: left, y: left * rate}, {x: peak / rate, y: peak}]})),
        {name: `${pipes[unit].name} units, ${formatFlops(peak)}`, colour: pipes.cube.colour, dots: false,
            points: [{x: peak / Math.max(...levels.map(({rate}) => rate)), y: peak}, {x: right, y: peak}]}];
    const dots = levels.flatMap(({name, colour, intensity, share}) =>
        (intensity === null || share === null ? [] : [{name, colour, intensity, share}]));
    const gaps = d3.pairs(dots.map(({intensity}) => Math.log2(intensity)).sort(d3.ascending),
        (/** @type {number} */ a, /** @type {number} */ b) => b - a);
    const areApart = Math.min(...gaps) > 1.5;
    /** @type {Series[]} */
    const marks = dots.flatMap(({name, colour, intensity: x, share}) => [
        {name, colour, dashed: true, dots: false, points: [{x, y: reached}, {x, y: reached / share}]},
        {name: `Against ${name}`, colour, line: false, points: [{x, y: reached, marked: true,
            label: areApart ? name : "", note: `${format.percent(share)} of the roof above it`}]}]);
    if (dots.length === 0) {
        lines.push({name: "this kernel", colour: criticalColour, dashed: true, dots: false,
            points: [{x: left, y: reached}, {x: right, y: reached}]});
    }
    const plot = linePlot({series: [...lines, ...marks],
        x: {label: "Operations for each byte moved", log: true, domain: [left, right]},
        y: {label: "FLOPS", log: true, format: format.si(""),
            domain: [Math.min(reached / 2.5, ...levels.map(({rate}) => left * rate)), peak * 1.8]}});
    plot.querySelector(".legend")
        ?.replaceWith(legend(lines.map(({name, colour = ""}) => ({name, colour, line: true}))));
    return plot;
}

/** @param {Launch} launch */
function rooflineCard({roofline}) {
    if (!roofline) {
        return null;
    }
    const work = `${pipes[roofline.unit].name} work: ${formatFlops(roofline.flops_per_second)}, ` +
        `${format.percent(roofline.share)} of the`;
    return card("Roofline", roofline.roofs.some(({share}) => share !== null)
        ? `A dot is this kernel's ${work} lowest roof above it.`
        : `This kernel moves nothing in global memory. The dashed line is its ${work} peak.`,
    rooflinePlot(roofline));
}
