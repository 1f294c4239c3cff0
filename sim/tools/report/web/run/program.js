// The program as a whole: the host's timeline, its launches, its tiling and its hardware.
"use strict";

/** By `HostLane` */
const hostLanes = [
    {name: "Allocation", colour: "#e0831a"}, {name: "To the device", colour: "#2f6fde"},
    {name: "To the host", colour: "#9159d1"}, {name: "On the device", colour: "#1f9d6b"}];

/**
 * A group of rows for each stream.
 * @param {RunData} data
 * @returns {Schedule}
 */
function hostSchedule({host_spans: spans, report}) {
    const streams = [...new Set(spans.map((span) => span.stream))].sort(d3.ascending);
    const groups = new Map(streams.map((stream) => {
        const name = streams.length === 1 ? "Host" : `Stream ${stream}`;
        return [stream, {name, open: true, tracks: hostLanes.map((lane) => new Track(lane.name, lane.colour, name))}];
    }));
    for (const [index, {stream, lane, begin, end}] of [...spans.entries()].sort((a, b) => a[1].begin - b[1].begin)) {
        const track = groups.get(stream)?.tracks[lane];
        track?.work.add(begin, end);
        track?.codes.push(index);
    }
    groups.forEach((group) => (group.tracks = group.tracks.filter(({codes}) => codes.length > 0)));
    return {duration: report.total_us || 1, operations: spans, stallCauses: [], groups: [...groups.values()], flags: [],
        path: new Spans(), pathTracks: [], bandwidth: []};
}

/**
 * @param {RunData} data
 * @param {SourceView} source
 * @param {(index: number) => void} showLaunch
 */
function programCard(data, source, showLaunch) {
    const {host, total_us: total, launches, advice, bound_reason: reason} = data.report;
    if (data.host_spans.length === 0) {
        return null;
    }
    const timeline = new Timeline(hostSchedule(data), source, (operation) => {
        const span = /** @type {HostSpan} */ (operation);
        const index = launches.findIndex(({kernel, stream, start_us: start}) =>
            kernel === span.name && stream === span.stream && Math.abs(start - span.begin) < 1e-3);
        return index >= 0 ? showLaunch(index) : source.reveal(span);
    });
    /** @type {Record<string, string>} */
    const colours = {kernels: hostLanes[3].colour, transfers: hostLanes[1].colour, allocation: hostLanes[0].colour};
    const parts = host.parts.map(({cause, share}) =>
        ({name: `${cause} ${format.percent(share)}`, value: share, colour: colours[cause] ?? neutralColour}));
    return card("The whole program", `${format.time(total)} from end to end, without the time of the host's own ` +
        `code. ${reason ?? ""} Copies take ${format.bytes(host.to_device_bytes)} to the device, and ` +
        `${format.bytes(host.to_host_bytes)} back.`,
    meter(parts, 1), legend(parts),
    timeline.node,
    data.host_span_count > data.host_spans.length && element("p", {class: "note omission"},
        `Only the first ${format.count(data.host_spans.length)} of ${format.count(data.host_span_count)} calls show.`),
    adviceList(advice, source));
}

/**
 * @param {RunData} data
 * @param {Launch} current
 * @param {(index: number) => void} showLaunch
 */
function launchesCard({report, launch_numbers: numbers, launch_count: count}, current, showLaunch) {
    const {launches} = report;
    const note = `From the first to the last they take ${format.time(report.launches_us)}, with ` +
        `${format.time(report.gaps_us)} of gaps. Click one to see it.${count === launches.length ? ""
        : ` The page holds ${launches.length} of the ${format.count(count)}: the longest of each kernel, then the ` +
            "earliest. --json has them all."}`;
    return card("Launches", note, element("div", {class: "launches"}, table([
        {title: "#", value: (launch) => numbers[launches.indexOf(launch)], format: format.count},
        ...(launches[0].step ? [{title: "Step", value: (/** @type {Launch} */ launch) => launch.step}] : []),
        {title: "Kernel", value: (launch) => kernelName(launch.kernel)},
        {title: "Bound by", value: (launch) => launch.bound},
        {title: "Blocks", value: (launch) => launch.blocks, format: format.count},
        {title: "Time", value: (launch) => launch.time_us, format: format.time},
        {title: "Share", value: (launch) => launch.share, format: format.percent},
        {title: "Gap before", value: (launch) => launch.gap_us || null, format: format.time},
        ...(launches.some(({beside}) => beside.length > 0) ? [{title: "Beside", value: besideText}] : []),
        {title: "Overlap", value: (launch) => launch.overlap, format: format.percent},
        {title: "L2 hits", value: (launch) => launch.l2.hit_rate, format: format.percent},
        {title: "DRAM use", value: (launch) => launch.dram.utilization, format: format.percent},
        {title: "Advice", value: (launch) => launch.advice[0]?.rule},
    ], launches, {marked: (launch) => launch === current, click: (launch) => showLaunch(launches.indexOf(launch)),
        sortable: true})));
}

/** @param {RunData} data */
function tilingCard({report: {tiling}, tiling_texts: texts}) {
    if (!tiling || !texts) {
        return null;
    }
    const template = tiling.template_arguments.length > 0 ? `, for <${tiling.template_arguments.join(", ")}>` : "";
    return card("Tiling", `The operator's host code chose the key ${texts.key}${template}, with ` +
        `${format.plural(tiling.blocks, "block")} and a workspace of ${format.bytes(tiling.workspace_bytes)}. ` +
        `It passes ${format.bytes(tiling.size_bytes)}${tiling.struct ? ` of ${tiling.struct}` : ""}.`,
    element("div", {class: "tiling"}, element("div", {}, texts.fields.map(([name, text]) =>
        element("p", {}, element("span", {class: "note"}, name), " ", element("code", {}, text))))));
}

/** @param {RunData} data */
function hardwareCard({settings}) {
    return element("details", {class: "card"}, element("summary", {}, "The hardware that was simulated"),
        element("pre", {class: "settings"}, settings.map(([key, text]) => `${key}: ${text}\n`)));
}
