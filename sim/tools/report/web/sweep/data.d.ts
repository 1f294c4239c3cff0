// What summary_page.cpp writes. A setting is a value of each axis, and settings count from 0.

interface SweepAxis {
    name: string;
    labels: string[];
    positions: number[] | null;
    /** Its steps from the least value to the greatest, or as they were typed if they are not numbers */
    order: number[];
    stride: number;
    pointStride: number;
}

interface Ends { from: number; to: number; speedup: number; energy: number; area: number; power: number; perArea: number | null; perWatt: number | null }
interface Effect {
    axis: number;
    typical: number | null;
    largest: number;
    changes: { from: number; to: number; isGain: boolean; text: string }[];
    explanation: string;
    ends: Ends | null;
}
interface Listing { count: number; listed: number[] }

/** Every setting, in one group or over all groups. */
interface View {
    name: string;
    /** Both are null over all groups. The options are by axis and step. */
    firstPoint: number | null;
    command: { start: string; options: string[][]; end: string } | null;
    /** By setting: the index of its cause, and if that is 0, the columns that points.js names */
    rows: number[][];
    base: number[] | null;
    best: number | null;
    spread: number;
    overLimit: number;
    good: Listing;
    front: Listing;
    failed: Listing;
    effects: Effect[];
}

interface Outcome { setting: number; figure: number; speedup: number | null }
interface GroupRow { name: string; own: Outcome | null; shared: Outcome | null }
interface Groups { count: number; rows: GroupRow[]; baseNote: string; typicalLoss: number; largestLoss: number; largestLossIn: string }

interface Sweep {
    title: string;
    description: string;
    kernel: string;
    points: number;
    executions: number;
    aim: string;
    minimized: string;
    causes: string[];
    axes: SweepAxis[];
    groups: Groups | null;
    /** With groups, the first is over all of them */
    views: View[];
}

interface Measure { name: string; column: number; write: Format; better?: "less" | "more" }

/** What the reader looks at. */
interface Focus { view: View; setting: number; measure: Measure; pick: (setting: number, scrolls?: boolean) => void }
