// What schedule_json.cpp and stored_page.cpp write.

interface Place { file: string; line: number; note?: string; calls?: Place[] }
interface BufferPiece extends Place { offset_bytes: number; bytes: number; queue: number | null; variable: number | null }
interface BufferVariable extends Place { name: string | null; queue: number | null; pieces: number; bytes: number }
interface BufferUse { used_bytes: number; size_bytes: number; utilization: number; pieces: BufferPiece[]; variables: BufferVariable[] }
interface SourceFile { file: string; text?: string; missing?: string }

/** Times are whole cycles, and each list is flat. */
interface PackedSchedule {
    cycles_per_us: number;
    duration: number;
    left_out: number;
    places: (Place & { name: string; thread_lines: Place[] })[];
    /** For each: its place, its bytes */
    operations: number[];
    tracks: {
        core: string;
        pipe: string;
        /** Of the cores that run one block, by their part of the critical path */
        rank: number;
        /** For each: from the last one's end to its begin, its length, 2 × its operation + 1 if it is critical */
        work: number[];
        /** For each span of work, or -1. Empty if none has one */
        footprints: number[];
        /** For each: from the last one's end to its begin, its length, its cause */
        stalls: number[];
        /** From here on there is only `busy` */
        until: number | null;
        /** For each equal slice of the launch, from "a" for idle to "z" for busy */
        busy: string;
    }[];
    /** As results::StallCause, with -1 for no operation */
    stall_causes: [reason: string, waiter: number, signal: number, work: number, waiterPipe: string, queue: number, awaitsFreeBuffer: boolean][];
    /**
     * Each has its tensor or -1, its sub-block, the bytes of reads that hit and miss, and those of writes. Then for each
     * touch: 4 × its memory + 2 if it writes + 1 if it reads, and its offset and size in blocks of 32 B
     */
    footprints: number[][];
    tensors: { name: string; on_host: boolean }[];
    /** For each: the track that sets it, 2 × the step to the one that waits + 1 if it is critical, from the last set to this, its delay */
    dependencies: number[];
    /** For each stretch: its track, from the last one's end to its begin, its length */
    critical_path: number[];
    critical_until: number | null;
    bandwidth: { name: string; peak: number; thousandths: number[] }[];
}

/** A version's longest launch, with the tracks of one block's cores */
interface Playback {
    name: string;
    launch_number: number;
    launch_count: number;
    core_count: number;
    buffers: Record<string, BufferUse>;
    sources: SourceFile[];
    schedule: PackedSchedule;
}
