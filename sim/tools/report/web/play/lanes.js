// A stretch of the timelines that play, with the numbers of the tiles. It turns the page when the clock leaves it.
"use strict";

class Lanes {
    /** @param {Player} player */
    constructor(player) {
        this.player = player;
        /** @type {{view: string, stages: Stage[]}} What the drawing was made for */
        this.drawn = {view: "", stages: []};
        this.drawing = shape("svg", {class: "chart", role: "img", "aria-label": "The pipes over time"});
        this.playhead = element("div", {class: "playhead"});
        this.x = d3.scaleLinear();
        /** @type {(event: PointerEvent) => unknown} */
        const seek = (event) => event.buttons === 1 &&
            player.seek(this.x.invert(event.clientX - this.node.getBoundingClientRect().left));
        this.node = element("div", {class: "lanes clickable", pointerdown: seek, pointermove: seek}, this.drawing,
            this.playhead);
    }

    show() {
        const [secondsInView, labelsWidth] = [20, 180];
        const {time, duration, rate, stages} = this.player;
        const pages = Math.max(1, Math.round(duration / (secondsInView * rate)));
        const page = Math.min(pages - 1, Math.floor(time / duration * pages));
        const width = this.node.clientWidth;
        const view = `${width} ${page} ${pages}`;
        if (width > 0 && (view !== this.drawn.view || stages !== this.drawn.stages)) {
            this.drawn = {view, stages};
            this.x = d3.scaleLinear([page, page + 1].map((edge) => edge * duration / pages),
                [labelsWidth, width]).clamp(true);
            this.draw();
        }
        this.playhead.style.left = `${this.x(time)}px`;
    }

    /**
     * Instructions that follow each other on one tile are one bar.
     * @type {(flow: Flow, track: Track) => {left: number, right: number, name: string}[]}
     */
    barsOf(flow, track) {
        const {x} = this;
        const [from, to] = x.domain();
        const [first, end] = track.work.within(from, to);
        const all = [];
        for (let index = first; index < end; ++index) {
            const bar = {left: x(track.work.begins[index]), right: x(track.work.ends[index]),
                name: tileName(flow.moves.get(track)?.[index]?.tile)};
            const last = all[all.length - 1];
            const isSameTile = bar.name !== "" && bar.name === last?.name;
            if (last && bar.left < last.right + 1 && (isSameTile || bar.left < last.left + 3)) {
                last.right = Math.max(last.right, bar.right);
            } else {
                all.push(bar);
            }
        }
        return all;
    }

    draw() {
        const {x, player: {stages}} = this;
        const [axis, pitch, gap] = [16, 15, 6];
        const [left, right] = x.range();
        let top = axis - gap;
        const versions = stages.map(({flow, version}) => {
            top += gap;
            // A Cube core's second Vector core mostly does as its first, and gets no lanes.
            const tracks = flow.workers.filter(({group}) => group !== flow.cores[2]?.name);
            const [start, cut] = [top, x(Math.min(flow.until, this.player.duration))];
            const rows = tracks.map((track, row) => {
                const y = (top += pitch) - pitch;
                const title = row === 0 && version ? version : track.group !== tracks[row - 1]?.group && track.group;
                return [title && shape("text", {class: title === version ? "version" : "tick", y: y + 11},
                    title.replace(/^(.{14}).{2,}$/u, "$1…")),
                shape("text", {class: "tick", x: left - 6, y: y + 11, "text-anchor": "end"}, track.name),
                this.barsOf(flow, track).map(({left: from, right: to, name}, index, all) => [
                    shape("rect", {class: "bar", x: from, y, width: Math.max(2, to - from), height: pitch - 1,
                        fill: track.colour}),
                    Math.min(to, all[index + 1]?.left ?? right) - from > 4 + letterWidth * name.length &&
                        shape("text", {class: "on-bar", x: from + 3, y: y + 11}, name)])];
            });
            return shape("g", {},
                shape("rect", {x: left, y: start, width: right - left, height: top - start, fill: "var(--paper)"}),
                ...rows, cut < right && shape("text", {class: "tick", x: cut + 4, y: start + 11}, "left out"));
        });
        const count = (right - left) / 130;
        const ticks = x.ticks(count).filter((/** @type {number} */ tick) => x(tick) < right - 70);
        const write = x.tickFormat(count);
        this.drawing.style.height = `${top}px`;
        this.drawing.replaceChildren(...versions, ...ticks.map((/** @type {number} */ tick) => shape("g", {},
            shape("path", {class: "axis", d: `M${x(tick)},2V${axis}`}),
            shape("text", {class: "tick", x: x(tick) + 4, y: 11}, `${write(tick)} µs`))));
    }
}
