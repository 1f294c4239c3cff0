// What every page starts from: its data, and elements in which text stays text.
// A page's scripts share one global scope. A view calls `davsim.show` once, with the function that draws it.
"use strict";

/** @typedef {Node | string | number | null | undefined | false} Leaf */
/** @typedef {Leaf | (Leaf | (Leaf | Leaf[])[])[]} Content Strings become text, never markup. Gaps are skipped. */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => void)>} Attributes */

/**
 * Spells out the characters that are invisible or that reorder their neighbours.
 * @param {any} value
 * @returns {any}
 */
function withVisibleText(value) {
    if (typeof value === "string") {
        return value.replace(/(?![\t\n])[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
            (mark) => `⟨U+${mark.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}⟩`);
    }
    // A schedule is long lists of numbers, which need no visit.
    const isNumbers = Array.isArray(value) && value.every((item) => typeof item === "number");
    if (value !== null && typeof value === "object" && !isNumbers) {
        for (const key of Object.keys(value)) {
            value[key] = withVisibleText(value[key]);
        }
    }
    return value;
}

const davsim = {
    /** @type {any} */
    data: withVisibleText(JSON.parse(document.getElementById("davsim-data")?.textContent ?? "null")),

    /**
     * Fills the page once all scripts have loaded. The body's `data-state` is then "ready", or "failed".
     * @param {(main: HTMLElement) => void} draw
     */
    show(draw) {
        document.addEventListener("DOMContentLoaded", () => {
            const main = document.body.appendChild(element("main"));
            document.title = withVisibleText(document.title);
            document.body.dataset.state = "failed";
            try {
                draw(main);
                document.body.dataset.state = "ready";
            } catch (error) {
                main.prepend(element("p", {class: "notice bad"}, `A fault in davsim stopped this page: ${error}`));
                throw error;
            }
        });
    },
};

/**
 * The first, if several are equal. 0 if there is none.
 * @type {(values: number[]) => number}
 */
function indexOfLargest(values) {
    return d3.scan(values, d3.descending) ?? 0;
}

/**
 * @template {Element} T
 * @param {T} node
 * @param {Attributes} attributes A function is a listener: `{click: () => ...}`
 * @param {Content[]} children
 * @returns {T}
 */
function filled(node, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === "function") {
            node.addEventListener(name, value);
        } else if (value !== null && value !== undefined && value !== false) {
            node.setAttribute(name, String(value));
        }
    }
    for (const child of children.flat(3)) {
        if (child !== null && child !== undefined && child !== false) {
            node.append(child instanceof Node ? child : String(child));
        }
    }
    return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Content[]} children
 */
function element(tag, attributes = {}, ...children) {
    return filled(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Content[]} children
 */
function shape(tag, attributes = {}, ...children) {
    return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Draws for the width that it gets, and again when that changes, so that a chart's text keeps its size.
 * @param {(width: number) => Content} draw
 */
function fitted(draw) {
    const node = element("div");
    let drawnWidth = 0;
    const redraw = () => {
        if (node.clientWidth > 0 && node.clientWidth !== drawnWidth) {
            drawnWidth = node.clientWidth;
            node.replaceChildren();
            filled(node, {}, [draw(drawnWidth)]);
        }
    };
    // It is first drawn as soon as the caller has put it in the page. Later drawings wait for a frame, because an
    // observer must not resize what it observes.
    queueMicrotask(redraw);
    new ResizeObserver(() => requestAnimationFrame(redraw)).observe(node);
    return node;
}

/**
 * A titled section. Put cards in a `div.columns` to set them side by side.
 * @param {string} title
 * @param {Content} note How to read it
 * @param {Content[]} children
 */
function card(title, note, ...children) {
    return element("section", {class: "card", "aria-label": title}, element("h2", {}, title),
        note ? element("p", {class: "note"}, note) : null, ...children);
}

/**
 * A row of large figures. The tone is "good", "fair" or "bad".
 * @param {{label: string, value: string, note?: string, tone?: string}[]} figures
 */
function tiles(figures) {
    return element("div", {class: "tiles"}, figures.map(({label, value, note, tone}) =>
        element("div", {class: "tile"}, element("div", {class: "label"}, label),
            element("div", {class: "value"}, value), element("div", {class: `remark ${tone ?? ""}`}, note))));
}

const tooltip = {
    box: element("div", {class: "tooltip", role: "tooltip", hidden: true}),

    /**
     * @param {MouseEvent} event
     * @param {Content[]} lines The first is the title
     */
    show(event, lines) {
        const {box} = tooltip;
        box.replaceChildren(...lines.filter(Boolean).map((line) => element("div", {}, line)));
        box.hidden = false;
        document.body.append(box);
        const gap = 14;
        const fitsBelow = event.clientY + gap + box.offsetHeight < innerHeight;
        box.style.left = `${Math.max(0, Math.min(event.clientX + gap, innerWidth - box.offsetWidth - 2 * gap))}px`;
        box.style.top = `${fitsBelow ? event.clientY + gap : event.clientY - gap - box.offsetHeight}px`;
    },

    hide() {
        tooltip.box.hidden = true;
    },

    /**
     * Attributes that give an element a tooltip.
     * @param {Content[]} lines
     * @returns {Attributes}
     */
    of(...lines) {
        return {mousemove: (event) => tooltip.show(event, lines), mouseleave: tooltip.hide};
    },
};
