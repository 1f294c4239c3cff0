// The memories from DRAM to the units, with what moved between them. The drawing has fixed columns: DRAM, L2, a bus,
// the local memory, L0 and the unit. Each kind of core is a row of fixed height. A path that has no arrow in it is
// listed below, so that none is lost.
"use strict";

const boxWidth = 76;

/** A drawing in which data flows from left to right, and results flow back. */
class Hierarchy {
    /**
     * @param {Launch} launch
     * @param {number} width
     */
    constructor(launch, width) {
        this.launch = launch;
        this.width = Math.max(width, 880);
        // The boxes keep their sizes, and the four arrows of a row share the rest.
        const [box, bus, link, margin] = [boxWidth, 8, 24, 14];
        const gap = (this.width - 5 * box - bus - link - margin) / 4;
        this.isNarrow = gap < 170;
        /** The left edges of the columns */
        this.x = {l2: box + gap, bus: 2 * (box + gap), local: 2 * box + 3 * gap + bus,
            l0: 3 * box + 4 * gap + bus, unit: this.width - margin - box};
        this.node = shape("svg", {class: "chart hierarchy", role: "img", "aria-label": "The memory hierarchy"});
        /** The paths that have no arrow yet */
        this.undrawn = new Set(Object.keys(launch.paths));
    }

    /** @param {Content[]} parts */
    add(...parts) {
        filled(this.node, {}, parts);
    }

    /** @type {(box: number[], name: string, lines: string[], colour?: string) => void} */
    box([x, y, height], name, lines, colour = "") {
        const width = boxWidth;
        const top = y + height / 2 - 8 * lines.length + 5;
        this.add(shape("rect", {class: "memory", x, y, width, height, rx: 8,
            style: colour && `fill:${colour}1c;stroke:${colour}`}),
        shape("text", {class: "name", x: x + width / 2, y: top}, name),
        lines.map((line, index) => shape("text", {class: "detail", x: x + width / 2, y: top + 18 + 15 * index}, line)));
    }

    /** @param {string} part Gives its energy as a line of text, or no line. */
    energyOf(part) {
        const joules = this.launch.energy.parts[part];
        return joules ? [formatEnergy(joules)] : [];
    }

    /** @type {(box: number[], key: string) => void} */
    buffer(box, key) {
        const use = this.launch.buffers[key];
        this.box(box, memoryName(key),
            [use ? `${format.percent(use.utilization)} full` : "unused", ...this.energyOf(key)]);
    }

    /** @type {(box: number[], kind: string, pipe: string) => void} */
    unit(box, kind, pipe) {
        const busy = this.launch.pipes[kind]?.[pipe]?.utilization;
        this.box(box, pipes[pipe].name, [`${format.percent(busy)} busy`, ...this.energyOf(pipe)], pipes[pipe].colour);
    }

    /** @type {(x: number, y: number, way: number, colour: string, size: number) => SVGElement} */
    static head(x, y, way, colour, size) {
        return shape("path", {d: `M${x},${y}l${-way * 1.3 * size},${-size}v${2 * size}z`, fill: colour});
    }

    /** @type {(from: number, to: number, y: number, both?: boolean) => void} One that carries no figures */
    link(from, to, y, both = false) {
        const way = Math.sign(to - from);
        const d = `M${from + (both ? 6 : 0)},${y}H${to - way * 6}`;
        this.add(shape("path", {d, stroke: neutralColour, "stroke-width": 2}),
            Hierarchy.head(to, y, way, neutralColour, 6), both && Hierarchy.head(from, y, -1, neutralColour, 6));
    }

    /**
     * The shaft fills with the share of the peak that is used.
     * @param {number[]} place From, to and height
     * @param {Traffic | undefined} traffic
     * @param {string} colour
     * @param {{notes?: Leaf[], both?: boolean}} options
     */
    arrow([from, to, y], traffic, colour, {notes = [], both = false} = {}) {
        if (!traffic) {
            this.link(from, to, y);
            return;
        }
        const way = Math.sign(to - from);
        const [tail, neck, x] = [from + (both ? 13 * way : 0), to - 13 * way, (from + to) / 2];
        const [bytes, rate] = [format.bytes(traffic.bytes), `at ${formatRate(traffic.bytes_per_second)}`];
        /** @type {(share: number, opacity: number) => SVGElement} */
        const shaft = (share, opacity) =>
            shape("path", {d: `M${tail},${y}h${(neck - tail) * share}`, stroke: colour, "stroke-width": 10, opacity});
        this.add(shaft(1, 0.18), shaft(traffic.utilization, 1), Hierarchy.head(to, y, way, colour, 10),
            both && Hierarchy.head(from, y, -way, colour, 10),
            (this.isNarrow ? [rate, bytes] : [`${bytes} ${rate}`])
                .map((text, index) => shape("text", {class: "amount", x, y: y - 12 - 15 * index}, text)),
            [`${format.percent(traffic.utilization)} of ${formatRate(traffic.peak_bytes_per_second)}`, ...notes]
                .filter(Boolean)
                .map((note, index) => shape("text", {class: "detail", x, y: y + 21 + 15 * index}, note)));
    }

    /** @type {(place: number[], key: string, pipe: string) => void} */
    path(place, key, pipe) {
        this.undrawn.delete(key);
        this.arrow(place, this.launch.paths[key], pipes[pipe].colour, {notes: this.energyOf(key)});
    }

    /** @type {(top: number, height: number, caption: string) => void} */
    frame(top, height, caption) {
        const left = this.x.local - 7;
        this.add(shape("rect", {class: "frame", x: left, y: top, width: this.width - left - 2, height, rx: 12}),
            shape("text", {class: "caption", x: this.width - 14, y: top + 20}, caption));
    }

    /** @type {(used: number, unit: string) => string} */
    coresWith(used, unit) {
        return isUnified(this.launch) ? `The ${unit} side of ${format.plural(used, "AI Core")}`
            : format.plural(used, `${unit} core`);
    }

    /** @type {(top: number, cores: Cores) => number} Gives its height */
    cubeCore(top, {used}) {
        const {bus, local, l0, unit} = this.x;
        const [a, b, c] = [top + 56, top + 150, top + 238];
        this.frame(top, 288, this.coresWith(used, "Cube"));
        this.buffer([local, a - 29, 152], "l1");
        this.buffer([l0, a - 29, 58], "l0a");
        this.buffer([l0, b - 29, 58], "l0b");
        this.unit([unit, a - 29, 152], "aic", "cube");
        this.buffer([unit, c - 29, 58], "l0c");
        if (this.launch.paths.l1_to_gm) {
            this.path([local, bus + 8, b], "l1_to_gm", "mte3");
        }
        this.path([bus + 8, local, this.launch.paths.l1_to_gm ? a : (a + b) / 2], "gm_to_l1", "mte2");
        this.path([local + boxWidth, l0, a], "l1_to_l0a", "mte1");
        this.path([local + boxWidth, l0, b], "l1_to_l0b", "mte1");
        this.path([unit, bus + 8, c], "l0c_to_gm", "fixpipe");
        this.link(l0 + boxWidth, unit, a);
        this.link(l0 + boxWidth, unit, b);
        this.add(shape("path", {d: `M${unit + boxWidth / 2 - 1},${b + 29}v22h-5l6,8l6,-8h-5v-22z`,
            fill: neutralColour}));
        return 288;
    }

    /**
     * One memory between the bus and the Vector unit. Gives its height.
     * @type {(top: number, caption: string, fill: (box: number[], into: number[], out: number[]) => void) => number}
     */
    vectorRow(top, caption, fill) {
        const {bus, local, unit} = this.x;
        this.frame(top, 182, caption);
        this.unit([unit, top + 30, 128], this.launch.cores.aiv ? "aiv" : "aic", "vector");
        this.link(local + boxWidth, unit, top + 94, true);
        fill([local, top + 30, 128], [bus + 8, local, top + 52], [local, bus + 8, top + 134]);
        return 182;
    }

    /** @type {(top: number, cores: Cores) => number} */
    vectorCore(top, {used}) {
        return this.vectorRow(top, this.coresWith(used, "Vector"), (box, into, out) => {
            this.buffer(box, "ub");
            this.path(into, "gm_to_ub", "mte2");
            this.path(out, "ub_to_gm", "mte3");
        });
    }

    /** @type {(top: number, cores: Cores, threads: Threads) => number} */
    threads(top, {used}, {cache_bytes: bytes, cache_hit_rate: hits, loads, stores}) {
        return this.vectorRow(top, `The threads of ${format.plural(used, "Vector core")}`, (box, into, out) => {
            this.box(box, "Cache", [format.bytes(bytes), ...hits === null ? [] : [`${format.percent(hits)} hits`]]);
            this.arrow(into, loads.bytes > 0 ? loads : undefined, pipes.vector.colour);
            this.arrow(out, stores.bytes > 0 ? stores : undefined, pipes.vector.colour);
        });
    }

    draw() {
        const {dram, l2, simt, paths, cores: {aic, aiv}} = this.launch;
        let height = 2;
        height += aic ? 12 + this.cubeCore(height, aic) : 0;
        height += aic && isUnified(this.launch) ? 12 + this.vectorCore(height, aic) : 0;
        height += aiv && (!simt || paths.gm_to_ub || paths.ub_to_gm) ? 12 + this.vectorCore(height, aiv) : 0;
        height += aiv && simt ? 12 + this.threads(height, aiv, simt) : 0;
        height = Math.max(height - 10, 160);
        const middle = height / 2 - 12;
        /** @type {(rate: number | null, what: string) => Leaf} */
        const hits = (rate, what) => rate !== null && `${format.percent(rate)} of ${what} hit`;
        this.box([1, 12, height - 24], "DRAM", this.energyOf("dram"));
        this.box([this.x.l2, 12, height - 24], "L2", l2.hit_rate === null ? []
            : [`${format.percent(l2.hit_rate)} hits`, "in all", ...this.energyOf("l2")]);
        this.add(shape("rect", {x: this.x.bus, y: 12, width: 8, height: height - 24, rx: 4, fill: neutralColour}));
        this.arrow([1 + boxWidth, this.x.l2, middle], dram, "var(--slate)", {both: true,
            notes: [`${format.bytes(dram.read_bytes)} read`, `${format.bytes(dram.write_bytes)} written`]});
        this.arrow([this.x.l2 + boxWidth, this.x.bus, middle], l2, "var(--slate)",
            {both: true, notes: [hits(l2.read_hit_rate, "reads"), hits(l2.write_hit_rate, "writes"),
                ...this.energyOf("network")]});
        return filled(this.node, {viewBox: `0 0 ${this.width} ${height}`, style: `min-width:${this.width}px`}, []);
    }
}

/** @type {(launch: Launch, width: number) => Content} */
function hierarchyWithOthers(launch, width) {
    const hierarchy = new Hierarchy(launch, width);
    const drawing = hierarchy.draw();
    const others = [{label: "The host's memory", traffic: launch.host_link}, ...[...hierarchy.undrawn].map((key) =>
        ({label: pathName(key), traffic: launch.paths[key]}))]
        .flatMap(({label, traffic}) => (traffic ? [{label, value: traffic.utilization, text:
            `${format.bytes(traffic.bytes)} at ${formatRate(traffic.bytes_per_second)}, ` +
            `${format.percent(traffic.utilization)} of ${formatRate(traffic.peak_bytes_per_second)}`}] : []));
    return [element("div", {class: "scrolls"}, drawing),
        others.length > 0 && [element("h3", {}, "Other paths"), bars(others, {most: 1})]];
}

/** @param {Launch} launch */
function hierarchyCard(launch) {
    const note = "An arrow fills as its path nears its peak. The peak of a core's path counts the cores in use. " +
        "Every rate is over the time in which the cores run.";
    return card("Memory", note, fitted((width) => hierarchyWithOthers(launch, width)));
}
