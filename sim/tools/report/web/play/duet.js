// Two versions that play side by side on one clock.
"use strict";

/**
 * Which part of a version is played, unless that is all of it.
 * @type {(playback: Playback, flow: Flow) => string}
 */
function partPlayed({launch_number: number, launch_count: launches, core_count: cores}, flow) {
    return [launches > 1 && `launch ${number} of ${format.count(launches)}, the longest`,
        cores > flow.cores.length && `${flow.cores.length} of its ${cores} cores`,
        flow.until < Infinity && `up to ${format.time(flow.until)}`].filter(Boolean).join("; ");
}

/** @param {Playback[]} playbacks At first the first two play */
function duetCard(playbacks) {
    if (playbacks.length < 2) {
        return null;
    }
    const player = new Player();
    const sides = playbacks.slice(0, 2).map((_, side) => ({
        menu: element("select", {"aria-label": ["First version", "Second version"][side], change: () => cast()},
            playbacks.map(({name}, index) => element("option", {selected: index === side}, name))),
        ending: element("span", {class: "ending"}), part: element("p", {class: "note"}), floor: element("div")}));
    const duet = element("div", {class: "duet"}, sides.map(({menu, ending, part, floor}) =>
        element("div", {}, element("div", {class: "billing"}, menu, ending, part), floor)));
    const cast = () => {
        const chosen = sides.map(({menu}) => playbacks[menu.selectedIndex]);
        player.setStages(chosen.map((playback, side) => {
            const {schedule: packed, buffers, sources} = playback;
            const flow = new Flow({packed, schedule: unpackSchedule(packed), buffers, lines: linesByFile(sources)}, 0);
            const stage = new Stage(flow, playback.name);
            const part = partPlayed(playback, flow);
            sides[side].floor.replaceChildren(stage.node);
            setText(sides[side].part, part && `Shown: ${part}`);
            return stage;
        }));
        duet.style.setProperty("--parts", d3.max(player.stages.map(({diagram}) => diagram.parts)));
    };
    player.listeners.push(() => player.stages.forEach(({flow: {recording: {schedule: {duration}}}}, side) => {
        const isDone = player.time >= duration;
        sides[side].ending.classList.toggle("good", isDone);
        setText(sides[side].ending, `${isDone ? "Done after" : "Its cores run for"} ${format.time(duration)}`);
    }));
    cast();
    player.show(player.start);
    return playerCard(player.controls, player.lanes.node, duet);
}
