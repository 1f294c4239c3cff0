// Where in a schedule to look: when the page opens, and for a line of the source.
"use strict";

/**
 * A window in the middle of a long run, in which the instructions of the open cores can be told apart.
 * @param {Schedule} schedule
 */
function closeUpOf({groups, duration}) {
    const [mostWhole, mostClose] = [160, 40];
    const open = groups.filter((group) => group.open).flatMap((group) => group.tracks);
    const working = open.filter((track) => track.name !== pipes.scalar.name);
    const [{begins} = new Spans()] = (working.length > 0 ? working : open).map((track) => track.work)
        .sort((a, b) => b.begins.length - a.begins.length);
    if (begins.length <= mostWhole) {
        return [0, duration];
    }
    const first = (begins.length - mostClose) >> 1;
    return [begins[first], begins[first + mostClose]];
}

/** @type {(operation: Operation, place: Place) => boolean} */
function runsLine(operation, {file, line}) {
    return [operation, ...operation.thread_lines ?? []].flatMap(chainOf)
        .some((own) => own.line === line && own.file === file);
}

/**
 * The best place to show some operations: on a pipe rather than in a wait or in scalar code, then on an open core,
 * then nearest to the time.
 * @param {Schedule} schedule
 * @param {boolean[]} wanted By operation
 * @param {number} time
 */
function nearestRun({groups, stallCauses}, wanted, time) {
    /** @type {{rank: number, distance: number, group: Group, track: Track, spans: Spans, index: number} | undefined} */
    let best;
    const wantedCauses = stallCauses.map(([, waiter, signal]) => wanted[waiter] || wanted[signal]);
    for (const group of groups) {
        for (const track of group.tracks) {
            /** @type {(spans: Spans, index: number, tier: number) => void} */
            const consider = (spans, index, tier) => {
                const rank = 2 * tier + (group.open ? 0 : 1);
                const distance = Math.max(0, spans.begins[index] - time, time - spans.ends[index]);
                if (!best || (rank - best.rank || distance - best.distance) < 0) {
                    best = {rank, distance, group, track, spans, index};
                }
            };
            const tier = track.name === pipes.scalar.name ? 2 : 0;
            track.codes.forEach((code, index) => wanted[code] && consider(track.work, index, tier));
            track.stallCauses.forEach((cause, index) => wantedCauses[cause] && consider(track.stalls, index, 1));
        }
    }
    return best;
}
