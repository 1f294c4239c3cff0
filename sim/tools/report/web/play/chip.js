// The parts of the chip, with one name and one colour all over the page.
"use strict";

/** @type {Record<string, {name: string, colour: string}>} In the order that data flows */
const pipes = {
    scalar: {name: "Scalar", colour: "#8791a3"},
    mte2: {name: "MTE2", colour: "#2f6fde"},
    mte1: {name: "MTE1", colour: "#129bb5"},
    cube: {name: "Cube", colour: "#1f9d6b"},
    vector: {name: "Vector", colour: "#1f9d6b"},
    fixpipe: {name: "FixPipe", colour: "#e0831a"},
    mte3: {name: "MTE3", colour: "#9159d1"},
};
const criticalColour = "#e11d48";
const neutralColour = "var(--neutral)";
const stallColour = "var(--stall)";
const formatRate = format.si("B/s");
const formatFlops = format.si("FLOPS");

/** @param {string} key Of a memory: "l0a" */
function memoryName(key) {
    return {bias: "Bias", fixbuf: "FixBuf"}[key] ?? key.toUpperCase();
}

/** @param {string} key Of a path: "gm_to_ub" */
function pathName(key) {
    return key.split("_to_").map(memoryName).join(" to ");
}

/**
 * That of the pipe which a cause or a reason names, if it names one.
 * @param {string} cause
 */
function colourOfCause(cause) {
    const marks = {scalar: /scalar|issue|library|\bS$/, mte2: /MTE2/, mte1: /MTE1/, cube: /Cube|\bM$/,
        vector: /Vector|bank|thread|\bV$/, fixpipe: /FixPipe|FIX/, mte3: /MTE3/};
    const pipe = Object.entries(marks).find(([, mark]) => mark.test(cause));
    return pipe ? pipes[pipe[0]].colour : neutralColour;
}
