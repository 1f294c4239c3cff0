// A timeline that zooms and pans, with its controls.
"use strict";

class Timeline {
    /**
     * @param {Schedule} schedule
     * @param {(operation: Operation) => void} onChoose
     */
    constructor(schedule, onChoose) {
        this.schedule = schedule;
        this.onChoose = onChoose;
        this.canvas = element("canvas", {tabindex: 0, role: "img", "aria-label": "Timeline",
            mousemove: (event) => this.hover(event), mouseleave: tooltip.hide, click: (event) => this.click(event),
            keydown: (event) => this.press(event), wheel: (event) => this.panByWheel(event)});
        this.painter = new TimelinePainter(this.canvas, schedule);
        // The canvas is as tall as what shows, and stays in place while the spacer scrolls.
        this.spacer = element("div", {}, this.canvas);
        this.scroller = element("div", {class: "rows", scroll: () => this.repaint()}, this.spacer);
        this.thumb = element("i");
        this.status = element("span", {class: "note", role: "status"});
        this.isDue = false;
        /** In shares of the whole time, so that it outlives a change of width */
        this.view = {from: 0, width: 1};

        const smallestView = 0.005;
        this.zoom = d3.zoom().scaleExtent([1, Math.max(2, schedule.duration / smallestView)]).clickDistance(3)
            .filter(() => (d3.event.type === "wheel" ? d3.event.ctrlKey || d3.event.metaKey : !d3.event.button))
            .wheelDelta(() => -Math.max(-0.5, Math.min(0.5, d3.event.deltaY * (d3.event.deltaMode ? 0.1 : 0.01))))
            .on("zoom", () => this.zoomed(d3.event.transform));
        d3.select(this.canvas).call(this.zoom);
        new ResizeObserver(() => this.resize()).observe(this.scroller);

        const overview = element("div", {class: "overview", title: "The part that is shown", click: (event) => {
            const share = (event.clientX - overview.getBoundingClientRect().left) / overview.clientWidth;
            this.moveTo(share - this.view.width / 2, this.view.width);
        }}, this.thumb);
        this.node = element("div", {class: "timeline"}, this.controls(), overview, this.scroller);
    }

    controls() {
        /** @type {(name: string, click: () => void, title?: string) => HTMLElement} */
        const button = (name, click, title) => element("button", {click, "aria-label": title}, name);
        /** @type {(name: string, key: "showsPath" | "showsFlags", colour: string) => HTMLElement} */
        const toggle = (name, key, colour) => element("label", {}, element("input", {
            type: "checkbox", checked: true, style: `accent-color:${colour}`, change: (event) => {
                this.painter[key] = event.target.checked;
                this.repaint();
            }}), name);
        const closeUp = closeUpOf(this.schedule);
        return element("div", {class: "controls"},
            button("+", () => this.scale(2), "Zoom in"), button("−", () => this.scale(0.5), "Zoom out"),
            button("Whole", () => this.moveTo(0, 1)),
            closeUp[0] > 0 && button("Close-up", () => this.show(closeUp)),
            this.schedule.pathTracks.length > 0 && toggle("Critical path", "showsPath", criticalColour),
            this.schedule.flags.length > 0 && toggle("Flags that were waited for", "showsFlags", "#1b2433"),
            this.status);
    }

    /** @param {number[]} times */
    show([from, to]) {
        this.moveTo(from / this.schedule.duration, (to - from) / this.schedule.duration);
    }

    /** @param {Place | null} place */
    choose(place) {
        this.painter.chosen = place;
        this.repaint();
    }

    /** @param {number} factor */
    scale(factor) {
        const {from, width} = this.view;
        const narrowed = Math.max(width / factor, 1 / this.zoom.scaleExtent()[1]);
        this.moveTo(from + (width - narrowed) / 2, narrowed);
    }

    /** @type {(from: number, width: number) => void} */
    moveTo(from, width) {
        const k = Math.min(Math.max(1, 1 / width), this.zoom.scaleExtent()[1]);
        const {labels} = timelineSizes;
        const left = labels + Math.min(Math.max(0, from), 1 - 1 / k) * this.painter.plotWidth;
        d3.select(this.canvas).call(this.zoom.transform, d3.zoomIdentity.translate(labels - k * left, 0).scale(k));
    }

    /** @param {{k: number, x: number}} transform */
    zoomed({k, x}) {
        const {labels} = timelineSizes;
        this.view = {from: Math.max(0, ((labels - x) / k - labels) / this.painter.plotWidth), width: 1 / k};
        tooltip.hide();
        this.repaint();
    }

    resize() {
        const {painter} = this;
        this.spacer.style.height = `${painter.layOut()}px`;
        painter.width = this.scroller.clientWidth;
        painter.height = this.scroller.clientHeight;
        Object.assign(this.canvas.style, {width: `${painter.width}px`, height: `${painter.height}px`});
        const extent = [[timelineSizes.labels, 0], [timelineSizes.labels + painter.plotWidth, 0]];
        this.zoom.extent(extent).translateExtent(extent);
        this.moveTo(this.view.from, this.view.width);
        this.paint();
    }

    repaint() {
        if (!this.isDue) {
            this.isDue = true;
            requestAnimationFrame(() => this.isDue && this.paint());
        }
    }

    paint() {
        const {painter, view, schedule: {duration}} = this;
        this.isDue = false;
        if (painter.width === 0) {
            return;
        }
        painter.from = view.from * duration;
        painter.to = (view.from + view.width) * duration;
        painter.scroll = this.scroller.scrollTop;
        const {hidesFlags} = painter.paint();
        Object.assign(this.thumb.style, {left: `${100 * view.from}%`, width: `${100 * view.width}%`});
        Object.assign(this.canvas.dataset, {from: painter.from, to: painter.to});
        this.status.textContent = (hidesFlags ? "Zoom in to see flags. " : "") +
            (view.width < 1 ? `${format.time(view.width * duration)} of ` : "All ") + format.time(duration);
    }

    /** @param {WheelEvent} event */
    panByWheel(event) {
        const pixels = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
        if (!event.ctrlKey && !event.metaKey && (event.shiftKey || Math.abs(pixels) > Math.abs(event.deltaY))) {
            event.preventDefault();
            this.moveTo(this.view.from + pixels / this.painter.plotWidth * this.view.width, this.view.width);
        }
    }

    /** @param {KeyboardEvent} event */
    press(event) {
        const {from, width} = this.view;
        /** @type {[string[], () => void][]} */
        const actions = [
            [["+", "=", "w"], () => this.scale(1.5)], [["-", "s"], () => this.scale(1 / 1.5)],
            [["ArrowLeft", "a"], () => this.moveTo(from - width / 5, width)],
            [["ArrowRight", "d"], () => this.moveTo(from + width / 5, width)],
            [["0"], () => this.moveTo(0, 1)], [["Escape"], () => this.choose(null)]];
        const action = actions.find(([keys]) => keys.includes(event.key));
        if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
            event.preventDefault();
            action[1]();
        }
    }

    /**
     * What lies under the pointer. Of spans that overlap, the later is on top; a thin one counts as a few pixels wide.
     * @param {MouseEvent} event
     * @returns {{group?: Group, track?: Track, index?: number}}
     */
    find({offsetX: x, offsetY}) {
        const {painter} = this;
        /** @param {{top: number, height: number}} row */
        const isUnder = ({top, height}) =>
            offsetY >= painter.headHeight && offsetY + painter.scroll >= top && offsetY + painter.scroll < top + height;
        const group = painter.titles.find(isUnder)?.group;
        const track = [...painter.rows.values()].find(isUnder)?.track;
        if (group || !track || x < timelineSizes.labels) {
            return {group};
        }
        for (const slack of [0, 3]) {
            const from = painter.timeAt(x - slack);
            const [first, end] = track.work.within(from, painter.timeAt(x + slack));
            for (let index = end - 1; index >= first; --index) {
                if (track.work.ends[index] >= from) {
                    return {track, index};
                }
            }
        }
        return {track};
    }

    /** @type {(track: Track, index: number) => Content[]} */
    describe(track, index) {
        const {operations, cyclesPerUs} = this.schedule;
        const operation = operations[track.codes[index] >> 1];
        const begin = track.work.begins[index];
        const length = track.work.ends[index] - begin;
        const rate = operation.bytes / length * 1e6;
        const code = sourceTextAt(operation);
        return [operation.name, `${track.group}, ${track.name}`,
            `${format.time(length)}${cyclesPerUs ? ` (${format.count(length * cyclesPerUs)} cycles)` : ""}` +
                `, from ${format.time(begin)}`,
            operation.bytes > 0 && format.bytes(operation.bytes) +
                (length > 0 && track.name !== hostLanes[0].name ? ` at ${formatRate(rate)}` : ""),
            (track.codes[index] & 1) === 1 && "On the critical path",
            operation.file && placeName(operation), code && element("code", {}, code)];
    }

    /** @param {MouseEvent} event */
    hover(event) {
        const {group, track, index} = this.find(event);
        const time = this.painter.timeAt(event.offsetX);
        const series = this.schedule.bandwidth[Math.floor((event.offsetY - timelineSizes.axis) / timelineSizes.series)];
        const thousandths = series?.thousandths[Math.floor(time / this.schedule.duration * series.thousandths.length)];
        this.canvas.style.cursor = group || index !== undefined ? "pointer" : "grab";
        if (track && index !== undefined) {
            tooltip.show(event, this.describe(track, index));
        } else if (track && time >= track.until) {
            tooltip.show(event, ["Left out", "The shade is the share of the time in which this pipe works."]);
        } else if (thousandths !== undefined && event.offsetX >= timelineSizes.labels) {
            tooltip.show(event, [`${series.name}: ${formatRate(series.peak * thousandths / 1000)}`,
                `${format.percent(thousandths / 1000)} of its peak, around ${format.time(time)}`]);
        } else {
            tooltip.hide();
        }
    }

    /** @param {MouseEvent} event */
    click(event) {
        const {group, track, index} = this.find(event);
        tooltip.hide();
        if (group) {
            group.open = !group.open;
            this.resize();
        } else if (track && index !== undefined) {
            this.onChoose(this.schedule.operations[track.codes[index] >> 1]);
        } else {
            this.choose(null);
        }
    }
}

/**
 * @param {PackedSchedule} packed
 * @param {SourceView} source
 */
function timelineCard(packed, source) {
    const schedule = unpackSchedule(packed);
    const timeline = new Timeline(schedule, (operation) => source.reveal(operation));
    source.onChoose = (place) => timeline.choose(place);
    timeline.show(closeUpOf(schedule));

    const cut = schedule.groups.filter((group) => group.tracks.some((track) => track.until < Infinity));
    const omissions = [
        packed.left_out > 0 && `To keep the page small, ${format.count(packed.left_out)} spans of work are left out, ` +
            `with their flags, on ${cut.length} of ${format.plural(schedule.groups.length, "core")}. ` +
            "There the rows are hatched, and their shade is how busy the pipe is. All figures count every instruction.",
        packed.critical_until !== null &&
            ` The critical path is drawn only up to ${format.time(packed.critical_until / packed.cycles_per_us)}.`];
    const help = "Drag to pan. Zoom with Ctrl and the wheel, a pinch, or + and −. " +
        "Click an instruction for its line, or a core to open it.";
    return card("Timeline", help, timeline.node,
        omissions.some(Boolean) && element("p", {class: "note omission"}, omissions));
}
