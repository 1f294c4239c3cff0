// The memories and pipes of one block's cores at one moment. Data come down from DRAM, and results go back up.
// The boxes are made once, and each leaves a function in `updates` that shows a moment in it. The style sheet lays them
// out. For each frame their places are measured, and a tile is put on the line from its source to its target, as far
// along as its copy has got.
"use strict";

/** @type {(outcome: CacheOutcome) => {text: string, tone: string}} */
function outcomeLabel({hit, miss}) {
    return hit + miss === 0 ? {text: "past L2", tone: "fair"} : miss === 0 ? {text: "hit", tone: "good"}
        : hit === 0 ? {text: "miss", tone: "bad"} : {text: `${format.percent(hit / (hit + miss))} hit`, tone: "fair"};
}

/**
 * The point that lies a share of the way along a line with corners.
 * @type {(points: number[][], share: number) => number[]}
 */
function pointAlong(points, share) {
    const distances = [0];
    d3.pairs(points).forEach((/** @type {number[][]} */ [a, b], /** @type {number} */ leg) =>
        distances.push(distances[leg] + Math.hypot(b[0] - a[0], b[1] - a[1])));
    return d3.scaleLinear(distances, points)(share * distances[points.length - 1]);
}

/** @type {(node: Element, text: string) => void} Setting the same text again would cost a layout */
function setText(node, text) {
    if (node.textContent !== text) {
        node.textContent = text;
    }
}

class Diagram {
    /** @param {Flow} flow */
    constructor(flow) {
        this.flow = flow;
        /** @type {((moment: Moment) => void)[]} Each part's way to show a moment */
        this.updates = [];
        /** @type {Map<Slot, HTMLElement>} */
        this.places = new Map();
        /** @type {Map<string, HTMLElement>} By core and path: "Vector core 0 gm_to_ub" */
        this.shafts = new Map();
        this.dram = this.dramBox();
        this.l2 = this.l2Box();
        /** How many Cube and Vector units it draws, which sets its width */
        this.parts = 0;
        this.trails = shape("svg", {class: "trails", "aria-hidden": true});
        this.tiles = element("div", {"aria-hidden": true});
        this.node = element("div", {class: "diagram"}, this.dram, this.dramLink(), this.l2,
            element("div", {class: "cores"}, flow.cores.map((core) => this.coreBox(core))), this.trails, this.tiles);
    }

    dramBox() {
        const {copied, recording: {packed: {tensors}}} = this.flow;
        return element("div", {class: "store"}, element("b", {}, "DRAM"), element("div", {class: "slots"},
            [...copied].sort(([a], [b]) => a - b).map(([tensor, tally]) => {
                const {name, on_host: isOnHost} = tensors[tensor];
                const amount = element("span");
                const node = element("div", {class: "slot tensor", title: `${name}: what has been copied so far`},
                    element("span", {}, name, isOnHost && " (on the host)"), amount);
                this.updates.push(({time, moves}) => {
                    node.style.borderColor = moves.find(({route}) => route.tensor === tensor)?.track.colour ?? "";
                    const percent = 100 * tally.at(time) / tally.at(Infinity);
                    node.style.backgroundImage = `linear-gradient(90deg, var(--stall) ${percent}%, transparent 0)`;
                    setText(amount, format.bytes(tally.at(time)));
                });
                return node;
            })));
    }

    dramLink() {
        const {bandwidth, duration} = this.flow.recording.schedule;
        const series = bandwidth.find(({name}) => name === "DRAM");
        const text = element("span");
        this.updates.push(({time}) => {
            const share = (series?.thousandths[Math.floor(time / duration * series.thousandths.length)] ?? 0) / 1000;
            setText(text, !series ? ""
                : `The whole chip uses about ${format.percent(share)} of ${formatRate(series.peak)}`);
        });
        return element("div", {class: "link"}, element("i", {class: "shaft up down"}), text);
    }

    l2Box() {
        return element("div", {class: "store"}, element("b", {}, "L2"), element("div", {class: "slots"},
            Object.entries(this.flow.l2).map(([way, {hit, miss}]) => {
                const [hits, misses] = ["good", "bad"].map((tone) => element("span", {class: tone}));
                const node = element("div", {class: `slot outcomes ${way}`}, element("span", {}, way), hits, misses);
                this.updates.push(({time}) => {
                    const all = hit.at(time) + miss.at(time);
                    node.style.backgroundImage = all === 0 ? ""
                        : `linear-gradient(90deg, var(--good-wash) ${100 * hit.at(time) / all}%, var(--bad-wash) 0)`;
                    setText(hits, `${format.bytes(hit.at(time))} hit`);
                    setText(misses, `${format.bytes(miss.at(time))} miss`);
                });
                return node;
            })));
    }

    /** @param {Slot} slot */
    slotBox(slot) {
        const label = element("b");
        const node = element("div", {class: "slot buffer",
            title: `${slot.name}: ${format.bytes(slot.end - slot.begin)} at 0x${slot.begin.toString(16)}`},
        element("span", {}, slot.name), label);
        this.places.set(slot, node);
        this.updates.push(({time, moves}) => {
            const parts = slot.partsAt(time, moves);
            const shown = parts.find(({move}) => move) ?? parts[0];
            const stops = parts.filter(({from, to}) => from < to).map(({from, to, move}) =>
                `transparent 0 ${100 * from}%, ${move ? `${move.track.colour}99` : "var(--neutral)"} 0 ${100 * to}%, `);
            node.style.backgroundImage = `linear-gradient(90deg, transparent 0, ${stops.join("")}transparent 0)`;
            node.style.borderColor = shown?.move?.track.colour ?? "";
            node.dataset.state = shown?.state ?? "empty";
            setText(label, tileName(shown?.tile));
        });
        return node;
    }

    /** @type {(core: Group, memory: string) => HTMLElement} */
    storeBox(core, memory) {
        const slots = this.flow.memories.get(core)?.get(memory) ?? [];
        // The buffers of a queue lie one above the other.
        const columns = [...new Set(slots.map(({name}) => name))].map((name) => element("div", {class: "variable"},
            slots.filter((slot) => slot.name === name).map((slot) => this.slotBox(slot))));
        return element("div", {class: `store ${memory}`}, element("b", {}, memoryName(memory)),
            element("div", {class: "slots"}, columns));
    }

    /**
     * A pipe's name, and what it does.
     * @type {(core: Group, pipe: string, kind: string, ...shafts: Content[]) => HTMLElement}
     */
    pipeBox(core, pipe, kind, ...shafts) {
        const track = core.tracks.find((one) => one.pipe === pipe);
        const text = element("span", {}, "is not used");
        const node = element("div", {class: `pipe ${kind} ${pipe}`, style: `--pipe:${pipes[pipe].colour}`,
            "data-state": "idle"},
        shafts[0], element("p", {}, element("b", {}, pipes[pipe].name), " ", text), shafts[1]);
        this.updates.push(({activities}) => {
            const activity = track && activities.get(track);
            if (activity) {
                node.dataset.state = activity.state;
                node.title = activity.text + (activity.operation?.file ? `, at ${placeName(activity.operation)}` : "");
                setText(text, activity.text);
            }
        });
        return node;
    }

    /** @type {(core: Group, path: string, way: string) => HTMLElement} */
    shaft(core, path, way) {
        const node = element("i", {class: `shaft ${way}`});
        this.shafts.set(`${core.name} ${path}`, node);
        return node;
    }

    /** @param {Group} core */
    cubePart(core) {
        const isUsed = (/** @type {string} */ memory) => this.flow.memories.get(core)?.get(memory)?.length;
        const down = () => element("i", {class: "shaft down"});
        return element("div", {class: "cube-part"},
            this.pipeBox(core, "mte2", "wire", this.shaft(core, "gm_to_l1", "down")), this.storeBox(core, "l1"),
            this.pipeBox(core, "mte1", "wire", this.shaft(core, "l1_to_l0a", "down"),
                this.shaft(core, "l1_to_l0b", "down")),
            element("div", {class: "operands"}, ["l0a", "l0b"].map((memory) => this.storeBox(core, memory))),
            element("div", {class: "link"}, down(), down()), this.pipeBox(core, "cube", "unit"),
            element("div", {class: "way-out"},
                this.pipeBox(core, "fixpipe", "wire back", this.shaft(core, "l0c_to_gm", "up")),
                this.storeBox(core, "l0c")),
            element("div", {class: "tables"},
                ["bias", "fixbuf"].filter(isUsed).map((key) => this.storeBox(core, key))));
    }

    /**
     * Threads reach global memory by themselves, all the while that their block runs.
     * @param {Group} core
     */
    threadsWire(core) {
        const track = core.tracks.find(({pipe}) => pipe === "vector");
        const amountOf = (/** @type {CacheOutcome} */ {hit, miss}) => hit + miss;
        const usesL2 = (/** @type {Move | undefined} */ move) =>
            move !== undefined && move.track === track && amountOf(move.route.reads) + amountOf(move.route.writes) > 0;
        if (!track || !this.flow.moves.get(track)?.some(usesL2)) {
            return null;
        }
        const text = element("span");
        const node = element("div", {class: "pipe wire back threads", style: `--pipe:${track.colour}`},
            element("i", {class: "shaft up down"}), element("p", {}, element("b", {}, "Threads"), " ", text));
        this.updates.push(({moves}) => {
            const route = moves.find(usesL2)?.route;
            node.dataset.state = route ? "works" : "idle";
            setText(text, Object.entries(route ? {read: route.reads, write: route.writes} : {})
                .filter(([, outcome]) => amountOf(outcome) > 0).map(([verb, outcome]) =>
                    `${verb} ${format.bytes(amountOf(outcome))}: ${outcomeLabel(outcome).text}`).join("\n"));
        });
        return node;
    }

    /** @param {Group} core */
    vectorPart(core) {
        return element("div", {class: "vector-part"},
            element("div", {class: "ports"}, this.pipeBox(core, "mte2", "wire", this.shaft(core, "gm_to_ub", "down")),
                this.pipeBox(core, "mte3", "wire back", this.shaft(core, "ub_to_gm", "up"))),
            this.storeBox(core, "ub"), element("div", {class: "link"}, element("i", {class: "shaft up down"})),
            this.pipeBox(core, "vector", "unit"), this.threadsWire(core));
    }

    /** @param {Group} core */
    coreBox(core) {
        const isCube = !core.name.startsWith("Vector");
        // A unified core has both.
        const hasVector = !isCube || Boolean(this.flow.memories.get(core)?.get("ub")?.length);
        this.parts += Number(isCube) + Number(hasVector);
        return element("div", {class: `core${isCube ? " wide" : ""}`, "data-core": core.name},
            element("div", {class: "parts"}, isCube && this.cubePart(core), hasVector && this.vectorPart(core)),
            !hasVector && core.tracks.some(({pipe}) => pipe === "mte3") && this.pipeBox(core, "mte3", "plain"),
            this.pipeBox(core, "scalar", "plain"), element("div", {class: "caption"}, core.name));
    }

    /** @param {Move} move */
    shaftOf({track, route: {sources, targets, loads, stores}}) {
        const [from, to] = [loads ? "gm" : sources[0]?.slot.memory, stores ? "gm" : targets[0]?.slot.memory];
        return this.shafts.get(`${track.group} ${from}_to_${to}`);
    }

    /**
     * Where a copy's tiles go: one to each core that it writes to.
     * @param {Move} move
     */
    endsOf({route: {targets}}) {
        const stores = targets.map(({slot}) => this.places.get(slot)?.closest(".store"));
        return [targets[0], ...targets.filter((_, index) => index > 0 && stores[index] !== stores[index - 1])];
    }

    /**
     * The corners of a copy's way, in pixels. Only what misses L2 or goes past it starts in DRAM.
     * @param {Move} move
     * @param {Spot} target
     * @param {(node: Element) => Record<string, number>} boxOf
     */
    wayOf(move, target, boxOf) {
        const {sources: [source], loads, stores, reads, writes} = move.route;
        /** @type {(spot: Spot) => number[]} */
        const middleOf = (spot) => {
            const {x, y, width} = boxOf(/** @type {HTMLElement} */ (this.places.get(spot.slot)));
            return [x + width * (spot.from + spot.to - 1) / 2, y];
        };
        const local = loads ? target : source;
        if (!local || !(stores || target)) {
            return [];
        }
        const shaft = this.shaftOf(move);
        const box = shaft && boxOf(shaft);
        const along = box ? [[box.x, box.top], [box.x, box.bottom]] : [];
        if (!loads && !stores) {
            return [middleOf(source), ...along, middleOf(target)];
        }
        const {hit, miss} = loads ? reads : writes;
        const end = middleOf(local);
        const reachesDram = hit + miss === 0 || (loads && miss > 0);
        const down = [[box?.x ?? end[0], boxOf(reachesDram ? this.dram : this.l2).y], ...along, end];
        return loads ? down : down.reverse();
    }

    /** @param {Moment} moment */
    show(moment) {
        const mostTilesOfPipe = 8;
        this.updates.forEach((update) => update(moment));
        const origin = this.node.getBoundingClientRect();
        /** @param {Element} node */
        const boxOf = (node) => {
            const {left, top, width, height} = node.getBoundingClientRect();
            const y = top - origin.top;
            return {x: left - origin.left + width / 2, y: y + height / 2, width, top: y, bottom: y + height};
        };
        const copies = this.flow.tracks.flatMap((track) => moment.moves
            .filter((move) => move.track === track && move.operation.bytes > 0).slice(-mostTilesOfPipe))
            .flatMap((move) => this.endsOf(move).map((end) => ({move, way: this.wayOf(move, end, boxOf)})))
            .filter(({way}) => way.length > 0);
        const inUse = moment.moves.map((move) => this.shaftOf(move));
        this.shafts.forEach((shaft) => shaft.classList.toggle("unused", !inUse.includes(shaft)));
        this.trails.replaceChildren(...copies.map(({move, way}) =>
            shape("polyline", {points: way.join(" "), stroke: move.track.colour})));
        this.tiles.replaceChildren(...copies.map(({move, way}) => {
            const {loads, stores, reads, writes} = move.route;
            const outcome = (loads || stores) && outcomeLabel(loads ? reads : writes);
            const [x, y] = pointAlong(way, moment.isStill ? 0.5 : progressOf(move, moment.time));
            return element("div", {class: "moving", "data-pipe": move.track.pipe,
                style: `left:${x}px;top:${y}px;background:${move.track.colour}`},
            tileName(move.tile) || "·", outcome && element("small", {class: outcome.tone}, outcome.text));
        }));
    }
}
