// Follows the data through the local memories of one block's cores, by a liveness analysis of the addresses that
// their instructions touch. Each buffer is cut into cells at the edges of those touches. A cell holds data from the
// start of a write to the end of the last read before the next write. Loads of a tensor are numbered, and whatever is
// made from them carries the number of the newest.
"use strict";

/** By `Memory` */
const memoryKeys = ["gm", "ub", "l1", "l0a", "l0b", "l0c", "bias", "fixbuf"];

/**
 * @typedef {{memory: string, reads: boolean, writes: boolean, begin: number, end: number}} LocalTouch In bytes
 * @typedef {{slot: Slot, from: number, to: number}} Spot In shares of the slot
 * @typedef {{number: number, loaded: number}} Tile `loaded` is when its load began
 * @typedef {{hit: number, miss: number}} CacheOutcome In bytes
 *
 * @typedef {object} Route What instructions with one footprint on one core have in common
 * @property {Spot[]} sources
 * @property {Spot[]} targets
 * @property {boolean} loads From global memory
 * @property {boolean} stores
 * @property {number} tensor
 * @property {CacheOutcome} reads
 * @property {CacheOutcome} writes
 *
 * @typedef {{track: Track, begin: number, end: number, operation: Operation, route: Route, tile?: Tile}} Move
 *
 * @typedef {{from: number, to: number, tile?: Tile, state: string, move?: Move}} Part Of a slot, at one moment
 *
 * @typedef {object} Holding What one write leaves in a cell
 * @property {number} begin
 * @property {number} end
 * @property {Move} writer
 * @property {Spot} [filled] If the cell was empty before
 * @property {Move} [reader] The last
 * @property {Spot} [emptied] If the cell is empty after that
 */

/** @type {(move: {begin: number, end: number}, time: number) => number} */
function progressOf({begin, end}, time) {
    return Math.min(1, (time - begin) / (end - begin));
}

/**
 * The indices of those that have begun and not ended, earliest first.
 * @type {(spans: Spans, time: number) => number[]}
 */
function underWay(spans, time) {
    const [first, end] = spans.within(time, time);
    return d3.range(first, end).filter((/** @type {number} */ index) => spans.ends[index] > time);
}

/** @type {(route: Route, part: Spot) => boolean} */
function readsPart({sources}, {slot, from, to}) {
    return sources.some((spot) => spot.slot === slot && spot.from < to && from < spot.to);
}

/**
 * A track that was cut short while it rested lacks nothing until it is busy again.
 * @type {(track: Track, duration: number) => number}
 */
function wholeUntil({until, shares}, duration) {
    const slice = duration / shares.length;
    const next = shares.findIndex((share, index) => share > 0 && (index + 1) * slice > until);
    return next < 0 ? until : Math.max(until, next * slice);
}

/** A sum over time, kept as running totals, so that a binary search gives it at any moment. */
class Tally {
    constructor() {
        /** @type {number[]} */
        this.times = [];
        this.sums = [0];
    }

    /** @type {(time: number, amount: number) => void} In the order of time */
    add(time, amount) {
        if (amount > 0) {
            this.sums.push(this.sums[this.times.length] + amount);
            this.times.push(time);
        }
    }

    /** @param {number} time */
    at(time) {
        return this.sums[d3.bisectRight(this.times, time)];
    }
}

/**
 * @typedef {object} Recording A launch as a page holds it
 * @property {PackedSchedule} packed
 * @property {Schedule} schedule
 * @property {Record<string, BufferUse>} buffers
 * @property {ReturnType<typeof linesByFile>} lines
 */

class Flow {
    /**
     * @param {Recording} recording
     * @param {number} rank Of the cores
     */
    constructor(recording, rank) {
        this.recording = recording;
        this.cores = recording.schedule.groups.filter((group) => group.rank === rank);
        this.tracks = this.cores.flatMap((core) => core.tracks);
        /** The page lacks what begins later */
        this.until = Math.min(...this.tracks.map((track) => wholeUntil(track, recording.schedule.duration)));
        const busiest = this.tracks[indexOfLargest(this.tracks.map(({work}) => work.total))];
        /** The tracks that are worth a step or a lane: a scalar unit's only if it works longest */
        this.workers = this.tracks.filter((track) => (track.pipe !== "scalar" && track.codes.length > 0) ||
            track === busiest);
        /** @type {Map<Group, Map<string, Slot[]>>} */
        this.memories = new Map(this.cores.map((core) => [core, new Map()]));
        const routes = this.findRoutes();
        /** @type {Map<Track, (Move | undefined)[]>} For each span of work */
        this.moves = new Map(this.cores.flatMap((core, place) => core.tracks.map((track) => [track,
            track.footprints.map((footprint, index) => {
                const route = routes[place].get(footprint);
                return route && {track, begin: track.work.begins[index], end: track.work.ends[index], route,
                    operation: recording.schedule.operations[track.codes[index]]};
            })])));
        const moves = /** @type {Move[]} */ ([...this.moves.values()].flat().filter(Boolean));
        this.follow(moves.sort((a, b) => a.begin - b.begin));

        this.l2 = {reads: {hit: new Tally(), miss: new Tally()}, writes: {hit: new Tally(), miss: new Tally()}};
        /** @type {Map<number, Tally>} The bytes that have been copied, by tensor */
        this.copied = new Map();
        for (const {end, operation, route} of moves.sort((a, b) => a.end - b.end)) {
            for (const way of /** @type {const} */ (["reads", "writes"])) {
                this.l2[way].hit.add(end, route[way].hit);
                this.l2[way].miss.add(end, route[way].miss);
            }
            if (route.tensor >= 0) {
                const tally = this.copied.get(route.tensor) ?? new Tally();
                this.copied.set(route.tensor, tally);
                tally.add(end, operation.bytes);
            }
        }
    }

    /**
     * Whose memory it is: a Cube core may write to the UB of one Vector core or of both, and they to its L1.
     * @type {(core: Group, memory: string, subBlock: number) => Group[]}
     */
    ownersOf(core, memory, subBlock) {
        const bothSubBlocks = 2;
        const [first, ...vectors] = this.cores;
        return memory !== "ub" ? [first] : core !== first || vectors.length === 0 ? [core]
            : vectors.filter((_, place) => subBlock === place || subBlock === bothSubBlocks);
    }

    /** Makes the slots. Gives each core's routes, by footprint. */
    findRoutes() {
        const {packed, buffers} = this.recording;
        const [headLength, blockBytes] = [6, 32];
        /** @type {{owner: Group, touch: LocalTouch, route: Route}[]} */
        const uses = [];
        const routes = this.cores.map((core) => new Map([...new Set(core.tracks.flatMap((track) => track.footprints))]
            .filter((footprint) => footprint >= 0).map((footprint) => {
                const numbers = packed.footprints[footprint];
                const [tensor, subBlock, readHit, readMiss, writeHit, writeMiss] = numbers;
                /** @type {Route} */
                const route = {sources: [], targets: [], loads: false, stores: false, tensor,
                    reads: {hit: readHit, miss: readMiss}, writes: {hit: writeHit, miss: writeMiss}};
                for (let at = headLength; at < numbers.length; at += 3) {
                    const [code, offset, size] = numbers.slice(at, at + 3);
                    const touch = {memory: memoryKeys[code >> 2], reads: (code & 1) !== 0, writes: (code & 2) !== 0,
                        begin: offset * blockBytes, end: (offset + size) * blockBytes};
                    if (touch.memory === "gm") {
                        route[touch.writes ? "stores" : "loads"] = true;
                    } else {
                        this.ownersOf(core, touch.memory, subBlock)
                            .forEach((owner) => uses.push({owner, touch, route}));
                    }
                }
                return [footprint, route];
            })));
        for (const [core, memories] of this.memories) {
            for (const memory of memoryKeys) {
                const own = uses.filter(({owner, touch}) => owner === core && touch.memory === memory);
                const slots = slotsOf(memory, own.map(({touch}) => touch), buffers[memory]);
                memories.set(memory, slots);
                for (const {touch, route} of own) {
                    const spots = slots.filter(({begin, end}) => begin < touch.end && touch.begin < end)
                        .map((slot) => slot.spotOf(touch));
                    route.sources.push(...touch.reads ? spots : []);
                    route.targets.push(...touch.writes ? spots : []);
                }
            }
        }
        return routes;
    }

    /**
     * The liveness analysis. A read makes its cells' holdings last until it ends, and a write starts new ones.
     * @param {Move[]} moves In the order of their begins
     */
    follow(moves) {
        /** @type {Map<string, number>} By core and tensor */
        const loads = new Map();
        for (const move of moves) {
            const {track, begin, end, route} = move;
            if (route.loads) {
                const key = `${track.group} ${route.tensor}`;
                move.tile = {number: (loads.get(key) ?? 0) + 1, loaded: begin};
                loads.set(key, move.tile.number);
            }
            for (const spot of route.sources) {
                for (const holdings of spot.slot.cellsIn(spot)) {
                    const last = holdings[holdings.length - 1];
                    if (last) {
                        Object.assign(last, {end: Math.max(last.end, end), reader: move, emptied: spot});
                        move.tile = (last.writer.tile?.loaded ?? -1) > (move.tile?.loaded ?? -1) ? last.writer.tile
                            : move.tile;
                    }
                }
            }
            for (const spot of route.targets) {
                const isRead = readsPart(route, spot);
                for (const holdings of spot.slot.cellsIn(spot)) {
                    const last = holdings[holdings.length - 1];
                    // A strided write leaves the bytes in its gaps. So a write over unread data adds to them.
                    const adds = last !== undefined && (last.reader ?? move) === move;
                    if (adds) {
                        Object.assign(last, {end: Math.max(last.end, begin), emptied: undefined});
                    }
                    holdings.push({begin, end, writer: move, filled: adds || isRead ? undefined : spot});
                }
            }
        }
        // What the page has left out may still read the last data.
        for (const holdings of this.until < Infinity ? this.slots.flatMap(({cells}) => cells) : []) {
            Object.assign(holdings[holdings.length - 1] ?? {}, {end: Infinity, emptied: undefined});
        }
    }

    get slots() {
        return [...this.memories.values()].flatMap((memories) => [...memories.values()].flat());
    }

    /** @param {number} time */
    movesAt(time) {
        return [...this.moves].flatMap(([track, moves]) =>
            underWay(track.work, time).flatMap((index) => moves[index] ?? []));
    }

    /**
     * The median length of a copy to or from global memory, or failing that of any work; and the time for each copy.
     * @returns {{length: number, period: number}}
     */
    get rhythm() {
        const copies = [...this.moves.values()].flat().flatMap((move) =>
            (move?.route.loads || move?.route.stores ? [move.end - move.begin] : []));
        const lengths = copies.length > 0 ? copies
            : this.workers.flatMap(({work}) => work.ends.map((end, index) => end - work.begins[index]));
        const time = Math.min(this.until, this.recording.schedule.duration);
        return {length: d3.median(lengths) ?? 0, period: copies.length > 0 ? time / copies.length : 0};
    }
}
