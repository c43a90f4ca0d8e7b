// The top of the page: the run, what can be gained, the warnings, and where the time went.
import { byId, element, fill } from "./dom.js";
import { duration, percentage } from "./units.js";

function describeDevices(names) {
    return [...new Set(names)].map((name) => {
        const count = names.filter((other) => other === name).length;
        return count > 1 ? `${count} × ${name}` : name;
    }).join(", ");
}

function describeGain(summary) {
    const savingNs = summary.timeline.endsNs.recorded - summary.timeline.endsNs.predicted;
    if (summary.groups.length === 0) {
        return [summary.withoutFindings];
    }
    if (summary.groups.some((group) => group.mostSavingNs > group.savingNs)) {
        return ["What fixing the findings would save depends on how the processes wait for each other."];
    }
    if (savingNs < summary.leastSavingNs) {
        return ["Fixing the findings would save little time."];
    }
    const saving = `${duration(savingNs)} (${percentage(savingNs, summary.runNs)})`;
    return ["Fixing the findings would save about ", element("span", "gain", saving), "."];
}

function showLimits({ limits, runNs }) {
    const shown = limits.filter((limit) => limit.timeNs > 0);
    fill(byId("limit-bar"), shown.map((limit) => {
        const part = element("span", limit.name);
        part.style.flex = `${limit.timeNs} 0 1px`;
        part.title = limit.title;
        return part;
    }));
    fill(byId("limits"), shown.map((limit) => element("li", null,
        element("i", limit.name),
        `${limit.title} `,
        element("b", null, percentage(limit.timeNs, runNs)),
        element("span", "muted", ` ${duration(limit.timeNs)}`))));
}

export function showOverview(summary) {
    document.title = `${summary.command} – cuadvise`;
    byId("command").textContent = summary.command;
    byId("devices").textContent = describeDevices(summary.devices);
    byId("verdict").append("It ran for ", element("b", null, duration(summary.runNs)),
        ` after ${duration(summary.startUpNs)} of start-up. `, ...describeGain(summary));
    fill(byId("warnings"), summary.omissions.map(({ label, text }) =>
        element("li", null, element("b", null, `${label}: `), text)));
    fill(byId("hints"), summary.hints.map((hint) =>
        element("li", null, `${hint.text}: `, element("code", null, hint.command))));
    showLimits(summary);
}
