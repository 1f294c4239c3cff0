// What the timeline says of the thing under the pointer.
"use strict";

/**
 * @typedef {object} Account
 * @property {string} title
 * @property {Leaf[]} facts
 * @property {{role: string, operation: Operation}[]} lines A click goes to the first
 */

/** @type {(schedule: Schedule, begin: number, end: number) => string} */
function spanText({cyclesPerUs}, begin, end) {
    const cycles = cyclesPerUs ? ` (${format.plural(Math.round((end - begin) * cyclesPerUs), "cycle")})` : "";
    return `${format.time(end - begin)}${cycles}, from ${format.time(begin)}`;
}

/** @type {(schedule: Schedule, track: Track, index: number) => Account} */
function workAccount(schedule, track, index) {
    const operation = schedule.operations[track.codes[index]];
    const [begin, end] = [track.work.begins[index], track.work.ends[index]];
    const hasRate = end > begin && track.name !== hostLanes[0].name;
    return {title: operation.name, lines: [{role: "", operation}], facts: [
        `${track.group}, ${track.name}`, spanText(schedule, begin, end),
        operation.bytes > 0 && format.bytes(operation.bytes) +
            (hasRate ? ` at ${formatRate(operation.bytes / (end - begin) * 1e6)}` : ""),
        track.isCritical[index] && "On the critical path"]};
}

/** @type {(schedule: Schedule, track: Track, index: number) => Account} */
function stallAccount(schedule, track, index) {
    const cause = schedule.stallCauses[track.stallCauses[index]];
    const [reason, waiter, signal, work] = cause;
    const [begin, end] = [track.stalls.begins[index], track.stalls.ends[index]];
    const flag = track.flags.get(end);
    /** @type {[string, number][]} */
    const roles = [["Held up", waiter], ["Set by", signal], ["Waits on", work]];
    const what = awaitedIn(cause) ?? (flag ? `a flag from ${flag.from.name}` : `a ${reason}`);
    return {title: `${track.name} waits for ${what}`,
        facts: [`${track.group}: ${spanText(schedule, begin, end)}`,
            flag && `${flag.from.name}${flag.from.group === track.group ? "" : ` of ${flag.from.group}`} is done at ` +
                `${format.time(flag.set)}, and the wait ends ${format.time(flag.seen - flag.set)} later`,
            flag?.critical && "On the critical path"],
        lines: roles.filter(([, number]) => number >= 0)
            .map(([role, number]) => ({role, operation: schedule.operations[number]}))};
}

/**
 * For a time at which the pipe neither works nor stalls.
 * @type {(schedule: Schedule, track: Track, time: number) => Account}
 */
function idleAccount(schedule, {name, group, work, stalls, codes}, time) {
    const [nextWork, nextStall] = [work, stalls].map(({begins}) => d3.bisectRight(begins, time));
    const begin = Math.max(work.reaches[nextWork - 1] ?? 0, stalls.reaches[nextStall - 1] ?? 0);
    const end = Math.min(work.begins[nextWork] ?? schedule.duration, stalls.begins[nextStall] ?? schedule.duration);
    const hasMore = nextWork < codes.length;
    return {title: hasMore ? `${name} waits for the scalar unit to issue it something` : `${name} has no work left`,
        facts: [`${group}: ${spanText(schedule, begin, end)}`],
        lines: hasMore ? [{role: "Its next work", operation: schedule.operations[codes[nextWork]]}] : []};
}

/**
 * A stretch of the critical path: the work at this time, and the wait through which the path came to the pipe.
 * @type {(schedule: Schedule, track: Track, index: number, time: number) => Account}
 */
function stretchAccount(schedule, track, index, time) {
    const [begin, end] = [track.critical.begins[index], track.critical.ends[index]];
    const at = Math.min(Math.max(time, begin), end);
    const work = track.work.lastTouching(at, at, (one) => track.isCritical[one]);
    const stall = track.stalls.lastTouching(begin, at, (one) => track.stalls.ends[one] >= begin &&
        (track.stalls.begins[one] <= begin || work === undefined));
    const atWork = work === undefined ? []
        : [{role: "At work", operation: schedule.operations[track.codes[work]]}];
    const wait = stall === undefined ? undefined : stallAccount(schedule, track, stall);
    return {title: `The critical path, on ${track.name} of ${track.group}`,
        facts: [spanText(schedule, begin, end), stall !== undefined && `${wait?.title}: ` +
            spanText(schedule, track.stalls.begins[stall], track.stalls.ends[stall])],
        lines: [...atWork, ...wait?.lines ?? []]};
}

/** @type {(account: Account, write: (place: Place) => Content) => Content[]} The first is the title */
function accountLines({title, facts, lines}, write) {
    return [title, ...facts, ...lines.map(({role, operation}) => (role || operation.file) && element("span", {},
        role && `${role}: ${operation.name}${operation.file ? " at " : ""}`, operation.file && write(operation), " ",
        element("code", {}, sourceTextAt(operation))))];
}
