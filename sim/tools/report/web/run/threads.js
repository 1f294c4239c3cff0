// What the warps of SIMT code did at each line.
"use strict";

/** @type {(threads: Threads, source: SourceView) => HTMLElement} */
function threadsCard(threads, source) {
    const note = `${format.plural(threads.thread_blocks, "block")} of ` +
        `${format.plural(threads.block_threads, "thread")}, with ${format.bytes(threads.shared_bytes)} of shared ` +
        `memory. The data cache has ${format.bytes(threads.cache_bytes)}` +
        (threads.cache_hit_rate === null ? "." : `, and hits ${format.percent(threads.cache_hit_rate)}.`) +
        " Requests are the 128 B sectors of a warp's access; ways are the words that its busiest bank serves in turn.";
    return card("Threads", note, table([
        {title: "Line", value: placeName},
        {title: "Of warps' time", value: (line) => line.time_share, format: format.percent},
        {title: "Active lanes", value: (line) => line.active_lanes, format: format.number},
        {title: "Requests per access", value: (line) => line.requests_per_access, format: format.number},
        {title: "Fewest possible", value: (line) => line.fewest_requests, format: format.number},
        {title: "Conflict ways", value: (line) => line.conflict_ways, format: format.number},
    ], threads.lines, {sortable: true, click: (line) => source.reveal(line)}));
}
