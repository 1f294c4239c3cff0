// A launch that plays, and the line that ties it to the timeline: either moves the other.
"use strict";

class LaunchPlayer extends Player {
    /**
     * @param {Recording} recording
     * @param {number} time It starts no earlier
     */
    constructor(recording, time) {
        super();
        this.recording = recording;
        const {groups} = recording.schedule;
        const firsts = groups.filter(({rank}, index) => rank !== groups[index - 1]?.rank);
        const held = firsts.filter(({rank}) => groups.some((group) =>
            group.rank === rank && group.tracks.some((track) => track.codes.length > 0)));
        /** @type {HTMLSelectElement} */
        this.menu = element("select", {"aria-label": "Core", hidden: firsts.length < 2,
            change: () => this.showCores(Number(this.menu.value))}, firsts.map((group) =>
            element("option", {value: group.rank, disabled: !held.includes(group)}, group.name)));
        this.controls.append(this.menu);
        this.floor = element("div");
        this.part = element("p", {class: "note"});
        this.heldNote = held.length < firsts.length
            ? `The page holds the instructions of ${held.length} of the ${firsts.length} choices in the menu. ` : "";
        this.node = playerCard(this.controls, this.lanes.node, this.floor, this.part);
        this.showCores(0);
        this.show(Math.max(time, this.start));
    }

    /** @param {number} rank */
    showCores(rank) {
        const flow = new Flow(this.recording, rank);
        const stage = new Stage(flow);
        const cores = this.recording.schedule.groups.length;
        const cut = flow.until === Infinity ? ""
            : `To stay small, the page holds what plays here only up to ${format.time(flow.until)}.`;
        this.menu.value = String(rank);
        this.floor.replaceChildren(stage.node);
        this.part.classList.toggle("omission", Boolean(this.heldNote || cut));
        setText(this.part, (cores > flow.cores.length ? `This is ${flow.cores.length} of the launch's ${cores} cores` +
            `${rank === 0 ? ", with most of the critical path" : ""}. ` : "") + this.heldNote + cut);
        this.setStages([stage]);
    }
}

class Playhead {
    /**
     * @param {Timeline} timeline
     * @param {LaunchPlayer} player
     */
    constructor(timeline, player) {
        this.timeline = timeline;
        this.player = player;
        const {painter, canvas, plot} = timeline;
        /** @param {PointerEvent} event */
        const drag = (event) => grip.hasPointerCapture(event.pointerId) && player.seek(Math.min(painter.to,
            Math.max(painter.from, painter.timeAt(event.clientX - canvas.getBoundingClientRect().left))));
        /** @type {HTMLElement} */
        const grip = element("i", {title: "Drag to move through time", pointermove: drag,
            pointerdown: (event) => grip.setPointerCapture(event.pointerId)});
        this.node = plot.appendChild(element("div", {class: "playhead"}, grip));
        canvas.addEventListener("keydown", (event) => player.press(event));
        // Play would take the view away from under the pointer.
        canvas.addEventListener("pointerdown", () => player.frame && player.seek(player.time));
        player.listeners.push(() => this.follow());
    }

    /** Where it lies in the timeline's view: from 0 to 1 if it shows. */
    get share() {
        const {player: {time, duration}, timeline: {view}} = this;
        return Number(((time / duration - view.from) / view.width).toFixed(6));
    }

    place() {
        const {share} = this;
        this.node.hidden = share < 0 || share > 1;
        this.node.style.left = `${timelineSizes.labels + share * this.timeline.painter.plotWidth}px`;
    }

    /** Turns the timeline's page once the clock has left it. */
    follow() {
        const {share, timeline, timeline: {view}} = this;
        const lead = 0.1;
        if (share < 0 || share > 1) {
            timeline.moveTo(view.from + (share - lead) * view.width, view.width);
        }
        this.place();
    }

    /**
     * @param {number} time
     * @param {Track} [track] Its core is played, if the page holds that
     */
    moveTo(time, track) {
        const {player} = this;
        const top = this.timeline.node.getBoundingClientRect().top;
        player.seek(time);
        if (track && track.codes.length > 0 && String(track.rank) !== player.menu.value) {
            player.showCores(track.rank);
            // Another core's diagram may be taller.
            scrollBy(0, this.timeline.node.getBoundingClientRect().top - top);
        }
    }

    /** @param {MouseEvent} event On the timeline */
    click({offsetX, offsetY}) {
        const {painter} = this.timeline;
        const y = offsetY + painter.scroll;
        const row = [...painter.rows.values()].find(({top, height}) => y >= top && y < top + height);
        if (offsetX >= timelineSizes.labels) {
            this.moveTo(Math.min(painter.timeAt(offsetX), painter.to),
                offsetY >= painter.headHeight ? row?.track : undefined);
        }
    }
}
