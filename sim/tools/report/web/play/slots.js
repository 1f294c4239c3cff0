// The boxes that a local memory is drawn as. A slot is cut into cells at the edges of the ranges that instructions
// touch, so that each instruction covers whole cells. flow.js fills each cell with a list of what it holds and when,
// and a binary search in those lists gives the slot's picture at any moment.
"use strict";

/** A buffer, or a range of addresses that lies in none. */
class Slot {
    /**
     * @param {string} memory
     * @param {{name: string, begin: number, end: number}} range
     */
    constructor(memory, {name, begin, end}) {
        this.memory = memory;
        this.name = name;
        this.begin = begin;
        this.end = end;
        /** The edges of its cells */
        this.cuts = [0, 1];
        /** @type {Holding[][]} By cell, in the order of time */
        this.cells = [[]];
    }

    /**
     * Cuts the slot at the edges of a touch, to the nearest 64th. A finer cut would not show, and would cost time.
     * @param {LocalTouch} touch
     * @returns {Spot}
     */
    spotOf({begin, end}) {
        const steps = 64;
        const [from, to] = [begin, end].map((address) =>
            Math.round(steps * Math.min(1, Math.max(0, (address - this.begin) / (this.end - this.begin)))));
        const first = Math.min(from, steps - 1);
        const spot = {slot: this, from: first / steps, to: Math.max(to, first + 1) / steps};
        for (const cut of [spot.from, spot.to].filter((one) => !this.cuts.includes(one))) {
            this.cuts.splice(d3.bisect(this.cuts, cut), 0, cut);
            this.cells.push([]);
        }
        return spot;
    }

    /** @param {Spot} spot */
    cellsIn({from, to}) {
        return this.cells.slice(this.cuts.indexOf(from), this.cuts.indexOf(to));
    }

    /**
     * The parts that hold data, each with the instruction that is at work on it.
     * @param {number} time
     * @param {Move[]} moves Those under way
     */
    partsAt(time, moves) {
        const {right} = d3.bisector((/** @type {Holding} */ holding) => holding.begin);
        /** @type {(spot: Spot, move: Move) => number} */
        const frontOf = ({from, to}, move) => from + (to - from) * progressOf(move, time);
        /** @type {(holding: Holding | undefined, from: number, to: number) => Part[]} */
        const partsOf = (holding, from, to) => {
            if (!holding || holding.end <= time) {
                return [];
            }
            const {writer, filled, reader, emptied} = holding;
            const part = {from, to, tile: writer.tile, state: "in use", move: writer};
            if (writer.end > time) {
                return [filled ? {...part, state: "filling", to: Math.min(to, frontOf(filled, writer))} : part];
            }
            if (reader && emptied && reader.begin <= time) {
                return [{...part, state: "emptying", move: reader, from: Math.max(from, frontOf(emptied, reader))}];
            }
            const move = moves.find(({route}) => readsPart(route, {slot: this, from, to}));
            return [{...part, state: move ? "in use" : "full", move}];
        };
        return this.cells.flatMap((holdings, cell) => {
            const newest = right(holdings, time) - 1;
            const [from, to] = this.cuts.slice(cell, cell + 2);
            const parts = partsOf(holdings[newest], from, to);
            // With the unit flag, the Cube fills L0C while FixPipe still empties it.
            return parts[0]?.state !== "filling" ? parts
                : [...parts, ...partsOf(holdings[newest - 1], Math.max(from, parts[0].to), to)];
        });
    }
}

/**
 * The buffers that are touched, then the touched ranges outside them.
 * @type {(memory: string, touches: LocalTouch[], use?: BufferUse) => Slot[]}
 */
function slotsOf(memory, touches, use) {
    const [mostRanges, mostSlots] = [12, 48];
    /** @type {(a: {begin: number, end: number}, b: {begin: number, end: number}) => boolean} */
    const overlap = (a, b) => a.begin < b.end && b.begin < a.end;
    /** @type {(ranges: {begin: number, end: number}[], gap: number) => ConstructorParameters<typeof Slot>[1][]} */
    const joined = (ranges, gap) => {
        const all = [];
        for (const {begin, end} of [...ranges].sort((a, b) => a.begin - b.begin)) {
            if (all.length === 0 || begin >= all[all.length - 1].end + gap) {
                all.push({name: `0x${begin.toString(16)}`, begin, end});
            }
            all[all.length - 1].end = Math.max(all[all.length - 1].end, end);
        }
        return all;
    };
    /** @param {BufferVariable} one A file's name would leave no room for the rest */
    const nameOf = (one) => (one.name || one.queue || !one.file ? variableName(one) : `line ${one.line}`);
    const touched = joined(touches, 0);
    const buffers = (use?.pieces ?? []).flatMap(({variable, offset_bytes: begin, bytes}) =>
        (use && variable !== null ? [{name: nameOf(use.variables[variable]), begin, end: begin + bytes}] : []))
        .filter((buffer) => touched.some((range) => overlap(range, buffer)));
    const outside = touches.filter((touch) => !buffers.some((buffer) => overlap(touch, buffer)));
    // Ranges that overlap are joined. If too many remain, so are those that touch, and at last all.
    const ranges = [0, 1, Infinity].map((gap) => joined(outside, gap)).find(({length}) => length <= mostRanges) ?? [];
    return (buffers.length > mostSlots ? joined(touches, Infinity) : [...buffers, ...ranges])
        .map((range) => new Slot(memory, range));
}
