// One clock for one or more stages, with its controls. A stage is drawn from the time alone and keeps nothing from the
// frame before, so playing, stepping and seeking all come down to `show(time)`.
"use strict";

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

class Player {
    constructor() {
        /** @type {Stage[]} */
        this.stages = [];
        /** @type {(() => void)[]} Told of each change */
        this.listeners = [];
        this.time = 0;
        this.duration = 0;
        /** Simulated microseconds in a second, at the usual speed */
        this.pace = 0;
        /** The request for the next frame while it plays, or else 0 */
        this.frame = 0;

        this.playButton = element("button", {class: "play", click: () => this.toggle()}, "Play");
        /** @type {HTMLInputElement} */
        this.slider = element("input", {type: "range", min: 0, step: "any", "aria-label": "Time",
            input: (event) => this.seek(event.target.valueAsNumber)});
        this.reading = element("span", {class: "reading"});
        this.speed = element("select", {"aria-label": "Speed", change: () => this.lanes.show()});
        this.controls = element("div", {class: "transport", keydown: (event) => this.press(event)}, this.playButton,
            element("button", {"aria-label": "Step back", click: () => this.step(-1)}, "‹ Step"),
            element("button", {"aria-label": "Step forward", click: () => this.step(1)}, "Step ›"),
            this.slider, this.reading, this.speed);
        /** @type {Lanes} */
        this.lanes = new Lanes(this);
        // Tiles are placed in pixels.
        new ResizeObserver(() => requestAnimationFrame(() => this.showStages())).observe(this.controls);
        reducedMotion.addEventListener("change", () => this.showStages());
    }

    /**
     * At the usual speed, a typical copy takes a second, unless the next would then be long in coming.
     * @param {Stage[]} stages
     */
    setStages(stages) {
        const [leastSeconds, leastSecondsAtFullSpeed, mostSeconds] = [8, 2, 4];
        this.stages = stages;
        this.duration = Math.max(...stages.map(({flow}) => flow.recording.schedule.duration));
        const rhythms = stages.map(({flow}) => flow.rhythm);
        this.pace = Math.min(this.duration / leastSeconds,
            Math.max(...rhythms.map(({length, period}) => Math.max(length, period / mostSeconds))) || Infinity);
        const slowest = Math.min(this.pace, ...rhythms.map(({length}) => length || Infinity)) / mostSeconds;
        // The menu has the speeds at which a copy takes at most a few seconds, and the whole launch at least two.
        const speeds = [-10, -8, -6, -4, -2, -1, 0, 1, 2, 4, 6, 8, 10, 12].map((power) => 2 ** power).filter((speed) =>
            speed * this.pace >= slowest && speed * this.pace * leastSecondsAtFullSpeed <= this.duration);
        const chosen = speeds.find((speed) => speed === Number(this.speed.value)) ?? 1;
        this.speed.replaceChildren(...speeds.map((speed) => element("option",
            {value: speed, selected: speed === chosen}, `${format.si("s")(speed * this.pace / 1e6)} a second`)));
        this.slider.max = String(this.duration);
        this.show(this.time);
    }

    /** Simulated microseconds in a second */
    get rate() {
        return this.pace * Number(this.speed.value);
    }

    /** Until the first pipe works, there is nothing to see. */
    get start() {
        return d3.min(this.stages.flatMap(({flow}) => flow.workers.map(({work}) => work.begins[0]))) ?? 0;
    }

    showStages() {
        const words = this.stages.map((stage) => stage.show(this.time, reducedMotion.matches));
        this.lanes.show();
        // A screen reader could not keep up with play.
        if (!this.frame) {
            this.slider.setAttribute("aria-valuetext", `${format.time(this.time)}: ${words.join(". ")}`);
        }
    }

    /** @param {number} time */
    show(time) {
        this.time = Math.min(Math.max(0, time), this.duration);
        this.slider.valueAsNumber = this.time;
        setText(this.reading, `${format.time(this.time)} of ${format.time(this.duration)}`);
        setText(this.playButton, this.frame ? "Pause" : "Play");
        this.showStages();
        this.listeners.forEach((listener) => listener());
    }

    /** @param {number} time Pauses there */
    seek(time) {
        cancelAnimationFrame(this.frame);
        this.frame = 0;
        this.show(time);
    }

    /** @param {number} way To the next moment, or the last, at which an instruction begins or ends */
    step(way) {
        const {time} = this;
        const moments = this.stages.flatMap(({flow}) => flow.workers.flatMap(({work}) => {
            const [first, end] = work.within(time, time);
            const from = Math.max(0, first - 1);
            return [...work.begins.slice(from, end + 1), ...work.ends.slice(from, end), work.reaches[first - 1] ?? 0];
        }));
        this.seek(way > 0 ? d3.min(moments.filter((one) => one > time)) ?? this.duration
            : d3.max(moments.filter((one) => one < time)) ?? 0);
    }

    toggle() {
        if (this.frame) {
            this.seek(this.time);
            return;
        }
        const endOfHeld = () => Math.min(this.duration, Math.max(...this.stages.map(({flow}) => flow.until)));
        const [stillMs, longestFrameMs] = [1000, 250];
        let last = performance.now();
        const advance = () => {
            const elapsedMs = performance.now() - last;
            this.frame = this.controls.isConnected ? requestAnimationFrame(advance) : 0;
            // With reduced motion it shows one still picture after another.
            if (!reducedMotion.matches || elapsedMs >= stillMs) {
                last += elapsedMs;
                const seconds = (reducedMotion.matches ? stillMs / 2 : Math.min(elapsedMs, longestFrameMs)) / 1000;
                const time = this.time + seconds * this.rate;
                this[time < endOfHeld() ? "show" : "seek"](Math.min(time, endOfHeld()));
            }
        };
        this.frame = requestAnimationFrame(advance);
        this.show(this.time < endOfHeld() ? this.time : this.start);
    }

    /** @param {KeyboardEvent} event */
    press(event) {
        /** @type {Record<string, (() => void) | false>} */
        const actions = {
            " ": !(event.target instanceof HTMLButtonElement) && (() => this.toggle()),
            ",": () => this.step(-1), ".": () => this.step(1),
            // The timeline pans with these.
            ArrowLeft: event.currentTarget === this.controls && (() => this.step(-1)),
            ArrowRight: event.currentTarget === this.controls && (() => this.step(1))};
        const action = actions[event.key];
        const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey;
        if (action && isPlain && !(event.target instanceof HTMLSelectElement)) {
            event.preventDefault();
            action();
        }
    }
}

/** @param {Content[]} children */
function playerCard(...children) {
    const note = "A buffer has the colour of the pipe that works on it. It is grey while its data wait, and empty " +
        "once nothing will read them again. #3 is a tensor's third load, and what is made from it.";
    return filled(card("Watch it run", null, ...children), {class: "card player"},
        [element("p", {class: "note"}, note)]);
}
