// The tensors in global memory, and the maps of local memory.
"use strict";

/** @param {Launch} launch */
function tensorsCard({tensors}) {
    const note = "Reading more than a tensor's size from DRAM means that L2 lost it on the way, or was bypassed.";
    return tensors.length === 0 ? null : card("Tensors", note, table([
        {title: "Name", value: (tensor) => tensor.name},
        {title: "Size", value: (tensor) => tensor.size_bytes, format: format.bytes},
        {title: "Read", value: (tensor) => tensor.read_bytes || null, format: format.bytes},
        {title: "Read hits in L2", value: (tensor) => tensor.read_hit_rate, format: format.percent},
        {title: "From DRAM", value: (tensor) => tensor.dram_read_bytes || null, format: format.bytes},
        {title: "Written", value: (tensor) => tensor.write_bytes || null, format: format.bytes},
        {title: "Write hits in L2", value: (tensor) => tensor.write_hit_rate, format: format.percent},
        {title: "Energy", value: (tensor) => tensor.energy_j, format: formatEnergy},
    ], tensors, {sortable: true}));
}

/**
 * Hues a golden angle apart never repeat, and neighbours differ most.
 * @param {number} index
 */
function variableColour(index) {
    return String(d3.hcl(275 + 137.508 * index, 58, [46, 58, 38][index % 3]));
}

/** @type {(key: string, use: Launch["buffers"][string], source: SourceView) => Content} */
function bufferMap(key, {used_bytes: used, size_bytes: size, pieces, variables}, source) {
    const mostLanes = 6;
    /** @type {{end: number, node: HTMLElement}[]} Pieces that overlap go one below the other */
    const lanes = [];
    let hidden = 0;
    /** @type {(offset: number, bytes: number, colour: string) => string} */
    const placed = (offset, bytes, colour) =>
        `left:${100 * offset / size}%;width:${100 * bytes / size}%;background:${colour}`;
    for (const {variable: number, ...piece} of pieces) {
        // Pieces come by offset, and each takes the first lane that has ended before it.
        let lane = lanes.find(({end}) => end <= piece.offset_bytes);
        if (number === null || (!lane && lanes.length === mostLanes)) {
            hidden += number === null ? 0 : 1;
            continue;
        }
        lane = lane ?? lanes[lanes.push({end: 0, node: element("div", {class: "map"})}) - 1];
        lane.end = piece.offset_bytes + piece.bytes;
        const label = format.bytes(piece.bytes);
        lane.node.append(element("i", {class: "clickable",
            style: placed(piece.offset_bytes, piece.bytes, variableColour(number)), click: () => source.reveal(piece),
            ...tooltip.of(variableName(variables[number]), `${label} at 0x${piece.offset_bytes.toString(16)}`,
                piece.file && placeName(piece))},
        piece.bytes / size > 0.016 * label.length && label));
    }
    return [element("h3", {}, memoryName(key), element("span", {class: "note"},
        ` ${format.bytes(used)} of ${format.bytes(size)}`, hidden > 0 && `; ${hidden} more overlap, and are left out`,
        lanes.length > 1 && "; buffers below others share their bytes")),
    lanes.length > 0 ? lanes.map(({node}) => node)
        : element("div", {class: "map"}, element("i", {style: placed(0, used, neutralColour)})),
    element("div", {class: "legend"}, variables.map((variable, number) => element("span",
        {class: "clickable", title: variable.file && placeName(variable), click: () => source.reveal(variable)},
        element("i", {style: `background:${variableColour(number)}`}), `${variableName(variable)} ` +
        `(${format.bytes(variable.bytes)}${variable.pieces > 1 ? ` in ${variable.pieces} buffers` : ""})`)))];
}

/** @type {(launch: Launch, source: SourceView) => HTMLElement | null} */
function buffersCard({buffers, simt}, source) {
    const note = "The buffers of the block that uses most. " + (simt ? "The threads' data cache comes out of the rest."
        : "Spare room allows larger tiles, or another buffer in a queue.");
    return Object.keys(buffers).length === 0 ? null
        : card("Local memory", note, ...Object.entries(buffers).map(([key, use]) => bufferMap(key, use, source)));
}
