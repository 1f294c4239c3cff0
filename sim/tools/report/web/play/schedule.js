// Unpacks a launch's schedule (see data.d.ts) into the tracks that timelines and players draw. Times are in
// microseconds.
"use strict";

/**
 * Spans in the order of their begins. They may overlap, so their ends are in no order. The running maximum of the ends
 * is, and so two binary searches find all that touch a window.
 */
class Spans {
    constructor() {
        /** @type {number[]} */
        this.begins = [];
        /** @type {number[]} */
        this.ends = [];
        /** @type {number[]} The latest end so far */
        this.reaches = [];
    }

    /** @type {(begin: number, end: number) => void} */
    add(begin, end) {
        this.reaches.push(Math.max(end, this.reaches[this.reaches.length - 1] ?? 0));
        this.begins.push(begin);
        this.ends.push(end);
    }

    /** The sum of their lengths */
    get total() {
        return d3.sum(this.ends) - d3.sum(this.begins);
    }

    /**
     * The first index that may touch the window, and the one after the last.
     * @type {(from: number, to: number) => number[]}
     */
    within(from, to) {
        return [d3.bisectLeft(this.reaches, from), d3.bisectRight(this.begins, to)];
    }

    /** @type {(from: number, to: number, wanted?: (index: number) => boolean) => number | undefined} */
    lastTouching(from, to, wanted = () => true) {
        const [first, end] = this.within(from, to);
        for (let index = end - 1; index >= first; --index) {
            if (this.ends[index] >= from && wanted(index)) {
                return index;
            }
        }
        return undefined;
    }
}

/** One row of a timeline: a pipe of a core, or a lane of the host. */
class Track {
    /**
     * @param {string} name
     * @param {string} colour
     * @param {string} group
     */
    constructor(name, colour, group) {
        this.name = name;
        this.colour = colour;
        this.group = group;
        /** A key of `pipes`, unless it is the host's */
        this.pipe = "";
        /** Tracks of the cores that run one block share it. 0 has most of the critical path. */
        this.rank = 0;
        this.work = new Spans();
        /** @type {number[]} For each span of work: the index of its operation */
        this.codes = [];
        /** @type {boolean[]} For each span of work, unless it is the host's */
        this.isCritical = [];
        /** @type {number[]} For each span of work, if any has one */
        this.footprints = [];
        this.stalls = new Spans();
        /** @type {number[]} For each stall */
        this.stallCauses = [];
        /** @type {Map<number, Flag>} Those that end a stall here, by when they do */
        this.flags = new Map();
        this.critical = new Spans();
        /** From here on there are only `shares`: how busy each equal slice of the whole time is. */
        this.until = Infinity;
        /** @type {number[]} */
        this.shares = [];
    }
}

/**
 * @typedef {Place & {name: string, bytes: number, thread_lines?: Place[]}} Operation
 * @typedef {{name: string, tracks: Track[], open: boolean, rank?: number}} Group
 * @typedef {{from: Track, to: Track, set: number, seen: number, critical: boolean}} Flag
 *
 * @typedef {object} Schedule
 * @property {number} duration
 * @property {number} [cyclesPerUs]
 * @property {Operation[]} operations
 * @property {PackedSchedule["stall_causes"]} stallCauses
 * @property {Group[]} groups
 * @property {Flag[]} flags
 * @property {Spans} path
 * @property {Track[]} pathTracks For each stretch of the path
 * @property {PackedSchedule["bandwidth"]} bandwidth
 */

/**
 * The cores with most of the critical path come first, and are open. A Cube core brings its Vector cores.
 * @param {Track[]} tracks
 * @returns {Group[]}
 */
function groupsOf(tracks) {
    /** @type {Group[]} */
    const groups = [];
    for (const track of tracks) {
        if (groups[groups.length - 1]?.name !== track.group) {
            groups.push({name: track.group, tracks: [], open: false, rank: track.rank});
        }
        if (track.codes.length > 0 || track.critical.begins.length > 0 || track.shares.some((share) => share > 0)) {
            groups[groups.length - 1].tracks.push(track);
        }
    }
    /** @type {(one: Group) => number} */
    const criticalTime = (one) => d3.sum(one.tracks.map(({critical}) => critical.total));
    const first = groups.filter((group) => group.rank === 0);
    // Of two Vector cores that do the same, one is enough.
    const vectors = first.slice(1).sort((a, b) => criticalTime(b) - criticalTime(a));
    first.forEach((one, place) => (one.open = place === 0 || criticalTime(one) > 0 || one === vectors[0]));
    return [...first, ...groups.filter((group) => group.rank !== 0)];
}

/**
 * @param {PackedSchedule} packed
 * @returns {Schedule}
 */
function unpackSchedule(packed) {
    const perUs = packed.cycles_per_us;
    /** @type {(list: number[], spans: Spans) => number[]} Gives the third number of each */
    const unpackSpans = (list, spans) => {
        const codes = [];
        for (let at = 0, time = 0; at < list.length; at += 3) {
            const begin = time + list[at];
            time = begin + list[at + 1];
            spans.add(begin / perUs, time / perUs);
            codes.push(list[at + 2]);
        }
        return codes;
    };
    const tracks = packed.tracks.map(({core, pipe, rank, work, footprints, stalls, until, busy}) => {
        const track = new Track(pipes[pipe].name, pipes[pipe].colour, core);
        Object.assign(track, {pipe, rank, footprints});
        const packedCodes = unpackSpans(work, track.work);
        track.codes = packedCodes.map((code) => code >> 1);
        track.isCritical = packedCodes.map((code) => (code & 1) === 1);
        track.stallCauses = unpackSpans(stalls, track.stalls);
        track.until = (until ?? Infinity) / perUs;
        track.shares = Array.from(busy, (letter) => (letter.charCodeAt(0) - "a".charCodeAt(0)) / 25);
        return track;
    });

    const flags = [];
    for (let at = 0, time = 0, list = packed.dependencies; at < list.length; at += 4) {
        time += list[at + 2];
        flags.push({from: tracks[list[at]], to: tracks[list[at] + (list[at + 1] >> 1)], set: time / perUs,
            seen: (time + list[at + 3]) / perUs, critical: (list[at + 1] & 1) === 1});
    }

    flags.forEach((flag) => flag.to.flags.set(flag.seen, flag));

    const path = new Spans();
    const pathTracks = [];
    for (let at = 0, time = 0, list = packed.critical_path; at < list.length; at += 3) {
        const begin = time + list[at + 1];
        time = begin + list[at + 2];
        path.add(begin / perUs, time / perUs);
        pathTracks.push(tracks[list[at]]);
        tracks[list[at]].critical.add(begin / perUs, time / perUs);
    }

    const operations = [];
    for (let at = 0, list = packed.operations; at < list.length; at += 2) {
        operations.push({...packed.places[list[at]], bytes: list[at + 1]});
    }
    return {duration: Math.max(packed.duration, 1) / perUs, cyclesPerUs: perUs, operations, groups: groupsOf(tracks),
        stallCauses: packed.stall_causes, flags, path, pathTracks, bandwidth: packed.bandwidth};
}
