// The tensors in global memory, the maps of local memory, and the roofline.
"use strict";

/** @param {Launch} launch */
function tensorsCard({tensors}) {
    const note = "Reading more than a tensor's size from DRAM means that L2 lost it on the way.";
    return tensors.length === 0 ? null : card("Tensors", note, table([
        {title: "Name", value: (tensor) => tensor.name},
        {title: "Size", value: (tensor) => tensor.size_bytes, format: format.bytes},
        {title: "Read", value: (tensor) => tensor.read_bytes || null, format: format.bytes},
        {title: "Read hits in L2", value: (tensor) => tensor.read_hit_rate, format: format.percent},
        {title: "From DRAM", value: (tensor) => tensor.dram_read_bytes || null, format: format.bytes},
        {title: "Written", value: (tensor) => tensor.write_bytes || null, format: format.bytes},
        {title: "Write hits in L2", value: (tensor) => tensor.write_hit_rate, format: format.percent},
    ], tensors, {sortable: true}));
}

/**
 * The variable that an InitBuffer names, or else the place.
 * @param {BufferPiece} piece
 */
function bufferName(piece) {
    const declared = [...(sourceTextAt(piece) ?? "").matchAll(/InitBuffer\(\s*([^,]+),/g)];
    return declared.length === 1 ? declared[0][1] : piece.queue ? `queue ${piece.queue}`
        : piece.file ? placeName(piece) : "buffer";
}

/** @type {(key: string, use: Launch["buffers"][string], source: SourceView) => Content} */
function bufferMap(key, {used_bytes: used, size_bytes: size, pieces}, source) {
    const mostLanes = 6;
    const colourOf = d3.scaleOrdinal(palette);
    /** @type {{end: number, node: HTMLElement}[]} Pieces that overlap go one below the other */
    const lanes = [];
    /** @type {Map<string, {name: string, colour: string, count: number, bytes: number}>} */
    const entries = new Map();
    let hidden = 0;
    /** @type {(offset: number, bytes: number, colour: string) => string} */
    const placed = (offset, bytes, colour) =>
        `left:${100 * offset / size}%;width:${100 * bytes / size}%;background:${colour}`;
    for (const piece of pieces) {
        let lane = lanes.find(({end}) => end <= piece.offset_bytes);
        if (!lane && lanes.length === mostLanes) {
            ++hidden;
            continue;
        }
        lane = lane ?? lanes[lanes.push({end: 0, node: element("div", {class: "map"})}) - 1];
        lane.end = piece.offset_bytes + piece.bytes;
        const name = bufferName(piece);
        const label = format.bytes(piece.bytes);
        const entry = entries.get(name) ?? {name, colour: colourOf(name), count: 0, bytes: 0};
        entries.set(name, {...entry, count: entry.count + 1, bytes: entry.bytes + piece.bytes});
        lane.node.append(element("i", {class: "clickable", style: placed(piece.offset_bytes, piece.bytes, entry.colour),
            click: () => source.reveal(piece),
            ...tooltip.of(name, `${label} at 0x${piece.offset_bytes.toString(16)}`,
                piece.file && placeName(piece))},
        piece.bytes / size > 0.012 * label.length && label));
    }
    return [element("h3", {}, memoryName(key), element("span", {class: "note"},
        ` ${format.bytes(used)} of ${format.bytes(size)}`, hidden > 0 && `; ${hidden} more overlap, and are left out`)),
    lanes.length > 0 ? lanes.map(({node}) => node)
        : element("div", {class: "map"}, element("i", {style: placed(0, used, neutralColour)})),
    entries.size > 0 && legend([...entries.values()].map(({name, colour, count, bytes}) => ({colour,
        name: `${name} (${format.bytes(bytes)}${count > 1 ? ` in ${count} buffers` : ""})`})))];
}

/** @type {(launch: Launch, source: SourceView) => HTMLElement | null} */
function buffersCard({buffers}, source) {
    return Object.keys(buffers).length === 0 ? null
        : card("Local memory", "The buffers of one core. Spare room allows larger tiles, or another buffer in a queue.",
            ...Object.entries(buffers).map(([key, use]) => bufferMap(key, use, source)));
}

/** @param {Launch} launch */
function rooflineCard({roofline, dram, l2}) {
    if (!roofline) {
        return null;
    }
    const {flops_per_second: reached, peak_flops_per_second: peak} = roofline;
    const levels = [
        {name: "DRAM", colour: palette[0], rate: dram.peak_bytes_per_second, intensity: roofline.flops_per_dram_byte},
        {name: "L2", colour: palette[1], rate: l2.peak_bytes_per_second, intensity: roofline.flops_per_l2_byte}];
    const [least, most] = d3.extent(levels.flatMap(({rate, intensity}) => [peak / rate, intensity]));
    const [left, right] = [least / 4, most * 5];
    /** @type {Series[]} */
    const roofs = levels.map(({name, colour, rate}) => ({name: `${name}, ${formatRate(rate)}`, colour, dots: false,
        points: [{x: left, y: left * rate}, {x: peak / rate, y: peak}]}));
    const ceiling = {name: `${pipes[roofline.unit].name} units, ${formatFlops(peak)}`, colour: pipes.cube.colour,
        dots: false, points: [{x: peak / Math.max(...levels.map(({rate}) => rate)), y: peak}, {x: right, y: peak}]};
    const reaches = levels.flatMap(({name, colour, rate, intensity}) => {
        const roof = Math.min(peak, rate * (intensity ?? 0));
        return intensity === null ? [] : [{name, colour, intensity, roof}];
    });
    const areApart = Math.abs(Math.log2((levels[0].intensity ?? 0) / (levels[1].intensity ?? 0))) > 1.5;
    /** @type {Series[]} */
    const marks = reaches.flatMap(({name, colour, intensity, roof}) => [
        {name, colour, dashed: true, dots: false, points: [{x: intensity, y: reached}, {x: intensity, y: roof}]},
        {name: `Against ${name}`, colour, line: false, points: [{x: intensity, y: reached, marked: true,
            label: areApart ? name : "",
            note: `${format.percent(reached / roof)} of the roof above it`}]}]);
    const plot = linePlot({series: [...roofs, ceiling, ...marks],
        x: {label: "Operations for each byte moved", log: true, domain: [left, right]},
        y: {label: "FLOPS", log: true, format: format.si(""),
            domain: [Math.min(reached / 2.5, ...levels.map(({rate}) => left * rate)), peak * 1.8]}});
    plot.querySelector(".legend")?.replaceWith(legend([...roofs, ceiling].map(({name, colour = ""}) =>
        ({name, colour, line: true}))));
    const lowest = Math.min(peak, ...reaches.map(({roof}) => roof));
    return card("Roofline", `The dots are this kernel: ${formatFlops(reached)} while its cores run, ` +
        `${format.percent(reached / lowest)} of the lowest roof above them.`, plot);
}
