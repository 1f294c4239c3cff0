// Debian has no types for D3.
declare const d3: any;
