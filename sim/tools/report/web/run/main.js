// The page of a run. It shows one launch at a time, at first the longest, and keeps the choice in its address.
"use strict";

/** @param {RunData} data */
function noticesOf({failed, report: {program_status: status, values_skipped: skipped, findings}}) {
    const errors = findings.filter((finding) => finding.severity === "error").length;
    const causes = [errors > 0 && `davsim found ${format.plural(errors, "error")}`,
        status === null && "the program did not end by itself", status && `the program ended with status ${status}`];
    return [failed && element("p", {class: "notice bad"}, `This run failed: ${causes.filter(Boolean).join(", and ")}.`),
        skipped && element("p", {class: "notice fair"}, "Values were skipped: the program's results mean nothing.")];
}

/** @param {Launch} launch */
function assumptionsOf({assumed_keys: keys}) {
    return keys.length > 0 && element("p", {class: "notice fair"}, "The time leans on values that are only assumed: " +
        `${keys.map(({key, share}) => `${key} (${format.percent(share)})`).join(", ")}.`);
}

/** @type {(data: RunData, index: number, showLaunch: (index: number) => void) => HTMLElement} */
function headerOf({report: {hardware, launches, compiler}, launch_numbers: numbers, invocation}, index, showLaunch) {
    const launch = launches[index];
    const range = launch?.time_range_us?.map((us) => format.time(us)).join(" to ");
    const chip = hardware.name + (range ? ` (likely ${range})` : launch ? " (not calibrated)" : "");
    return element("header", {},
        element("h1", {title: launch?.kernel}, launch ? kernelName(launch.kernel) : "No launch was timed"),
        element("span", {class: "facts"}, `on ${chip}`,
            launch && `: ${format.plural(launch.blocks, "block")}, ` +
                `${format.plural(launch.instructions, "instruction")}, ${format.plural(launch.cycles, "cycle")}`),
        launches.length > 1 && element("select", {"aria-label": "Launch",
            change: (event) => showLaunch(event.target.selectedIndex)}, launches.map((one, at) => element("option",
            {selected: at === index},
            `Launch ${numbers[at]}: ${one.step ?? kernelName(one.kernel)}, ${format.time(one.time_us)}`))),
        invocation.length > 0 && element("div", {class: "invocation"}, invocation.map((words) =>
            element("code", {}, words)), compiler && element("span", {class: "facts"}, compiler)));
}

/** @param {(HTMLElement | null)[]} cards */
function sideBySide(...cards) {
    return cards.some(Boolean) && element("div", {class: "columns"}, cards);
}

/** @param {(HTMLElement | null)[]} cards */
function stacked(...cards) {
    return cards.some(Boolean) ? element("div", {class: "stack"}, cards) : null;
}

/** @type {(main: HTMLElement, index: number) => void} */
function drawRun(main, index) {
    /** @type {RunData} */
    const data = davsim.data;
    /** @type {Launch | undefined} */
    const launch = data.report.launches[index];
    const schedule = data.schedules[index];
    const source = new SourceView(data, launch);
    /** @param {number} other */
    const showLaunch = (other) => {
        history.pushState(null, "", `#launch-${data.launch_numbers[other]}`);
        drawRun(main, other);
        scrollTo(0, 0);
        main.querySelector("select")?.focus();
    };
    const findings = findingsCard(data, source);
    const causes = launch && [adviceCard(data, launch, source), criticalPathCard(launch, source)];
    main.replaceChildren();
    filled(main, {}, [
        headerOf(data, index, showLaunch), noticesOf(data), data.failed && findings,
        launch && [verdictOf(launch), assumptionsOf(launch)].flat(),
        launch?.advice.length ? sideBySide(...causes) : causes,
        !data.failed && findings, launch && schedule && scheduleCards(schedule, launch, source), source.node,
        launch?.simt && threadsCard(launch.simt, source),
        launch?.registers && registersCard(launch.registers, source),
        launch && [hierarchyCard(launch), sideBySide(stacked(rooflineCard(launch), buffersCard(launch, source)),
            stacked(stallsCard(launch), balanceCard(launch))), energyCard(launch, source), tensorsCard(launch),
            data.launch_count > 1 && launchesCard(data, launch, showLaunch)],
        tilingCard(data), programCard(data, source, showLaunch), hardwareCard(data)]);
    source.showHottest();
}

davsim.show((main) => {
    /** @type {RunData} */
    const {report: {launches}, launch_numbers: numbers} = davsim.data;
    const drawAddressed = () => {
        const index = numbers.findIndex((number) => location.hash === `#launch-${number}`);
        drawRun(main, index >= 0 ? index : indexOfLargest(launches.map((launch) => launch.time_us)));
    };
    addEventListener("hashchange", drawAddressed);
    drawAddressed();
});
