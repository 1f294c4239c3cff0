// What the page says first: the verdict, the advice, where the time goes, and what is wrong.
"use strict";

/**
 * The arithmetic, and the level of memory that carries most.
 * @param {Launch} launch
 */
function throughputTile({flops_per_second: flops, l2, dram, host_link: link}) {
    const [{rate, where}] = [{rate: l2.bytes_per_second, where: "through L2"},
        {rate: dram.bytes_per_second, where: "at DRAM"}, {rate: link?.bytes_per_second ?? 0, where: "on the host link"}]
        .sort((a, b) => b.rate - a.rate);
    const label = "Throughput";
    return flops > 0 ? {label, value: formatFlops(flops), note: rate > 0 ? `${formatRate(rate)} ${where}` : ""}
        : {label, value: formatRate(rate || null), note: rate > 0 ? where : ""};
}

/**
 * The numbers of the launches that it overlapped.
 * @param {Launch} launch
 */
function besideText({beside}) {
    const named = beside.slice(0, 6).map((index) => index + 1);
    const others = beside.length - named.length;
    return named.join(", ") + (others > 0 ? ` and ${format.count(others)} more` : "");
}

/** @param {Launch} launch */
function verdictOf(launch) {
    /** @type {Record<string, string>} */
    const tones = {"excellent": "good", "fair": "fair", "needs work": "bad"};
    const graded = launch.grades.map(({figure, value, grade}) => ({
        label: figure[0].toUpperCase() + figure.slice(1), value: format.percent(value), note: grade,
        tone: tones[grade],
    }));
    const kinds = coreKinds(launch);
    return [
        element("p", {class: "verdict"}, element("strong", {},
            `Bound by ${launch.bound === "host link" ? "the " : ""}${launch.bound}. `), launch.bound_reason),
        launch.alone_us !== null && element("p", {class: "note"}, `It ran beside launch${launch.beside.length > 1
            ? "es" : ""} ${besideText(launch)}. Alone it takes ${format.time(launch.alone_us)}, and its advice is ` +
            "for that case."),
        tiles([
            {label: "Time", value: format.time(launch.time_us),
                note: `${format.time(launch.overhead_us)} of it to launch`},
            throughputTile(launch),
            {label: "Cores in use", value: `${kinds[0]?.cores.used ?? 0} of ${kinds[0]?.cores.available ?? 0}`,
                note: kinds.map(({name, cores}, index) => (index ? `and ${cores.used} ${name}` : name)).join(", ")},
            {label: "Overlap", value: format.percent(launch.overlap),
                note: launch.overlap === null ? "at most one pipe works" : "of the most possible"},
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
                locations.map((place) => source.link(place, chainOf(place)))),
            element("p", {}, message), element("p", {}, element("strong", {class: "good"}, "Fix: "), fix))));
}

/** @type {(data: RunData, launch: Launch, source: SourceView) => HTMLElement} */
function adviceCard(data, {advice, at_limit: limit, critical_path: path, roofline}, source) {
    const causes = path?.causes.slice(0, 2)
        .map(({cause, share}) => `${cause} (${format.percent(share)})`).join(" and ");
    const reach = roofline ? `, and it reaches ${format.percent(roofline.share)} of its roofline` : "";
    const left = causes ? ` Most of the time goes to ${causes}${reach}.` : "";
    const none = data.advice_sought ? `No rule finds a gain of 3 % or more.${left}`
        : "Not tried: the run had --no-advice.";
    return card("What to change", null, advice.length > 0 ? adviceList(advice, source)
        : element("p", {}, limit && element("strong", {class: "good"}, "At the chip's limit. "), limit ?? none));
}

/** @type {(launch: Launch, source: SourceView) => HTMLElement | null} */
function criticalPathCard({critical_path: path, advice}, source) {
    if (!path) {
        return null;
    }
    // Without advice beside it, the card has the whole width.
    const isWide = advice.length === 0;
    const [mostCauses, mostLines] = isWide ? [4, 5] : advice.length === 1 ? [3, 2] : [5, 3];
    const named = path.causes.slice(0, path.causes.length > mostCauses + 1 ? mostCauses : undefined);
    const rest = path.causes.slice(named.length);
    /** @type {(label: Content, causes: CauseTime[], whole: Omit<CauseTime, "cause">) =>
        Parameters<typeof bars>[0][0]} */
    const row = (label, causes, whole) => ({label, value: null,
        text: [format.percent(whole.share), element("span", {class: "aside"}, format.time(whole.time_us))],
        parts: causes.map(({cause, time_us: us, share}) => ({value: share, colour: colourOfCause(cause),
            note: `${cause}: ${format.percent(share)}, ${format.time(us)}`}))});
    const others = {time_us: d3.sum(rest.map((one) => one.time_us)), share: d3.sum(rest.map((one) => one.share))};
    const causes = [...named.map((one) => row(one.cause, [one], one)),
        ...(rest.length > 0 ? [row(`${rest.length} others`, rest, others)] : [])];
    const largest = path.lines.filter((line) => line.file && line.time_us > 0).slice(0, mostLines);
    const lines = largest.map((line) => row(source.link(line, chainOf(line).slice(0, 1)), line.causes, line));
    const charts = (isWide ? [causes, lines] : [[...causes, ...lines]]).map((rows) => bars(rows, {most: 1}));
    // `bars` gives a grid of three cells a row. A rule goes between causes and lines, and a line's calls below it.
    const lastCells = charts.flatMap((chart) => [...chart.querySelectorAll(".figure")]).slice(causes.length);
    charts[0].children[3 * causes.length]?.before(element("hr", {class: "across"}));
    largest.forEach((line, index) => line.calls &&
        lastCells[index].after(element("div", {class: "calls"}, "in ", source.link(line, line.calls))));
    return card("Critical path", "The chain of work and waits that sets the time, by cause and by line.",
        element("div", {class: isWide && "columns halves"}, charts));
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
            finding.locations.map((place) => element("div", {class: "places"}, source.link(place, chainOf(place)),
                element("code", {}, sourceTextAt(place)), element("span", {class: "note"}, place.note))),
            finding.fix && element("p", {}, element("strong", {class: "good"}, "Fix: "), finding.fix));
    }));
}
