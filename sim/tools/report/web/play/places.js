// Places in the source: their names and their text.
"use strict";

/** @param {SourceFile[]} sources */
function linesByFile(sources) {
    return new Map(sources.map(({file, text}) => [file, text?.replace(/\n$/, "").split("\n")]));
}

/**
 * The user's line, then those of the library that it calls.
 * @param {Place} place
 * @returns {Place[]}
 */
function chainOf({file, line, calls = []}) {
    return [{file, line}, ...calls];
}

/**
 * The two ends of its chain.
 * @param {Place} place
 */
function endsOf(place) {
    return chainOf(place).filter((_, index, chain) => index === 0 || index === chain.length - 1);
}

/** @param {Place} place For maps of lines. Its calls do not count. */
function lineKey({file, line}) {
    return `${line} ${file}`;
}

/** @param {string} file */
function withoutFolders(file) {
    return file.slice(file.lastIndexOf("/") + 1);
}

/** @param {Place} place */
function placeName(place) {
    return endsOf(place).map(({file, line}) => `${withoutFolders(file)}:${line}`).join(" › ");
}

/** @param {BufferVariable} variable */
function variableName(variable) {
    return variable.name ??
        (variable.queue ? `queue ${variable.queue}` : variable.file ? placeName(variable) : "buffer");
}

/**
 * Colours comments, keywords and the names that are called, a line at a time.
 * @param {string} line
 */
function highlighted(line) {
    const keywords = "auto bool break case class const constexpr continue else for if inline namespace private " +
        "public return struct switch template typename using void while __aicore__ __global__ __gm__ __ubuf__";
    const marks = new RegExp(String.raw`(//.*|"[^"]*")|\b(${keywords.replace(/ /g, "|")})\b|\b([A-Z]\w*)(?=[(<])`);
    // `split` gives plain text and the three groups of a match in turn.
    const classes = [null, "comment", "keyword", "call"];
    return line.split(marks).map((part, index) =>
        part && (index % 4 === 0 ? part : element("span", {class: classes[index % 4]}, part)));
}
