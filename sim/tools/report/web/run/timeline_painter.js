// Draws a window of a schedule. Where spans are too many to tell apart, a pixel shows how busy its time is, so a
// frame costs one pass over the spans in view and a few calls for each row.
"use strict";

const timelineSizes = {labels: 132, axis: 24, series: 36, title: 24, pipe: 26, stripe: 4, margin: 8};

/** A canvas knows nothing of the style's variables. */
function themeColours() {
    const style = getComputedStyle(document.body);
    const [ink, faint, rule, grid, sheet, stall] =
        ["ink", "faint", "rule", "grid", "sheet", "stall"].map((name) => style.getPropertyValue(`--${name}`).trim());
    return {ink, faint, rule, grid, sheet, stall};
}

/** @typedef {{track: Track, top: number, height: number, open: boolean}} Row */

class TimelinePainter {
    /**
     * @param {HTMLCanvasElement} canvas
     * @param {Schedule} schedule
     */
    constructor(canvas, schedule) {
        this.canvas = canvas;
        this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", {alpha: false}));
        this.schedule = schedule;
        this.strips = element("canvas");
        this.family = getComputedStyle(document.body).fontFamily;
        this.theme = themeColours();
        this.headHeight = timelineSizes.axis + timelineSizes.series * schedule.bandwidth.length;
        this.width = 0;
        this.height = 0;
        this.scroll = 0;
        this.from = 0;
        this.to = schedule.duration;
        this.showsFlags = true;
        this.showsPath = true;
        /** @type {boolean[]} By operation: its spans are dark */
        this.chosen = [];
        /** @type {{flag: Flag, curve: Path2D}[]} As they were last drawn */
        this.arrows = [];
        /** @type {Map<Track, Row>} */
        this.rows = new Map();
        /** @type {{group: Group, top: number, height: number}[]} */
        this.titles = [];
    }

    get plotWidth() {
        return Math.max(1, this.width - timelineSizes.labels - timelineSizes.margin);
    }

    /** @param {number} time */
    xOf(time) {
        return timelineSizes.labels + (time - this.from) / (this.to - this.from) * this.plotWidth;
    }

    /** @param {number} x */
    timeAt(x) {
        return this.from + (x - timelineSizes.labels) / this.plotWidth * (this.to - this.from);
    }

    /** Places the rows, and gives the height of all. */
    layOut() {
        const {title, pipe, stripe, margin} = timelineSizes;
        let top = this.headHeight;
        this.titles = this.schedule.groups.map((group) => {
            const stripes = stripe * group.tracks.length;
            const place = {group, top, height: group.open ? title : Math.max(title, stripes + margin)};
            const first = top + (group.open ? title : (place.height - stripes) / 2);
            const height = group.open ? pipe : stripe;
            group.tracks.forEach((track, index) =>
                this.rows.set(track, {track, top: first + index * height, height, open: group.open}));
            top += place.height + (group.open ? pipe * group.tracks.length + margin : 0);
            return place;
        });
        return top;
    }

    /** @param {{top: number, height: number}} row */
    isInView({top, height}) {
        return top + height > this.scroll + this.headHeight && top < this.scroll + this.height;
    }

    /** Gives what is too dense to draw in this window. */
    paint() {
        const {pen, canvas} = this;
        const [width, height] = [this.width, this.height].map((size) => Math.round(size * devicePixelRatio));
        if (canvas.width !== width || canvas.height !== height) {
            Object.assign(canvas, {width, height});
        }
        pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
        pen.textBaseline = "middle";
        this.theme = themeColours();
        this.box(this.theme.sheet, 0, 0, this.width, this.height);
        const ticks = d3.ticks(this.from, this.to, this.plotWidth / 130);
        for (const tick of ticks) {
            this.box(this.theme.grid, Math.round(this.xOf(tick)), timelineSizes.axis, 1, this.height);
        }
        this.paintAxis(ticks);
        this.schedule.bandwidth.forEach((series, index) => this.paintSeries(series, index));

        const rows = [...this.rows.values()].filter((row) => this.isInView(row));
        this.clipped(0, () => this.paintLabels(rows));
        let hidesFlags = false;
        this.clipped(timelineSizes.labels, () => {
            this.paintShares(rows);
            for (const row of rows.filter((one) => this.isSparse(one))) {
                this.paintStalls(row);
                this.paintWork(row);
            }
            this.arrows = [];
            hidesFlags = this.showsFlags && !this.paintFlags();
            if (this.showsPath && this.pathIsSparse()) {
                this.paintPath();
            }
        });
        return {hidesFlags};
    }

    /** @type {(left: number, draw: () => void) => void} Below the head, in the coordinates of the rows */
    clipped(left, draw) {
        this.pen.save();
        this.pen.beginPath();
        this.pen.rect(left, this.headHeight, this.width - timelineSizes.margin - left, this.height);
        this.pen.clip();
        this.pen.translate(0, -this.scroll);
        draw();
        this.pen.restore();
    }

    /** @type {(colour: string, x: number, y: number, width: number, height: number) => void} */
    box(colour, x, y, width, height) {
        this.pen.fillStyle = colour;
        this.pen.fillRect(x, y, width, height);
    }

    /** @type {(words: string, x: number, y: number, colour: string, font?: string, align?: CanvasTextAlign) => void} */
    text(words, x, y, colour, font = "12px", align = "left") {
        Object.assign(this.pen, {fillStyle: colour, font: `${font} ${this.family}`, textAlign: align});
        this.pen.fillText(words, x, y);
    }

    /** @param {number[]} ticks */
    paintAxis(ticks) {
        /** @type {[number, string]} */
        const [unit, name] = this.to >= 1e4 ? [1e3, "ms"] : [1, "µs"];
        const decimals = d3.precisionFixed(d3.tickStep(this.from / unit, this.to / unit, this.plotWidth / 130));
        for (const tick of ticks) {
            const x = this.xOf(tick);
            this.text(`${(tick / unit).toFixed(decimals)} ${name}`, x, 12, this.theme.faint, "12px",
                x > this.width - 40 ? "right" : "center");
        }
    }

    /** @type {(series: Schedule["bandwidth"][0], index: number) => void} */
    paintSeries({name, peak, thousandths}, index) {
        const {axis, series, labels} = timelineSizes;
        const [bottom, height] = [axis + series * (index + 1) - 4, series - 7];
        this.text(name, 16, bottom - 21, this.theme.ink, "600 12px");
        this.text(`0 to ${formatRate(peak)}`, 16, bottom - 6, this.theme.faint, "11px");
        this.box("#2f6fde0f", labels, bottom - height, this.plotWidth, height);
        /** @param {number} slice */
        const edge = (slice) => Math.round(Math.min(labels + this.plotWidth,
            Math.max(labels, this.xOf(slice / thousandths.length * this.schedule.duration))));
        thousandths.forEach((value, slice) =>
            this.box("#7fa6ec", edge(slice), bottom, edge(slice + 1) - edge(slice), -height * value / 1000));
    }

    /** @param {Row[]} rows */
    paintLabels(rows) {
        for (const {group, top, height} of this.titles.filter((title) => this.isInView(title))) {
            const middle = top + height / 2;
            this.box(this.theme.rule, 0, top, this.width, 1);
            this.pen.fillStyle = "#8791a3";
            this.pen.fill(new Path2D(group.open ? `M2,${middle - 2}h9l-4.5,6z` : `M4,${middle - 4}v9l6,-4.5z`));
            this.text(group.name, 16, middle + 1, group.open ? this.theme.ink : this.theme.faint,
                group.open ? "600 13px" : "12px");
        }
        for (const {track, top} of rows.filter((row) => row.open)) {
            this.text(track.name, 16, top + 11, track.colour, "600 12px");
        }
    }

    /** @param {Row} row */
    isSparse({track, open}) {
        const [first, end] = track.work.within(this.from, this.to);
        return open && end - first < this.plotWidth / 2;
    }

    pathIsSparse() {
        const [first, end] = this.schedule.path.within(this.from, this.to);
        return end - first < this.plotWidth / 4;
    }

    /** @type {(spans: Spans, shares: Float32Array) => void} Adds the share of each pixel that the spans cover */
    addCoverage(spans, shares) {
        const scale = shares.length / (this.to - this.from);
        const [first, end] = spans.within(this.from, this.to);
        for (let index = first, covered = 0; index < end; ++index) {
            const left = Math.max(covered, (spans.begins[index] - this.from) * scale);
            covered = Math.max(covered, Math.min(shares.length, (spans.ends[index] - this.from) * scale));
            for (let x = Math.floor(left); x < covered; ++x) {
                shares[x] += Math.min(covered, x + 1) - Math.max(left, x);
            }
        }
    }

    /**
     * Each strip is a line of pixels in one image, stretched to the height of its row.
     * @param {Row[]} rows
     */
    paintShares(rows) {
        const width = Math.ceil(this.plotWidth);
        const image = new ImageData(width, 2 * rows.length + 1);
        /** @type {{top: number, height: number}[]} */
        const places = [];
        /** @type {(shares: Float32Array, colour: string, top: number, height: number) => void} */
        const addStrip = (shares, colour, top, height) => {
            const {r, g, b} = d3.rgb(colour);
            for (let x = 0, at = 4 * width * places.length; x < width; ++x, at += 4) {
                image.data[at] = r;
                image.data[at + 1] = g;
                image.data[at + 2] = b;
                image.data[at + 3] = shares[x] > 0 ? 30 + 225 * shares[x] : 0;
            }
            places.push({top, height});
        };
        const showsPathHere = this.showsPath && !this.pathIsSparse();
        for (const row of rows) {
            const {track, top, open} = row;
            const shares = new Float32Array(width);
            if (!this.isSparse(row)) {
                this.addCoverage(track.work, shares);
            }
            for (let x = Math.max(0, Math.ceil(this.xOf(track.until) - timelineSizes.labels)); x < width; ++x) {
                const slice = this.timeAt(timelineSizes.labels + x) / this.schedule.duration * track.shares.length;
                shares[x] = track.shares[Math.floor(slice)] ?? 0;
            }
            addStrip(shares, track.colour, open ? top + 1 : top, open ? 19 : row.height - 1);
            if (showsPathHere && track.critical.begins.length > 0) {
                this.addCoverage(track.critical, shares.fill(0));
                addStrip(shares, criticalColour, open ? top + 21 : top, 3);
            }
        }
        Object.assign(this.strips, {width, height: image.height}).getContext("2d")?.putImageData(image, 0, 0);
        this.pen.imageSmoothingEnabled = false;
        places.forEach(({top, height}, line) =>
            this.pen.drawImage(this.strips, 0, line, width, 1, timelineSizes.labels, top, this.plotWidth, height));
        rows.filter((row) => row.track.until < this.to).forEach((row) => this.hatch(row));
    }

    /** @param {Row} row Marks the time for which instructions are left out */
    hatch({track, top, height}) {
        const {pen} = this;
        const left = Math.max(timelineSizes.labels, this.xOf(track.until));
        const slant = top % 10;
        pen.beginPath();
        for (let x = Math.ceil(left / 10) * 10 + 10 - slant; x < this.width + height; x += 10) {
            pen.moveTo(x, top);
            pen.lineTo(x - height, top + height);
        }
        Object.assign(pen, {strokeStyle: `${this.theme.sheet}b0`, lineWidth: 1.5});
        pen.stroke();
    }

    /** @param {Row} row */
    paintStalls({track: {stalls, stallCauses}, top}) {
        const [first, end] = stalls.within(this.from, this.to);
        for (let index = first; index < end; ++index) {
            const [, waiter, signal] = this.schedule.stallCauses[stallCauses[index]];
            const left = Math.max(0, this.xOf(stalls.begins[index]));
            const width = Math.min(this.width, this.xOf(stalls.ends[index])) - left;
            const isChosen = this.chosen[waiter] || this.chosen[signal];
            this.box(isChosen ? this.theme.ink : this.theme.stall, left, top + 8, width, 5);
        }
    }

    /** @param {Row} row */
    paintWork({track, top}) {
        const {begins, ends} = track.work;
        const [first, end] = track.work.within(this.from, this.to);
        for (let index = first; index < end; ++index) {
            const operation = this.schedule.operations[track.codes[index]];
            const left = Math.max(timelineSizes.labels - 2, this.xOf(begins[index]));
            const width = Math.min(this.width, this.xOf(ends[index])) - left;
            if (width < 0) {
                continue;
            }
            const isChosen = this.chosen[track.codes[index]];
            this.box(isChosen ? this.theme.ink : track.colour, left, top + 1, Math.max(1, width), 19);
            // The next instruction may start before this one ends, and cover its tail.
            const room = Math.min(width, this.xOf(begins[index + 1] ?? Infinity) - left);
            if (room > 7) {
                this.box(this.theme.sheet, left - 0.5, top + 1, 1, 19);
            }
            if (room > 24) {
                this.paintName(operation.name, isChosen ? this.theme.sheet : "#fff", left + 4, top + 11, room - 7);
            }
        }
    }

    /** @type {(name: string, colour: string, x: number, y: number, room: number) => void} */
    paintName(name, colour, x, y, room) {
        this.pen.font = `11px ${this.family}`;
        const width = this.pen.measureText(name).width;
        if (width <= room || room > 60) {
            this.text(width <= room ? name : `${name.slice(0, room / width * name.length - 2)}…`, x, y, colour, "11px");
        }
    }

    /** False if there are too many. */
    paintFlags() {
        const {pen} = this;
        const arrows = [];
        for (const flag of this.schedule.flags) {
            if (flag.seen < this.from || flag.set > this.to) {
                continue;
            }
            const [from, to] = [this.rows.get(flag.from), this.rows.get(flag.to)];
            if (from && to && from.open && to.open && (this.isInView(from) || this.isInView(to))) {
                if (arrows.push({flag, from, to}) > this.plotWidth / 4) {
                    return false;
                }
            }
        }
        for (const {flag, from, to} of arrows) {
            const way = to.top > from.top ? 1 : -1;
            const [x1, y1] = [this.xOf(flag.set), from.top + 10.5 + 5 * way];
            const [x2, y2] = [this.xOf(flag.seen), to.top + 10.5 - 4 * way];
            const colour = flag.critical && this.showsPath ? criticalColour : `${this.theme.ink}c0`;
            Object.assign(pen, {strokeStyle: colour, fillStyle: colour, lineWidth: 1});
            const middle = (y1 + y2) / 2;
            const curve = new Path2D(`M${x1},${y1}C${x1},${middle} ${x2},${middle} ${x2},${y2 - 5 * way}v${3 * way}`);
            this.arrows.push({flag, curve});
            pen.stroke(curve);
            pen.fill(new Path2D(`M${x2},${y2}l-3.5,${-6.5 * way}h7z`));
        }
        return true;
    }

    /** @type {(x: number, y: number) => Flag | undefined} In the coordinates of the rows */
    arrowAt(x, y) {
        const {pen} = this;
        pen.save();
        pen.resetTransform();
        pen.lineWidth = 6;
        const arrow = this.arrows.find(({curve}) => pen.isPointInStroke(curve, x, y));
        pen.restore();
        return arrow?.flag;
    }

    /** A line under the stretches, which steps from row to row. */
    paintPath() {
        const {pen, schedule: {path, pathTracks}} = this;
        const [first, end] = path.within(this.from, this.to);
        const [steps, stretches] = [new Path2D(), new Path2D()];
        for (let index = first; index < end; ++index) {
            const row = this.rows.get(pathTracks[index]);
            if (row) {
                const y = row.open ? row.top + 22.5 : row.top + 1.5;
                const left = Math.max(0, this.xOf(path.begins[index]));
                const right = Math.min(this.width, this.xOf(path.ends[index]));
                steps.lineTo(left, y);
                steps.moveTo(right, y);
                stretches.rect(left - 0.5, y - 1.5, right - left + 1, 3);
            }
        }
        Object.assign(pen, {strokeStyle: criticalColour, fillStyle: criticalColour, lineWidth: 1});
        pen.stroke(steps);
        pen.fill(stretches);
    }
}
