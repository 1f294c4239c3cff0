// Saves a card as a standalone SVG. It copies what the browser has laid out: a rectangle for each background, a text
// for each line of text, and each chart with its styles as attributes. So bars and heat maps, which are HTML, save too.
"use strict";

const drawnStyles = ["fill", "fill-opacity", "stroke", "stroke-width", "stroke-dasharray", "stroke-linejoin",
    "paint-order", "text-anchor", "font-size", "font-weight"];

/** @param {SVGElement} chart */
function styledCopy(chart) {
    const copy = /** @type {SVGElement} */ (chart.cloneNode(true));
    const copies = copy.querySelectorAll("*");
    chart.querySelectorAll("*").forEach((original, index) => {
        const style = getComputedStyle(original);
        drawnStyles.forEach((name) => copies[index].setAttribute(name, style.getPropertyValue(name)));
    });
    copy.removeAttribute("style");
    return copy;
}

/**
 * The lines into which the browser has broken a text. It only tells where letters are: a lower one starts a line.
 * @param {Node} node
 * @returns {{text: string, box: DOMRect}[]}
 */
function linesOfText(node) {
    /** @type {{text: string, box: DOMRect}[]} */
    const lines = [];
    const range = document.createRange();
    for (const {0: letter, index = 0} of (node.textContent ?? "").matchAll(/./gsu)) {
        range.setStart(node, index);
        range.setEnd(node, index + letter.length);
        const box = range.getBoundingClientRect();
        const last = lines[lines.length - 1];
        if (last && (box.top < last.box.top + last.box.height / 2 || letter === " ")) {
            last.text += letter;
        } else if (letter !== " ") {
            lines.push({text: letter, box});
        }
    }
    return lines;
}

/**
 * In the window's coordinates.
 * @param {Element} node
 * @returns {SVGElement[]}
 */
function drawingOf(node) {
    const {x, y, width, height} = node.getBoundingClientRect();
    if (node instanceof SVGElement) {
        return [filled(styledCopy(node), {x, y, width, height}, [])];
    }
    if (node.matches("button, .on-screen")) {
        return [];
    }
    const style = getComputedStyle(node);
    const outline = style.outlineStyle === "solid" && {stroke: style.outlineColor, "stroke-width": style.outlineWidth};
    const background = style.backgroundColor === "rgba(0, 0, 0, 0)" ? [] : [shape("rect",
        {x, y, width, height, rx: parseFloat(style.borderTopLeftRadius), fill: style.backgroundColor, ...outline})];
    const ascent = 0.8;
    return [...background, ...[...node.childNodes].flatMap((child) => (child instanceof Element ? drawingOf(child)
        : linesOfText(child).map(({text, box}) => shape("text", {x: box.x, y: box.y + ascent * box.height,
            fill: style.color, "font-size": style.fontSize, "font-weight": style.fontWeight}, text))))];
}

/** @param {HTMLElement} plot */
function svgOf(plot) {
    // A saved plot is for paper and slides, whatever the screen's theme.
    document.documentElement.classList.add("light");
    const {x, y, width, height} = plot.getBoundingClientRect();
    const drawing = shape("svg",
        {width, height, viewBox: `${x} ${y} ${width} ${height}`, "font-family": getComputedStyle(plot).fontFamily},
        drawingOf(plot));
    document.documentElement.classList.remove("light");
    return new XMLSerializer().serializeToString(drawing);
}

/**
 * A card with a button that saves it.
 * @param {string} title
 * @param {Content} note
 * @param {Content[]} children
 */
function plotCard(title, note, ...children) {
    const plot = card(title, note, ...children);
    const save = () => {
        const href = URL.createObjectURL(new Blob([svgOf(plot)], {type: "image/svg+xml"}));
        element("a", {href, download: `${title.toLowerCase().replace(/[^\w.]+/g, "-")}.svg`}).click();
        URL.revokeObjectURL(href);
    };
    plot.prepend(element("button", {class: "save", click: save}, "Save SVG"));
    return plot;
}
