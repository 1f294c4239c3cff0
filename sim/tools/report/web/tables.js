// Tables of figures, which the reader may sort and click.
"use strict";

/** "k.asc:9" comes before "k.asc:10". */
const naturalOrder = new Intl.Collator("en", {numeric: true});

/**
 * Columns with a `format` hold numbers, and are set to the right. With `sortable`, a click on a title sorts by it:
 * by its `rank` if it has one.
 * @template Row
 * @param {{title: string, value: (row: Row) => any, format?: (value: any) => Content,
 *          rank?: (row: Row) => number}[]} columns
 * @param {Row[]} rows
 * @param {{marked?: (row: Row) => boolean, click?: (row: Row) => void, sortable?: boolean}} options
 */
function table(columns, rows, {marked, click, sortable = false} = {}) {
    const lines = rows.map((row) => ({row, node: element("tr", {
        class: [marked?.(row) ? "marked" : "", click ? "clickable" : ""].join(" "),
        ...(click && {tabindex: 0, click: () => click(row), keydown: (event) => event.key === "Enter" && click(row)}),
    }, columns.map((column) => element("td", {class: column.format && "number"},
        column.format ? column.format(column.value(row)) : column.value(row))))}));
    const body = element("tbody", {}, lines.map(({node}) => node));

    /** @type {(title: HTMLElement, value: (row: Row) => any) => void} */
    const sortBy = (title, value) => {
        const order = title.getAttribute("aria-sort") === "ascending" ? "descending" : "ascending";
        titles.forEach((other) => other.removeAttribute("aria-sort"));
        title.setAttribute("aria-sort", order);
        const keyed = lines.map(({row, node}) => ({key: value(row) ?? null, node}));
        /** @type {(a: any, b: any) => number} */
        const compare = (a, b) => (typeof a === "string" ? naturalOrder.compare(a, b) : d3.ascending(a, b));
        // Rows without a figure come last, in either order.
        keyed.sort((a, b) => Number(a.key === null) - Number(b.key === null) ||
            (order === "ascending" ? compare(a.key, b.key) : compare(b.key, a.key)));
        keyed.forEach(({node}) => body.append(node));
    };
    const titles = columns.map((column) => element("th", {
        class: [column.format ? "number" : "", sortable ? "clickable" : ""].join(" "),
        click: sortable && ((event) => sortBy(event.currentTarget, column.rank ?? column.value)),
    }, column.title));
    return element("div", {class: "scrolls"},
        element("table", {class: "data"}, element("thead", {}, element("tr", {}, titles)), body));
}
