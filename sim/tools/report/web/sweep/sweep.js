// A sweep's page: over all groups or for one, its best point, its front, what each key does, and every point.
"use strict";

/**
 * @param {string} title
 * @param {Listing} settings
 * @param {Parameters<typeof table<number>>[0]} columns
 * @param {Focus} focus
 */
function pointsCard(title, {count, listed}, columns, {view, pick}) {
    /** @type {typeof columns} */
    const keys = sweep.axes.map(({name, order}, axis) => ({title: name, value: (setting) => labelOf(setting, axis),
        rank: (setting) => order.indexOf(stepOf(setting, axis))}));
    /** @type {typeof columns[0]} */
    const number = {title: capitalised(nounOf(view)), value: (setting) => numberOf(view, setting), format: String};
    return count > 0 && card(title,
        count > listed.length && `The first ${listed.length} of ${format.count(count)}; results.csv has all`,
        table([number, ...keys, ...columns], listed,
            {marked: (setting) => setting === view.best, click: pick, sortable: true}));
}

/** @param {Focus} focus */
function pointsCards(focus) {
    const {view} = focus;
    const nouns = `${capitalised(nounOf(view))}s`;
    /** @type {Parameters<typeof table<number>>[0]} */
    const figures = measuresOf(view).map((measure) =>
        ({title: measure.name, value: (setting) => figureOf(view, setting, measure), format: measure.write}));
    /** @type {typeof figures[0]} */
    const standing =
        {title: "", value: (setting) => ["", "Pareto", "Over a limit"][view.rows[setting][standingColumn]]};
    return [pointsCard("The Pareto front, the fastest first", view.front, figures, focus),
        pointsCard(`${nouns}, the best first`, view.good, [...figures, standing], focus),
        pointsCard(`${nouns} that failed`, view.failed,
            [{title: "Cause", value: (setting) => failureOf(view, setting)}], focus)];
}

/** @param {View} view */
function verdictTiles(view) {
    const {best, good, failed, overLimit} = view;
    const remarks = [failed.count > 0 && `${format.count(failed.count)} failed`,
        overLimit > 0 && `${format.count(overLimit)} over a limit`].filter(Boolean);
    const setting = best ?? good.listed[0];
    return element("div", {class: "stack"},
        element("p", {class: `notice ${best === null ? "bad" : "good"}`},
            element("b", {}, best === null ? `No ${nounOf(view)} is within the limits. The nearest`
                : isOverall(view) ? "Best for all together" : "Best"),
            `: ${nameOf(view, setting)}${allAxes.length > 0 ? ", " : ""}${settingsOf(setting)}`),
        tiles([...measuresOf(view).slice(0, 4).map((measure, index) => ({
            label: measure.name,
            value: measure.write(figureOf(view, setting, measure)),
            note: index === 0 && view.spread > 1 ? `${format.speedup(view.spread)} as fast as the slowest` : "",
        })), {label: `${capitalised(nounOf(view))}s`, value: format.count(view.rows.length),
            tone: remarks.length > 0 ? "fair" : undefined, note: remarks.join(", ") || "all succeeded"}]));
}

/** @param {Focus} focus */
function speedupsCard({view, setting}) {
    const {speedup} = measures;
    const rows = [
        ...sweep.views.slice(1).map((group) => ({label: group.name, value: figureOf(group, setting, speedup)})),
        {label: "Geometric mean", value: figureOf(view, setting, speedup), colour: palette[2]}];
    return plotCard("Speed-up against the base", `At ${settingsOf(setting)}. ${sweep.groups?.baseNote}`,
        bars(rows, {format: format.speedup, most: Math.max(1, ...rows.map(({value}) => value ?? 0))}));
}

/** @param {Groups} groups */
function bestForEachCard({count, rows, typicalLoss, largestLoss, largestLossIn}) {
    const {name, write} = measures[sweep.minimized];
    return card("Best for each",
        [largestLoss >= 1.01 && `The best for all has ${format.speedup(typicalLoss)} the ${name.toLowerCase()} of ` +
            `each one's own best, and at most ${format.speedup(largestLoss)}, in ${largestLossIn}. `,
        count > rows.length && `These are the first ${rows.length} of ${format.count(count)}; results.csv has all.`],
        table([{title: "", value: (row) => row.name},
            ...sweep.axes.map((one, axis) => ({title: one.name,
                value: (/** @type {GroupRow} */ {own}) => (own ? labelOf(own.setting, axis) : "–")})),
            {title: name, value: ({own}) => own?.figure, format: write},
            {title: "Speed-up", value: ({own}) => own?.speedup, format: format.speedup},
            {title: "With the best for all", value: ({shared}) => shared?.figure, format: write},
            {title: "Its speed-up", value: ({shared}) => shared?.speedup, format: format.speedup}], rows));
}

/** @param {View} view */
function viewSection(view) {
    const choices = measuresOf(view);
    const [front, charts] = [element("div", {class: "stack"}), element("div", {class: "columns"})];
    /** @type {Focus} */
    const focus = {
        view,
        setting: view.good.listed[0] ?? 0,
        measure: choices.find(({column}) => column === measures[sweep.minimized].column) ??
            choices[sweep.minimized === "energy_j" ? 1 : 0],
        pick(setting, scrolls = true) {
            focus.setting = setting;
            tooltip.hide();
            // Drawing replaces the menus, so the focus is given back to the one of the same name.
            const name = document.activeElement?.getAttribute("aria-label");
            draw();
            [...front.querySelectorAll("select")].find((one) => one.getAttribute("aria-label") === name)?.focus();
            if (scrolls) {
                front.querySelector("[aria-label^=Picked]")?.scrollIntoView({block: "nearest"});
            }
        },
    };
    const draw = () => {
        const [speed, energy, , area] = choices;
        front.replaceChildren();
        filled(front, {}, [view.good.count > 1 &&
            element("div", {class: "columns"}, [energy, area].map((cost) => frontCard(focus, speed, cost))),
        element("div", {class: "columns"}, pickedCard(focus), isOverall(view) && speedupsCard(focus))]);
        charts.replaceChildren(...sliceCards(focus));
    };
    const bestForEach = isOverall(view) && sweep.groups && bestForEachCard(sweep.groups);
    if (view.good.count === 0) {
        return element("div", {class: "stack"}, element("p", {class: "notice bad"},
            isOverall(view) ? "No setting succeeded in all." : "No point succeeded."), bestForEach, pointsCards(focus));
    }
    draw();
    return element("div", {class: "stack"}, verdictTiles(view), front, bestForEach,
        view.effects.length > 0 && [effectsCard(focus), returnsCard(view),
            element("div", {class: "pickers"},
                picker("Plots through the picked one show", choices.map(({name}) => name),
                    choices.indexOf(focus.measure), (index) => {
                        focus.measure = choices[index];
                        charts.replaceChildren(...sliceCards(focus));
                    })), charts],
        pointsCards(focus));
}

davsim.show((main) => {
    const section = element("div");
    // With nothing to choose, there is nothing to say over all groups.
    const views = allAxes.length > 0 ? sweep.views : sweep.views.slice(1);
    /** @param {View} shown */
    const open = (shown) => {
        tabs.forEach((tab, index) => tab.setAttribute("aria-pressed", String(views[index] === shown)));
        section.replaceChildren(viewSection(shown));
    };
    const tabs = views.map((view) => element("button", {click: () => open(view)}, view.name));
    open(views[0]);
    filled(main, {}, [
        element("header", {}, element("h1", {}, sweep.title),
            sweep.description !== "" && element("p", {}, sweep.description),
            element("p", {class: "note"},
                `${format.plural(sweep.points, "point")} from ${format.plural(sweep.executions, "execution")}. `,
                `The best has ${sweep.aim}. A point's time and energy are those of its launches`,
                sweep.kernel === "" ? ". " : ` of ${sweep.kernel}. `,
                "Energy and area are estimates that rank designs.")),
        sweep.groups && element("nav", {class: "tabs"}, tabs), section]);
});
