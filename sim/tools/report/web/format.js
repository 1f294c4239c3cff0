// Numbers for people, as base/units.h writes them. A figure that does not apply (null) is a dash.
"use strict";

/** @typedef {(value: number | null | undefined) => string} Format */

/**
 * @param {(value: number) => string} write
 * @returns {Format}
 */
function orDash(write) {
    return (value) => (typeof value === "number" && Number.isFinite(value) ? write(value) : "–");
}

/**
 * A half goes to the even digit, as it does in C++; JavaScript's own methods take it upward.
 * @type {(value: number, decimals: number) => string}
 */
function rounded(value, decimals) {
    // It matches an exact half after an even digit, and keeps the digits up to that one.
    const [, kept] = /^(.*[02468])\.?50{25}$/.exec(value.toFixed(decimals + 26)) ?? [];
    return kept ?? value.toFixed(decimals);
}

/**
 * "1.85", "27.0", "400"
 * @param {number} value
 */
function threeDigits(value) {
    return rounded(value, value < 9.995 ? 2 : value < 99.95 ? 1 : 0);
}

/**
 * @param {number} value
 * @param {number} step From one unit to the next
 * @param {string[]} units
 * @param {number} digits
 */
function inLargestUnit(value, step, units, digits) {
    let unit = 0;
    const size = () => Math.abs(step === 1000 ? Number(value.toPrecision(digits)) : value);
    for (; size() >= step && unit + 1 < units.length; ++unit) {
        value /= step;
    }
    const decimals = digits - 1 - Math.floor(Math.log10(Math.abs(value) || 1));
    return `${Number(rounded(value, Math.min(Math.max(0, decimals), 20)))} ${units[unit]}`.trim();
}

const format = {
    /** Microseconds: "480 ns", "7.478 µs" */
    time: orDash((us) =>
        (us < 0.9995 ? `${rounded(us * 1e3, 0)} ns` : inLargestUnit(Math.max(us, 1), 1000, ["µs", "ms", "s"], 4))),
    /** "1.5 KiB" */
    bytes: orDash((bytes) => inLargestUnit(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"], 4)),
    /** "1,234,567" */
    count: orDash((count) => Math.round(count).toLocaleString("en-US")),
    /** Three digits: "0.167", "1,230" */
    number: orDash((value) => value.toLocaleString("en-US", {maximumSignificantDigits: 3})),
    /** "1.85×", "0.0042×" */
    speedup: orDash((ratio) => `${ratio < 0.1 ? Number(ratio.toPrecision(2)) : threeDigits(ratio)}×`),
    /** A fraction: "75 %", with a decimal where rounding would make it look like none or all */
    percent: orDash((part) =>
        `${rounded(100 * part, (part > 0 && part < 0.01) || (part > 0.99 && part < 0.9995) ? 1 : 0)} %`),
    /** `format.si("B/s")(1.6e12)` is "1.6 TB/s" */
    si: (/** @type {string} */ unit) => orDash((value) => {
        const prefixes = ["p", "n", "µ", "m", "", "k", "M", "G", "T", "P"];
        let first = prefixes.indexOf("");
        for (; value > 0 && value < 0.9995 && first > 0; --first) {
            value *= 1000;
        }
        return inLargestUnit(value, 1000, prefixes.slice(first).map((prefix) => prefix + unit), 3);
    }),
    /** "1 block", "8 blocks" */
    plural: (/** @type {number} */ count, /** @type {string} */ noun) =>
        `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`,
};
