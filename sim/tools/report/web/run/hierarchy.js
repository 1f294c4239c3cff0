// The memories from DRAM to the units, with what moved between them.
"use strict";

/** @param {string} key Of a memory: "l0a" */
function memoryName(key) {
    return {bias: "Bias", fixbuf: "FixBuf"}[key] ?? key.toUpperCase();
}

/** A drawing in which data flows from left to right, and results flow back. */
class Hierarchy {
    /** @param {Launch} launch */
    constructor(launch) {
        this.launch = launch;
        this.node = shape("svg", {class: "chart hierarchy", role: "img", "aria-label": "The memory hierarchy"});
        /** The paths that have no arrow yet */
        this.left = new Set(Object.keys(launch.paths));
    }

    /** @param {Content[]} parts */
    add(...parts) {
        filled(this.node, {}, parts);
    }

    /** @type {(box: number[], name: string, lines: string[], colour?: string) => void} */
    box([x, y, width, height], name, lines, colour = "") {
        const top = y + height / 2 - 8 * lines.length + 5;
        this.add(shape("rect", {class: "memory", x, y, width, height, rx: 8,
            style: colour && `fill:${colour}1c;stroke:${colour}`}),
        shape("text", {class: "name", x: x + width / 2, y: top}, name),
        lines.map((line, index) => shape("text", {class: "detail", x: x + width / 2, y: top + 18 + 15 * index}, line)));
    }

    /** @type {(box: number[], key: string) => void} */
    buffer(box, key) {
        const use = this.launch.buffers[key];
        this.box(box, memoryName(key), [use ? `${format.percent(use.used_bytes / use.size_bytes)} full` : "unused"]);
    }

    /** @type {(box: number[], kind: string, pipe: string) => void} */
    unit(box, kind, pipe) {
        const busy = this.launch.pipes[kind]?.[pipe]?.utilization;
        this.box(box, pipes[pipe].name, [`${format.percent(busy)} busy`], pipes[pipe].colour);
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
        /** @type {(share: number, opacity: number) => SVGElement} */
        const shaft = (share, opacity) =>
            shape("path", {d: `M${tail},${y}h${(neck - tail) * share}`, stroke: colour, "stroke-width": 10, opacity});
        this.add(shaft(1, 0.18), shaft(traffic.utilization, 1), Hierarchy.head(to, y, way, colour, 10),
            both && Hierarchy.head(from, y, -way, colour, 10),
            shape("text", {class: "amount", x, y: y - 12},
                `${format.bytes(traffic.bytes)} at ${formatRate(traffic.bytes_per_second)}`),
            [`${format.percent(traffic.utilization)} of ${formatRate(traffic.peak_bytes_per_second)}`, ...notes]
                .filter(Boolean)
                .map((note, index) => shape("text", {class: "detail", x, y: y + 21 + 15 * index}, note)));
    }

    /** @type {(place: number[], key: string, pipe: string) => void} */
    path(place, key, pipe) {
        this.left.delete(key);
        this.arrow(place, this.launch.paths[key], pipes[pipe].colour);
    }

    /** @type {(top: number, height: number, kind: ReturnType<typeof coreKinds>[0]) => void} */
    frame(top, height, {name, cores}) {
        this.add(shape("rect", {class: "frame", x: 738, y: top, width: 500, height, rx: 12}),
            shape("text", {class: "caption", x: 1226, y: top + 20}, `${format.plural(cores.used, `${name} core`)}`));
    }

    /** @type {(top: number, kind: ReturnType<typeof coreKinds>[0]) => number} Gives its height */
    cubeCore(top, kind) {
        const [a, b, c] = [top + 56, top + 122, top + 192];
        this.frame(top, 232, kind);
        this.buffer([750, a - 26, 80, 118], "l1");
        this.buffer([1020, a - 26, 80, 52], "l0a");
        this.buffer([1020, b - 26, 80, 52], "l0b");
        this.unit([1134, a - 26, 92, 118], "aic", "cube");
        this.buffer([1134, c - 22, 92, 50], "l0c");
        if (this.launch.paths.l1_to_gm) {
            this.path([750, 560, b], "l1_to_gm", "mte3");
        }
        this.path([560, 750, this.launch.paths.l1_to_gm ? a : (a + b) / 2], "gm_to_l1", "mte2");
        this.path([830, 1020, a], "l1_to_l0a", "mte1");
        this.path([830, 1020, b], "l1_to_l0b", "mte1");
        this.path([1134, 560, c + 3], "l0c_to_gm", "fixpipe");
        this.link(1100, 1134, a);
        this.link(1100, 1134, b);
        this.add(shape("path", {d: `M1179,${b + 26}v14h-5l6,8l6,-8h-5v-14z`, fill: neutralColour}));
        return 232;
    }

    /** @type {(top: number, kind: ReturnType<typeof coreKinds>[0]) => number} Gives its height */
    vectorCore(top, kind) {
        this.frame(top, 156, kind);
        this.buffer([750, top + 30, 80, 112], "ub");
        this.unit([1134, top + 30, 92, 112], "aiv", "vector");
        this.path([560, 750, top + 52], "gm_to_ub", "mte2");
        this.path([750, 560, top + 118], "ub_to_gm", "mte3");
        this.link(830, 1134, top + 86, true);
        return 156;
    }

    draw() {
        const {dram, l2} = this.launch;
        let height = 2;
        for (const kind of coreKinds(this.launch)) {
            height += 12 + (kind.key === "aic" ? this.cubeCore(height, kind) : this.vectorCore(height, kind));
        }
        height = Math.max(height - 10, 160);
        const middle = height / 2;
        /** @type {(rate: number | null, what: string) => Leaf} */
        const hits = (rate, what) => rate !== null && `${format.percent(rate)} of ${what} hit`;
        this.box([1, 12, 84, height - 24], "DRAM", []);
        this.box([276, 12, 84, height - 24], "L2", l2.hit_rate === null ? [] : [`${format.percent(l2.hit_rate)} hits`]);
        this.add(shape("rect", {x: 552, y: 12, width: 8, height: height - 24, rx: 4, fill: neutralColour}));
        this.arrow([85, 276, middle - 12], dram, "#44536b", {both: true,
            notes: [`${format.bytes(dram.read_bytes)} read`, `${format.bytes(dram.write_bytes)} written`]});
        this.arrow([360, 552, middle - 12], l2, "#44536b",
            {both: true, notes: [hits(l2.read_hit_rate, "reads"), hits(l2.write_hit_rate, "writes")]});
        this.node.setAttribute("viewBox", `0 0 1240 ${height}`);
        return this.node;
    }
}

/** @param {Launch} launch */
function hierarchyCard(launch) {
    const hierarchy = new Hierarchy(launch);
    const drawing = hierarchy.draw();
    const others = [{label: "The host's memory", traffic: launch.host_link}, ...[...hierarchy.left].map((key) =>
        ({label: key.split("_to_").map(memoryName).join(" to "), traffic: launch.paths[key]}))]
        .flatMap(({label, traffic}) => (traffic ? [{label, value: traffic.utilization, text:
            `${format.bytes(traffic.bytes)} at ${formatRate(traffic.bytes_per_second)}, ` +
            `${format.percent(traffic.utilization)} of ${formatRate(traffic.peak_bytes_per_second)}`}] : []));
    const note = "An arrow fills as its path nears its peak. The peak of a core's path counts the cores in use.";
    return card("Memory", note, element("div", {class: "scrolls"}, drawing),
        others.length > 0 && [element("h3", {}, "Other paths"), bars(others, {most: 1})]);
}
