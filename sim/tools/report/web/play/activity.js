// What a pipe does at one moment, in a few words.
"use strict";

/**
 * @typedef {object} Activity
 * @property {"works" | "waits" | "idle"} state
 * @property {string} text
 * @property {Operation} [operation] That it runs, or that is held up
 */

/** The name of the scalar unit's work between instructions */
const scalarCode = "scalar code";

/** @type {Record<string, string>} By the names in HardEvent */
const flagSetters = {S: "Scalar", V: "Vector", M: "Cube", FIX: "FixPipe"};

/**
 * What a pipe waits for, unless that is a flag.
 * @param {Schedule["stallCauses"][0]} cause
 * @returns {string | undefined}
 */
function awaitedIn([reason, waiter, , , pipe]) {
    /** @type {Record<string, string>} By the reasons of "Pipes and stalls" */
    const awaited = {
        "block start": "its block to start", "a full queue": `room in ${pipes[pipe].name}'s queue`,
        "another core": "another core",
        "barrier or end of block": waiter < 0 ? "the block's work to end" : "earlier work to end, at a barrier",
        "scalar wait": "an earlier result", "Vector start-up": "its mask to be set",
        "shared scalar unit": "the other unit's code", "instruction fetch": "its code to be fetched",
        "UB in use": "the Vector unit to leave UB"};
    return awaited[reason];
}

/** @type {(flow: Flow, track: Track, cause: Schedule["stallCauses"][0]) => string} */
function awaitedBy({recording: {schedule, buffers}, cores}, track, cause) {
    const [reason, , , work, , queue, awaitsFreeBuffer] = cause;
    const [, key] = /^flag from (\w+)$/.exec(reason) ?? [];
    if (!key) {
        return awaitedIn(cause) ?? `a ${reason}`;
    }
    const setter = flagSetters[key] ?? key;
    // Each core counts its own queues from 1.
    const isOwn = (/** @type {string} */ memory) =>
        cores.length === 1 || (memory === "ub") === track.group.startsWith("Vector");
    const variable = Object.entries(buffers).flatMap(([memory, use]) => (isOwn(memory) ? use.variables : []))
        .find((one) => one.queue === queue);
    return variable ? `${setter} to ${awaitsFreeBuffer ? "free" : "fill"} ‘${variableName(variable)}’`
        : work >= 0 ? `${schedule.operations[work].name} on ${setter}` : `a flag from ${setter}`;
}

/** @param {Tile} [tile] */
function tileName(tile) {
    return tile ? `#${tile.number}` : "";
}

/**
 * Of instructions that overlap it names the newest, since the earlier ones only wait out their latency.
 * @type {(flow: Flow, track: Track, time: number) => Activity}
 */
function activityOf(flow, track, time) {
    const {schedule: {operations, stallCauses}, packed: {tensors}} = flow.recording;
    const [index, ...earlier] = underWay(track.work, time).reverse();
    if (index !== undefined) {
        const operation = operations[track.codes[index]];
        const move = flow.moves.get(track)?.[index];
        const what = [operation.name === scalarCode ? "runs the kernel's C++" : operation.name,
            move && tensors[move.route.tensor]?.name, tileName(move?.tile)];
        const amount = operation.bytes > 0 ? `, ${format.bytes(operation.bytes).replace(" ", "\u00a0")}` : "";
        const others = amount && earlier.length > 0 ? ` (+${earlier.length}\u00a0more)` : "";
        return {state: "works", operation, text: what.filter(Boolean).join(" ") + amount + others};
    }
    const [stall] = underWay(track.stalls, time);
    if (stall !== undefined) {
        const cause = stallCauses[track.stallCauses[stall]];
        return {state: "waits", operation: operations[cause[1]], text: `waits for ${awaitedBy(flow, track, cause)}`};
    }
    const hasMore = d3.bisectRight(track.work.begins, time) < track.codes.length;
    return {state: "idle", text: !hasMore ? (track.until < Infinity ? "waits" : "has no work left")
        : track.pipe === "scalar" ? "waits for a block" : "waits for an instruction"};
}
