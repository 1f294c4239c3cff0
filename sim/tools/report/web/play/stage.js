// One block's cores at one moment: the diagram, beside the lines that they run.
"use strict";

/**
 * @typedef {object} Moment
 * @property {number} time
 * @property {Move[]} moves Those under way
 * @property {Map<Track, Activity>} activities
 * @property {boolean} isStill Tiles must not move along their paths
 */

/** The lines at which the pipes work or wait. In a library, a line is the innermost that the page holds. */
class RunningLines {
    /** @param {Flow} flow */
    constructor({tracks, workers, recording: {schedule: {operations, stallCauses, duration}, lines}}) {
        /** @type {(operation: Operation) => Place[]} A block of threads has all the lines that they run */
        const placesOf = (operation) => (operation.thread_lines?.length ? operation.thread_lines : [operation])
            .filter(({file}) => file)
            .map((place) => chainOf(place).reverse().find(({file}) => lines.get(file)) ?? place);
        /** @type {Map<Operation, number>} How long each runs. Those of the workers count as the whole time. */
        const times = new Map();
        for (const track of tracks) {
            const {work, codes} = track;
            const isWorker = workers.includes(track);
            codes.forEach((code, index) => times.set(operations[code], isWorker ? duration
                : (times.get(operations[code]) ?? 0) + work.ends[index] - work.begins[index]));
            new Set(isWorker ? track.stallCauses : [])
                .forEach((cause) => times.set(operations[stallCauses[cause][1]], duration));
        }
        // The scalar unit passes every line, and would crowd out the rest.
        const leastScalarShare = 0.05;
        const listed = [...times].filter(([operation, us]) => operation && us >= leastScalarShare * duration)
            .flatMap(([operation]) => placesOf(operation))
            .sort((a, b) => naturalOrder.compare(a.file, b.file) || a.line - b.line);
        const hasFiles = listed.some(({file}) => file !== listed[0].file);

        /** @type {Map<string, HTMLElement>} */
        const rows = new Map();
        this.list = element("div", {class: "scrolls", tabindex: 0, role: "group", "aria-label": "The lines that run"});
        listed.forEach((place, index) => {
            const {file, line} = place;
            if (hasFiles && file !== listed[index - 1]?.file) {
                this.list.append(element("div", {class: "file", title: file}, withoutFolders(file)));
            }
            if (!rows.has(lineKey(place))) {
                const text = lines.get(file)?.[line - 1]?.trim().replace(/\s+\/\//, " //") ?? placeName(place);
                rows.set(lineKey(place), this.list.appendChild(element("div", {class: "row", title: text},
                    element("span", {class: "who"}), element("span", {class: "number"}, line),
                    element("code", {}, highlighted(text)))));
            }
        });
        /** @param {Operation} operation */
        this.rowsOf = (operation) => placesOf(operation).flatMap((place) => rows.get(lineKey(place)) ?? []);
        /** @type {HTMLElement[]} */
        this.lit = [];
        this.node = element("div", {class: "lines", style: `--rows:${this.list.children.length}`,
            hidden: rows.size === 0}, this.list);
    }

    /** @param {Moment} moment */
    show({activities}) {
        for (const row of this.lit) {
            delete row.dataset.state;
            setText(row.children[0], "");
        }
        /** @type {Map<HTMLElement, {track: Track, state: string}[]>} */
        const users = new Map();
        for (const [track, {state, operation}] of activities) {
            const isShown = operation && (track.pipe !== "scalar" || state === "works");
            for (const row of isShown ? this.rowsOf(operation) : []) {
                users.set(row, [...users.get(row) ?? [], {track, state}]);
            }
        }
        // Of the pipes at one line, it shows those that work, or else those that wait, and last the scalar unit.
        /** @type {(user: {track: Track, state: string}) => number} */
        const weightOf = ({track, state}) => (track.pipe === "scalar" ? 0 : state === "works" ? 2 : 1);
        for (const [row, all] of users) {
            const shown = all.filter((user) => weightOf(user) === Math.max(...all.map(weightOf)));
            const [{track, state}] = shown;
            const names = new Set(shown.map((user) => user.track.name));
            row.dataset.state = state;
            row.style.setProperty("--pipe", names.size > 1 ? pipes.scalar.colour : track.colour);
            setText(row.children[0], names.size > 1 ? `${names.size} pipes${state === "works" ? "" : " wait"}`
                : `${track.name}${state === "works" ? "" : " waits"}`);
        }
        this.lit = [...users.keys()];
        const {list, lit} = this;
        const working = lit.filter((row) => row.dataset.state === "works");
        const isInView = (/** @type {HTMLElement} */ row) =>
            row.offsetTop >= list.scrollTop && row.offsetTop + row.offsetHeight <= list.scrollTop + list.clientHeight;
        if (working.length > 0 && !working.some(isInView)) {
            list.scrollTop = working[working.length - 1].offsetTop - list.clientHeight / 3;
        }
    }
}

class Stage {
    /**
     * @param {Flow} flow
     * @param {string} [version] Its name, beside another
     */
    constructor(flow, version) {
        this.flow = flow;
        this.version = version;
        this.diagram = new Diagram(flow);
        this.lines = new RunningLines(flow);
        this.curtain = element("p", {class: "curtain", hidden: true}, "To stay small, the page " + (flow.until > 0
            ? `holds this only up to ${format.time(flow.until)}.` : "holds nothing of this."));
        const {operations} = flow.recording.schedule;
        const isUndrawn = flow.tracks.some(({pipe, codes, footprints}) => pipe === "scalar" && codes.some((code, at) =>
            operations[code].name !== scalarCode && (footprints[at] ?? -1) < 0));
        this.node = element("div", {class: "stage", style: `--parts:${this.diagram.parts}`}, this.diagram.node,
            this.lines.node, isUndrawn && element("p", {class: "note"},
                "The scalar unit's accesses to global memory are not drawn or counted."), this.curtain);
    }

    /** @type {(time: number, isStill: boolean) => string} Gives the moment in words */
    show(time, isStill) {
        const {flow} = this;
        const isHeld = time < flow.until;
        this.curtain.hidden = isHeld;
        const activities = new Map(flow.tracks.map((track) => [track, activityOf(flow, track, time)]));
        const moment = {time, moves: flow.movesAt(time), activities, isStill};
        this.diagram.show(moment);
        this.lines.show(moment);
        return isHeld ? [...activities].map(([{name}, {text}]) => `${name} ${text}`).join("; ") : "left out";
    }
}
