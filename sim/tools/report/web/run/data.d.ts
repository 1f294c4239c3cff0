// What html.cpp writes. The report's own fields are those of docs/json.md.

interface CauseTime { cause: string; time_us: number; share: number }
interface Traffic { bytes: number; utilization: number; bytes_per_second: number; peak_bytes_per_second: number }
interface Advice { rule: string; message: string; fix: string; speedup: number; upper_bound: boolean; locations: Place[] }
interface Finding { kind: string; severity: string; message: string; fix: string; count: number; locations: Place[] }
interface LineTime extends Place { time_us: number; share: number; causes: CauseTime[]; instructions: number; busy_us: Record<string, number> }

interface Cores {
    used: number;
    available: number;
    shortest_us: number;
    mean_us: number;
    longest_us: number;
    balance: number;
    each: { core: number; running_us: number; busy_us: Record<string, number> }[];
}

interface WarpLine extends Place {
    instructions: number;
    time_share: number;
    active_lanes: number;
    requests_per_access: number | null;
    fewest_requests: number | null;
    conflict_ways: number | null;
}

interface Threads {
    thread_blocks: number;
    block_threads: number;
    shared_bytes: number;
    cache_bytes: number;
    cache_hit_rate: number | null;
    loads: Traffic;
    stores: Traffic;
    lines: WarpLine[];
}

interface RegisterLine extends Place {
    instructions: number;
    spills: number;
    operand_stall: number;
    unit_stall: number;
    barrier_stall: number;
}

interface Registers {
    calls: number;
    cycles: number;
    instructions_per_cycle: number;
    lines: RegisterLine[];
}

interface Tensor {
    name: string;
    size_bytes: number;
    read_bytes: number;
    write_bytes: number;
    dram_read_bytes: number;
    read_hit_rate: number | null;
    write_hit_rate: number | null;
    energy_j: number;
}

interface Roofline {
    unit: string;
    flops_per_second: number;
    peak_flops_per_second: number;
    roofs: { name: string; bytes_per_second: number; flops_per_byte: number | null; share: number | null }[];
    share: number;
}

interface Launch {
    kernel: string;
    blocks: number;
    instructions: number;
    flops_per_second: number;
    bound: string;
    bound_reason: string;
    time_us: number;
    time_range_us: [number, number] | null;
    assumed_keys: { key: string; share: number }[];
    cycles: number;
    overhead_us: number;
    start_us: number;
    step: string | null;
    share: number;
    gap_us: number;
    stream: number;
    beside: number[];
    alone_us: number | null;
    energy: { total_j: number; static_j: number; parts: Record<string, number>; lines: (Place & { energy_j: number })[] };
    power_w: number;
    over_power_cap: { cap_w: number; clock_hz: number | null; time_us: number | null } | null;
    cores: Record<string, Cores | null>;
    pipes: Record<string, Record<string, { busy_us: number; utilization: number }> | null>;
    overlap: number | null;
    l2: Traffic & { read_hit_rate: number | null; write_hit_rate: number | null; hit_rate: number | null };
    dram: Traffic & { read_bytes: number; write_bytes: number };
    host_link: Traffic | null;
    paths: Record<string, Traffic | undefined>;
    buffers: Record<string, BufferUse>;
    simt: Threads | null;
    registers: Registers | null;
    tensors: Tensor[];
    roofline: Roofline | null;
    stalls: Record<string, Record<string, CauseTime[] | undefined> | null>;
    critical_path: { causes: CauseTime[]; lines: LineTime[] } | null;
    grades: { figure: string; value: number; grade: string }[];
    at_limit: string | null;
    advice: Advice[];
}

interface HostSpan extends Place { lane: number; name: string; stream: number; bytes: number; begin: number; end: number }

interface RunData {
    /** With only the launches that the page shows */
    report: {
        hardware: { name: string };
        compiler: string | null;
        program_status: number | null;
        values_skipped: boolean;
        total_us: number;
        launches_us: number;
        gaps_us: number;
        host: { parts: CauseTime[]; to_device_bytes: number; to_host_bytes: number };
        bound_reason: string | null;
        tiling: { template_arguments: string[]; blocks: number; workspace_bytes: number; size_bytes: number;
            struct: string | null } | null;
        launches: Launch[];
        advice: Advice[];
        findings: Finding[];
    };
    failed: boolean;
    advice_sought: boolean;
    launch_count: number;
    launch_numbers: number[];
    schedules: (PackedSchedule | null)[];
    host_span_count: number;
    host_spans: HostSpan[];
    sources: SourceFile[];
    tiling_texts: { key: string; fields: [string, string][] } | null;
    settings: string[][];
    invocation: string[];
}
