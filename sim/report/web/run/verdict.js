// What the page says first: the verdict, the advice, where the time goes, and what is wrong.
"use strict";

/** @param {Launch} launch */
function verdictOf(launch) {
    /** @type {Record<string, string>} */
    const tones = {"excellent": "good", "fair": "fair", "needs work": "bad"};
    const graded = launch.grades.map(({figure, value, grade}) => ({
        label: figure[0].toUpperCase() + figure.slice(1), value: format.percent(value), note: grade, tone: tones[grade],
    }));
    const kinds = coreKinds(launch);
    const moved = d3.sum(Object.entries(launch.paths).map(([key, path]) => (/^gm_|_gm$/.test(key) ? path?.bytes : 0)));
    const rates = [launch.flops > 0 && formatFlops(launch.flops / launch.time_us * 1e6),
        moved > 0 && formatRate(moved / launch.time_us * 1e6)];
    return [
        element("p", {class: "verdict"}, element("strong", {},
            `Bound by ${launch.bound === "host link" ? "the " : ""}${launch.bound}. `), launch.bound_reason),
        tiles([
            {label: "Time", value: format.time(launch.time_us), note: `${format.time(launch.overhead_us)} of it to launch`},
            {label: "Throughput", value: rates[0] || rates[1] || "–",
                note: rates[1] ? `${rates[0] ? `${rates[1]} ` : ""}to and from GM` : ""},
            {label: "Cores in use", value: `${kinds[0]?.cores.used ?? 0} of ${kinds[0]?.cores.available ?? 0}`,
                note: kinds.map(({name, cores}, index) => (index === 0 ? name : `and ${cores.used} ${name}`)).join(", ")},
            {label: "Overlap", value: format.percent(launch.overlap),
                note: launch.overlap === null ? "at most one pipe works" : "of what the pipes could hide"},
            ...graded,
            ...(launch.grades.some(({figure}) => figure === "L2 hit rate") ? []
                : [{label: "L2 hit rate", value: format.percent(launch.l2.read_hit_rate), note: "of reads"}])])];
}

/** @type {(advice: Advice[], source: SourceView) => HTMLElement[]} */
function adviceList(advice, source) {
    return advice.map(({rule, message, fix, speedup, upper_bound: isBound, locations}) =>
        element("div", {class: "advice"},
            element("div", {class: isBound ? "gain bound" : "gain", title: isBound
                ? "An upper bound: the fix is another program" : "Found by timing the run again without the problem"},
            isBound && element("small", {}, "up to"), format.speedup(speedup),
            !isBound && element("small", {}, "re-timed")),
            element("div", {}, element("div", {class: "places"}, element("strong", {}, rule),
                locations.map((place) => source.link(place))),
            element("p", {}, message), element("p", {}, element("strong", {class: "good"}, "Fix: "), fix))));
}

/** @type {(launch: Launch, source: SourceView) => HTMLElement} */
function adviceCard(launch, source) {
    const none = "No rule finds a gain of 3 % or more. A run with --no-advice tries none.";
    return card("What to change", null, launch.advice.length > 0 ? adviceList(launch.advice, source)
        : launch.at_limit
            ? element("p", {}, element("strong", {class: "good"}, "At the chip's limit. "), launch.at_limit)
            : element("p", {}, none));
}

/** @type {(launch: Launch, source: SourceView) => HTMLElement | null} */
function criticalPathCard({critical_path: path, time_us: total}, source) {
    if (!path) {
        return null;
    }
    const [mostCauses, mostLines] = [5, 3];
    const rest = path.causes.length > mostCauses + 1 ? path.causes.slice(mostCauses) : [];
    const causes = [...path.causes.slice(0, path.causes.length - rest.length),
        ...(rest.length > 0 ? [{cause: `${rest.length} others`, time_us: d3.sum(rest.map((one) => one.time_us))}] : [])];
    const lines = path.lines.filter((line) => line.file && line.time_us > 0).slice(0, mostLines);
    /** @type {(one: CauseTime) => {value: number, colour: string, note: string}} */
    const part = ({cause, time_us: value}) =>
        ({value, colour: colourOfCause(cause), note: `${cause}: ${format.time(value)}`});
    /** @param {number} us */
    const text = (us) => [format.percent(us / total), element("span", {class: "aside"}, format.time(us))];
    const chart = bars([
        ...causes.map((one, index) => ({label: one.cause, value: one.time_us, text: text(one.time_us),
            parts: (index === mostCauses && rest.length > 0 ? rest : [one]).map(part)})),
        ...lines.map((line) => ({label: source.link(line), value: line.time_us, text: text(line.time_us),
            parts: line.causes.map(part)}))], {most: total});
    chart.children[3 * causes.length]?.before(element("h3", {class: "across"}, "The largest lines"));
    return card("Critical path", "The chain of work and waits that sets the time. Only a gain here shortens it.", chart);
}

/** @type {(data: RunData, source: SourceView) => HTMLElement | null} */
function findingsCard({report: {findings}}, source) {
    /** @param {Finding} finding */
    const isError = (finding) => finding.severity === "error";
    const sorted = [...findings.filter(isError), ...findings.filter((finding) => !isError(finding))];
    return sorted.length === 0 ? null : card("Findings", null, sorted.map((finding) => {
        const [message, ...table] = finding.message.split("\n");
        return element("div", {class: `finding ${finding.severity}`},
            element("div", {class: "places"},
                element("strong", {class: isError(finding) ? "bad" : "fair"}, `${finding.severity}: ${finding.kind}`),
                finding.count > 1 && element("span", {class: "note"}, `${format.count(finding.count)} times`)),
            element("p", {}, message), table.length > 0 && element("pre", {}, table.join("\n")),
            finding.locations.map((place) => element("div", {class: "places"}, source.link(place),
                element("code", {}, sourceTextAt(place)), element("span", {class: "note"}, place.note))),
            finding.fix && element("p", {}, element("strong", {class: "good"}, "Fix: "), finding.fix));
    }));
}
