// The top of the page: the run, what can be gained, the warnings, and where the time went.
import { commandView } from "./clipboard.js";
import { byId, element, fill, prose } from "./dom.js";
import { describeEmptiness, describeNarrowing, isNarrowed } from "./narrowing.js";
import { explainSum } from "./savings.js";
import { duration, percentage } from "./units.js";

function describeDevices(names) {
    return [...new Set(names)].map((name) => {
        const count = names.filter((other) => other === name).length;
        return count > 1 ? `${count} × ${name}` : name;
    }).join(", ");
}

function totalSavingNs({ timeline }) {
    return timeline.endsNs.recorded - timeline.endsNs.predicted;
}

function describeGain(summary) {
    const savingNs = totalSavingNs(summary);
    const findings = isNarrowed(summary) ? "the listed findings" : "the findings";
    if (summary.groups.length === 0) {
        return [describeEmptiness(summary)];
    }
    if (summary.groups.some((group) => group.mostSavingNs > group.savingNs)) {
        return [`What fixing ${findings} would save depends on how the processes wait for each other.`];
    }
    if (savingNs < summary.leastSavingNs) {
        return [`Fixing ${findings} would save little time.`];
    }
    const saving = `${duration(savingNs)} (${percentage(savingNs, summary.runNs)})`;
    return [`Fixing ${findings} would save about `, element("span", "gain", saving), "."];
}

function showNotices(summary) {
    byId("sum").textContent = explainSum(summary, summary.groups, totalSavingNs(summary));
    byId("narrowing").hidden = !isNarrowed(summary);
    fill(byId("narrowing"), describeNarrowing(summary).filter(Boolean));
    fill(byId("warnings"), summary.omissions.map(({ label, text }) =>
        element("li", null, element("b", null, `${label}: `), prose(text))));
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
    document.title = `${summary.command} – cuadvise${isNarrowed(summary) ? " (filtered)" : ""}`;
    byId("command").textContent = summary.command;
    byId("devices").textContent = describeDevices(summary.devices);
    byId("verdict").append("It ran for ", element("b", null, duration(summary.runNs)),
        ` after ${duration(summary.startUpNs)} of start-up. `, ...describeGain(summary));
    byId("job").textContent = [summary.sharing, summary.balance, summary.criticalRank].filter(Boolean).join(" ");
    byId("job").hidden = !byId("job").textContent;
    showNotices(summary);
    fill(byId("hints"), summary.hints.map((hint) =>
        element("li", null, prose(hint.text), ": ", commandView(hint.command))));
    showLimits(summary);
}
