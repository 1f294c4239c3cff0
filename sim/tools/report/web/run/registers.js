// How the instructions of vector functions ran at each line.
"use strict";

/** @type {(registers: Registers, source: SourceView) => HTMLElement} */
function registersCard(registers, source) {
    const note = `${format.plural(registers.calls, "call")} of ` +
        `${format.plural(Math.floor(registers.cycles / registers.calls), "cycle")} on average, at ` +
        `${registers.instructions_per_cycle.toFixed(2)} instructions a cycle. ` +
        "A stall is the mean number of cycles that one instruction waits.";
    return card("Vector functions", note, table([
        {title: "Line", value: placeName},
        {title: "Instructions", value: (line) => line.instructions, format: format.count},
        {title: "Stall for an operand", value: (line) => line.operand_stall, format: format.number},
        {title: "For a unit", value: (line) => line.unit_stall, format: format.number},
        {title: "At a barrier", value: (line) => line.barrier_stall, format: format.number},
        {title: "Spills", value: (line) => line.spills, format: format.count},
    ], registers.lines, {sortable: true, click: (line) => source.reveal(line)}));
}
