// The source with the time of each line, and links to it.
"use strict";

const sourceLines = linesByFile(davsim.data.sources);

/**
 * The text of the line at which it happened.
 * @param {Place} place
 */
function sourceTextAt(place) {
    const [{file, line}] = chainOf(place).slice(-1);
    return sourceLines.get(file)?.[line - 1]?.trim().slice(0, 200);
}

/**
 * A long name without its namespaces, and without the arguments of its template arguments.
 * @param {string} name
 */
function kernelName(name) {
    if (name.length <= 80) {
        return name;
    }
    let depth = 0;
    return [...name.replace(/\w+::/g, "")].map((mark) => {
        depth += Number(mark === "<") - Number(mark === ">");
        return depth < 2 ? mark : depth === 2 && mark === "<" ? "<…" : "";
    }).join("").replace(/ >/g, ">");
}

/**
 * Each line's time, with that of all that it calls in a library.
 * @param {LineTime[]} lines
 */
function timesWithCalls(lines) {
    /** @type {Map<string, LineTime>} */
    const times = new Map();
    for (const part of lines.filter((line) => line.file)) {
        // A line that stands twice in one chain counts once.
        for (const [key, place] of new Map(chainOf(part).map((one) => [lineKey(one), one]))) {
            const sum = times.get(key) ?? {...place, time_us: 0, share: 0, instructions: 0, causes: [], busy_us: {}};
            times.set(key, sum);
            sum.time_us += part.time_us;
            sum.share += part.share;
            sum.instructions += part.instructions;
            for (const [pipe, us] of Object.entries(part.busy_us)) {
                sum.busy_us[pipe] = (sum.busy_us[pipe] ?? 0) + us;
            }
            for (const cause of part.causes) {
                const known = sum.causes.find((one) => one.cause === cause.cause);
                if (known) {
                    known.time_us += cause.time_us;
                    known.share += cause.share;
                } else {
                    sum.causes.push({...cause});
                }
            }
        }
    }
    return times;
}

class SourceView {
    /**
     * @param {RunData} data
     * @param {Launch} [launch]
     */
    constructor(data, launch) {
        this.times = timesWithCalls(launch?.critical_path?.lines ?? []);
        this.mostBusy = d3.max([...this.times.values()].map((line) => d3.sum(Object.values(line.busy_us))));
        this.mostCritical = d3.max([...this.times.values()].map((line) => line.time_us));
        /** @type {(Place & {label: string, tone: string})[]} */
        this.remarks = [
            ...data.report.findings.flatMap(({kind, severity, locations}) =>
                locations.flatMap(chainOf)
                    .map((place) => ({...place, label: kind, tone: severity === "error" ? "bad" : "fair"}))),
            ...[...launch?.advice ?? [], ...data.report.advice].flatMap(({rule, locations}) =>
                locations.flatMap(chainOf).map((place) => ({...place, label: rule, tone: "advised"})))];
        /** @type {Map<string, HTMLElement>} */
        this.rows = new Map();
        /** @type {{file: string, first: number, end: number, open: () => void}[]} */
        this.folds = [];
        /** @type {Timeline[]} They mark the chosen line */
        this.timelines = [];

        const timed = this.times.size > 0;
        this.scroller = element("div", {class: "scrolls listing", mouseout: tooltip.hide}, element("table",
            {class: timed ? null : "untimed"},
            element("thead", {}, element("tr", {}, ["Critical path", "Busy", "Line", ""].map((title) =>
                element("th", {}, title)))),
            data.sources.map((source) => this.fileRows(source))));
        const note = "Red is a line's part of the kernel's time. Busy is the time for which it holds each pipe, " +
            "which other work may hide. Both include what it calls in a library. " +
            "Click a line to find it in the timeline.";
        this.node = data.sources.length > 0 ? card("Source", timed && note, this.scroller) : null;
    }

    /**
     * Long stretches in which nothing happens are folded.
     * @param {SourceFile} source
     */
    fileRows({file, missing}) {
        const [context, shortestFold] = [4, 4];
        const length = sourceLines.get(file)?.length ?? 0;
        const marked = [...this.times.values(), ...this.remarks].filter((place) => place.file === file)
            .map((place) => place.line);
        const near = new Set(marked.flatMap((line) => d3.range(line - context, line + context + 1)));
        const rows = [];
        for (let first = 1, end = 1; first <= length; first = end) {
            while (end <= length && near.has(end) === near.has(first)) {
                ++end;
            }
            rows.push(near.has(first) || end - first < shortestFold ? this.lineRows(file, first, end)
                : [this.foldRow(file, first, end)]);
        }
        const beyond = [...new Set(marked)].filter((line) => line > length).sort(d3.ascending);
        return element("tbody", {}, element("tr", {class: "file"}, element("td", {colspan: 4}, file,
            missing && element("span", {class: "note"}, ` is not shown: ${missing}`))),
        rows, beyond.map((line) => this.lineRow({file, line})));
    }

    /** @type {(file: string, first: number, end: number) => HTMLElement[]} */
    lineRows(file, first, end) {
        return d3.range(first, end).map((/** @type {number} */ line) => this.lineRow({file, line}));
    }

    /** @type {(file: string, first: number, end: number) => HTMLElement} */
    foldRow(file, first, end) {
        const open = () => {
            this.lineRows(file, first, end).forEach((line) => row.before(line));
            row.remove();
        };
        const row = element("tr", {class: "fold clickable", click: open},
            element("td"), element("td"), element("td"), element("td", {}, `Show ${end - first} more lines`));
        this.folds.push({file, first, end, open});
        return row;
    }

    /** @param {Place} place */
    lineRow(place) {
        const time = this.times.get(lineKey(place));
        const busy = Object.entries(time?.busy_us ?? {});
        const remarks = new Map(this.remarks.filter(({file, line}) => file === place.file && line === place.line)
            .map(({label, tone}) => [label, tone]));
        /** @type {(bar: HTMLElement, figure: string) => HTMLElement} */
        const gauge = (bar, figure) => element("div", {class: "gauge"}, bar, element("span", {}, figure));
        const row = element("tr", {"data-line": place.line, class: time && "clickable",
            click: (event) => this.seek(place, event)},
            element("td", time ? tooltip.of(`${format.time(time.time_us)} of the critical path`,
                ...time.causes.map(({cause, time_us: us}) => `${cause}: ${format.time(us)}`)) : {},
            time && time.time_us > 0 && gauge(meter([{value: time.time_us, colour: criticalColour}], this.mostCritical),
                format.percent(time.share))),
            element("td", time ? tooltip.of(format.plural(time.instructions, "instruction"),
                ...busy.map(([pipe, us]) => `${pipes[pipe].name}: ${format.time(us)} on each core`)) : {},
            busy.length > 0 && gauge(meter(busy.map(([pipe, value]) => ({value, colour: pipes[pipe].colour})),
                this.mostBusy), format.time(d3.sum(busy.map(([, us]) => us))))),
            element("td", {class: "line"}, place.line),
            element("td", {}, element("code", {}, highlighted(sourceLines.get(place.file)?.[place.line - 1] ?? "")),
                [...remarks].map(([label, tone]) => element("span", {class: `tag ${tone}`}, label))));
        this.rows.set(lineKey(place), row);
        return row;
    }

    /** @param {Place} place */
    rowAt(place) {
        if (!this.rows.has(lineKey(place))) {
            this.folds.find(({file, first, end}) => file === place.file && place.line >= first && place.line < end)
                ?.open();
        }
        return this.rows.get(lineKey(place));
    }

    /** @param {HTMLElement} row */
    centre(row) {
        this.scroller.scrollTop = row.offsetTop - this.scroller.clientHeight / 2;
    }

    /** The report lists lines by their part of the critical path, the largest first. */
    showHottest() {
        const [hottest] = this.times.values();
        const row = (hottest ?? this.remarks[0]) && this.rowAt(hottest ?? this.remarks[0]);
        if (row) {
            this.centre(row);
        }
    }

    /** @param {Place} place */
    choose(place) {
        this.scroller.querySelector(".chosen")?.classList.remove("chosen");
        this.rowAt(place)?.classList.add("chosen");
        this.timelines.forEach((timeline) => timeline.choose(place));
    }

    /** @type {(place: Place, event: MouseEvent) => void} */
    seek(place, event) {
        // A drag or a double click selects text.
        if (getSelection()?.isCollapsed) {
            this.choose(place);
            if (this.timelines.some((timeline) => timeline.seek())) {
                tooltip.hide();
            } else if (this.times.size > 0) {
                tooltip.show(event, [`No timeline has anything of line ${place.line}`]);
            }
        }
    }

    /**
     * Chooses the line, and moves the page no further than it must to show it.
     * @param {Place} place
     */
    reveal(place) {
        this.choose(place);
        const row = this.rowAt(place);
        if (row) {
            this.centre(row);
            const {top, bottom} = row.getBoundingClientRect();
            const margin = 80;
            scrollBy(0, Math.max(0, bottom + margin - innerHeight) + Math.min(0, top - margin));
        }
    }

    /**
     * Links to the ends of its chain, or to those of `lines`.
     * @param {Place} place
     */
    link(place, lines = endsOf(place)) {
        const whole = chainOf(place).map(({file, line}) => `${file}:${line}`).join("\n");
        const links = lines.map((one) => element("a", {href: "#", title: place.calls ? whole : place.file,
            click: (event) => {
                event.preventDefault();
                this.reveal(one);
            }}, placeName(one)));
        return place.file && (place.calls
            ? element("span", {class: "chain"}, links.map((link, index) => [index > 0 && " › ", link])) : links[0]);
    }
}
