// A timeline that zooms and pans, with its controls. timeline_painter.js draws it. D3's zoom behaviour owns the view:
// the buttons and keys set its transform, as the mouse does, and `zoomed` turns that into a window of time. The canvas
// has no elements to click, so what lies under the pointer is looked up in the schedule, by its row and its time.
"use strict";

class Timeline {
    /**
     * @param {Schedule} schedule
     * @param {SourceView} source
     * @param {(operation: Operation) => void} onChoose
     */
    constructor(schedule, source, onChoose) {
        this.schedule = schedule;
        this.source = source;
        source.timelines.push(this);
        this.onChoose = onChoose;
        this.canvas = element("canvas", {tabindex: 0, role: "img", "aria-label": "Timeline",
            mousemove: (event) => this.hover(event), mouseleave: tooltip.hide, click: (event) => this.click(event),
            pointerdown: () => clearTimeout(this.pendingChoice),
            keydown: (event) => this.press(event), wheel: (event) => this.panByWheel(event)});
        this.painter = new TimelinePainter(this.canvas, schedule);
        // The canvas is as tall as what shows, and stays in place while the spacer scrolls.
        this.spacer = element("div", {}, this.canvas);
        this.scroller = element("div", {class: "rows", scroll: () => this.repaint()}, this.spacer);
        this.thumb = element("i");
        this.status = element("span", {class: "note", role: "status"});
        this.details = element("div", {class: "details", hidden: true});
        /** @type {Playhead | undefined} */
        this.playhead = undefined;
        this.plot = element("div", {class: "plot"}, this.scroller);
        this.pendingChoice = 0;
        this.isDue = false;
        /** In shares of the whole time, so that it outlives a change of width */
        this.view = {from: 0, width: 1};

        const smallestView = 0.005;
        this.zoom = d3.zoom().scaleExtent([1, Math.max(2, schedule.duration / smallestView)]).clickDistance(3)
            .filter(() => (d3.event.type === "wheel" ? d3.event.ctrlKey || d3.event.metaKey
                : d3.event.type === "dblclick" ? d3.event.offsetX >= timelineSizes.labels : !d3.event.button))
            .wheelDelta(() => -Math.max(-0.5, Math.min(0.5, d3.event.deltaY * (d3.event.deltaMode ? 0.1 : 0.01))))
            .on("zoom", () => this.zoomed(d3.event.transform));
        d3.select(this.canvas).call(this.zoom);
        new ResizeObserver(() => this.resize()).observe(this.scroller);
        matchMedia("screen and (prefers-color-scheme: dark)").addEventListener("change", () => this.paint());

        const overview = element("div", {class: "overview", title: "The part that is shown", click: (event) => {
            const share = (event.clientX - overview.getBoundingClientRect().left) / overview.clientWidth;
            this.moveTo(share - this.view.width / 2, this.view.width);
        }}, this.thumb);
        this.node = element("div", {class: "timeline"}, this.controls(), overview, this.plot, this.details);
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
            this.schedule.flags.length > 0 && toggle("Flags that were waited for", "showsFlags", "var(--ink)"),
            this.status);
    }

    /** @param {number[]} times */
    show([from, to]) {
        this.moveTo(from / this.schedule.duration, (to - from) / this.schedule.duration);
    }

    /** @param {Place | null} place */
    choose(place) {
        this.painter.chosen = place ? this.schedule.operations.map((operation) => runsLine(operation, place)) : [];
        this.repaint();
    }

    /** @param {Account} [account] */
    pin(account) {
        const lines = account ? accountLines(account, (place) => this.source.link(place, chainOf(place))) : [];
        this.details.replaceChildren(...lines.filter(Boolean).map((line) => element("div", {}, line)));
        this.details.hidden = !account;
    }

    /** Brings a span of the chosen line into view. False if it has none. */
    seek() {
        const {painter, schedule, scroller} = this;
        const found = nearestRun(schedule, painter.chosen, (painter.from + painter.to) / 2);
        if (!found) {
            return false;
        }
        const {group, track, spans, index} = found;
        group.open = true;
        this.resize();
        const row = /** @type {Row} */ (painter.rows.get(track));
        const [begin, end] = [spans.begins[index], spans.ends[index]];
        const [leastPixels, neighbours] = [6, 20];
        // It zooms in until the span is wide enough to see, and further if the row is crowded or the view must move.
        let length = Math.min(painter.to - painter.from, (end - begin) * painter.plotWidth / leastPixels);
        const next = d3.bisectLeft(track.work.begins, begin);
        const [earlier = 0, later = schedule.duration] =
            [-neighbours, neighbours].map((by) => track.work.begins[next + by]);
        if (!painter.isSparse(row) || end <= painter.from || begin >= painter.to) {
            length = Math.min(length, later - earlier);
        }
        if (length < painter.to - painter.from || end <= painter.from || begin >= painter.to) {
            this.show([(begin + end - length) / 2, (begin + end + length) / 2]);
        }
        // With its top and bottom exchanged, a row is in view only if all of it is.
        if (!painter.isInView({top: row.top + row.height, height: -row.height})) {
            scroller.scrollTop = row.top - (painter.headHeight + painter.height) / 2;
        }
        this.pin((spans === track.work ? workAccount : stallAccount)(schedule, track, index));
        this.playhead?.moveTo(begin, track);
        this.node.scrollIntoView({block: "nearest"});
        return true;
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
        this.playhead?.place();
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
            [["0"], () => this.moveTo(0, 1)], [["Escape"], () => this.clear()]];
        const action = actions.find(([keys]) => keys.includes(event.key));
        if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
            event.preventDefault();
            action[1]();
        }
    }

    clear() {
        this.choose(null);
        this.pin();
    }

    /**
     * What lies under the pointer.
     * @param {MouseEvent} event
     * @returns {{group?: Group, account?: Account}}
     */
    find({offsetX: x, offsetY}) {
        const {painter, schedule} = this;
        const y = offsetY + painter.scroll;
        /** @param {{top: number, height: number}} row */
        const isUnder = ({top, height}) => offsetY >= painter.headHeight && y >= top && y < top + height;
        const isInPlot = x >= timelineSizes.labels && offsetY >= painter.headHeight;
        const flag = isInPlot ? painter.arrowAt(x, y) : undefined;
        const stall =
            flag?.to.stalls.lastTouching(flag.seen, flag.seen, (one) => flag.to.stalls.ends[one] === flag.seen);
        if (flag && stall !== undefined) {
            return {account: stallAccount(schedule, flag.to, stall)};
        }
        const group = painter.titles.find(isUnder)?.group;
        const row = [...painter.rows.values()].find(isUnder);
        return group || !row || !isInPlot ? {group} : {account: this.accountIn(row, x, y - row.top)};
    }

    /**
     * Work lies over stalls, and later work over earlier. A thin span counts as a few pixels wide.
     * @type {(row: Row, x: number, y: number) => Account | undefined}
     */
    accountIn({track}, x, y) {
        const {painter, schedule} = this;
        const time = painter.timeAt(x);
        /** @type {(spans: Spans, slack: number) => number | undefined} */
        const near = (spans, slack) => spans.lastTouching(painter.timeAt(x - slack), painter.timeAt(x + slack));
        const pathTop = 20;
        const stretch = painter.showsPath && y >= pathTop
            ? near(track.critical, 0) ?? near(track.critical, 3) : undefined;
        if (stretch !== undefined) {
            return stretchAccount(schedule, track, stretch, time);
        }
        const work = near(track.work, 0) ?? near(track.work, 2);
        if (work !== undefined) {
            return workAccount(schedule, track, work);
        }
        if (time >= track.until) {
            return {title: "Left out", lines: [],
                facts: ["The shade is the share of the time in which this pipe works."]};
        }
        const stall = near(track.stalls, 0);
        return stall !== undefined ? stallAccount(schedule, track, stall)
            : schedule.cyclesPerUs && time < schedule.duration ? idleAccount(schedule, track, time) : undefined;
    }

    /** @param {MouseEvent} event */
    hover(event) {
        const {group, account} = this.find(event);
        const time = this.painter.timeAt(event.offsetX);
        const series = this.schedule.bandwidth[Math.floor((event.offsetY - timelineSizes.axis) / timelineSizes.series)];
        const thousandths = series?.thousandths[Math.floor(time / this.schedule.duration * series.thousandths.length)];
        this.canvas.style.cursor = group || account?.lines.length ? "pointer" : "grab";
        if (account) {
            tooltip.show(event, accountLines(account, placeName));
        } else if (thousandths !== undefined && event.offsetX >= timelineSizes.labels) {
            tooltip.show(event, [`${series.name}: ${formatRate(series.peak * thousandths / 1000)}`,
                `${format.percent(thousandths / 1000)} of its peak, around ${format.time(time)}`]);
        } else {
            tooltip.hide();
        }
    }

    /** @param {MouseEvent} event */
    click(event) {
        const {group, account} = this.find(event);
        tooltip.hide();
        if (event.detail > 1) {
            return;
        }
        if (group) {
            group.open = !group.open;
            this.resize();
            return;
        }
        this.playhead?.click(event);
        const operation = account?.lines[0]?.operation;
        this.clear();
        this.pin(account);
        if (operation) {
            this.source.choose(operation);
            // The page must stay where it is for as long as this may be half of a double click.
            const doubleClickMs = 500;
            this.pendingChoice = setTimeout(() => this.onChoose(operation), doubleClickMs);
        }
    }
}

/**
 * The launch as it plays, and its timeline.
 * @param {PackedSchedule} packed
 * @param {Launch} launch
 * @param {SourceView} source
 */
function scheduleCards(packed, {buffers}, source) {
    const schedule = unpackSchedule(packed);
    const timeline = new Timeline(schedule, source, (operation) => source.reveal(operation));
    const closeUp = closeUpOf(schedule);
    timeline.show(closeUp);
    const player = new LaunchPlayer({packed, schedule, buffers, lines: sourceLines}, closeUp[0]);
    timeline.playhead = new Playhead(timeline, player);

    const cut = schedule.groups.filter((group) => group.tracks.some((track) => track.until < Infinity));
    const omissions = [
        packed.left_out > 0 && `To keep the page small, ${format.count(packed.left_out)} spans of work are left out, ` +
            `with their flags, on ${cut.length} of ${format.plural(schedule.groups.length, "core")}. ` +
            "There the rows are hatched, and their shade is how busy the pipe is. All figures count every instruction.",
        packed.critical_until !== null &&
            ` The critical path is drawn only up to ${format.time(packed.critical_until / packed.cycles_per_us)}.`];
    const help = "Drag to pan. Zoom with Ctrl and the wheel, a pinch, a double click, or + and −. " +
        "Grey is a stall. Click an instruction, a stall, an arrow or the red line for its lines, or a core to open " +
        "it. The upright line is the moment that is shown above.";
    return [player.node, card("Timeline", help, timeline.node,
        omissions.some(Boolean) && element("p", {class: "note omission"}, omissions))];
}
