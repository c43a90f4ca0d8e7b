// The selected group: each finding's source, evidence, stack and fix, and then the group's diff.
import { byId, element, fill } from "./dom.js";
import { tierBadge } from "./finding_list.js";
import { iterationView, stepList } from "./loop_view.js";
import { counted, duration, percentage } from "./units.js";

const DIFF_LINE_CLASSES = { "+": "added", "-": "removed", "@": "muted" };

function listing(label, lines) {
    const block = fill(element("pre", "listing"), lines);
    block.tabIndex = 0;
    block.setAttribute("aria-label", label);
    return block;
}

function sourceListing(lines) {
    return lines.length > 0 && listing("Source", lines.map((line) => {
        const row = element("span", line.isSite && "site", line.text.trimEnd());
        row.dataset.line = line.number;
        return row;
    }));
}

// A removed line may begin with "--" too, so a file's header is told by its second line.
function diffListing(diff) {
    const lines = diff.split(/(?<=\n)/);
    const startsHeader = (index) => lines[index]?.startsWith("--- ") && lines[index + 2]?.startsWith("@@");
    return listing("Diff", lines.map((line, index) =>
        element("span", startsHeader(index) || startsHeader(index - 1) ? "muted" : DIFF_LINE_CLASSES[line[0]], line)));
}

function stackView(finding) {
    const frames = finding.stack.map((frame) => element("li", frame.isUsers && "users",
        element("span", null, frame.name || "(no name)"),
        element("span", null, frame.place, frame.isInlined && " (inlined)")));
    return element("details", null,
        element("summary", null, finding.callers, element("span", "muted", ` (${counted(frames.length, "frame")})`)),
        fill(element("ol", "stack"), frames));
}

function describeCalls(finding) {
    const library = finding.libraryCall ? ` inside ${finding.libraryCall}` : "";
    const blocked = finding.blockedNs > 0 ? `, ${duration(finding.blockedNs)} of it waiting` : "";
    return `${counted(finding.calls, "call")} of ${finding.api}${library}, ${duration(finding.timeNs)} in all${blocked}`;
}

// Rows of a term and its description. Those without a description are not shown.
function fixRows({ fix, advice }) {
    if (fix.madeBy) {
        return [["Fix", `the edit for ${fix.madeBy} fixes this too`]];
    }
    if (fix.tier === "safe") {
        const better = fix.heldBackReason && `--likely has an edit that saves more; not proven, because ${fix.heldBackReason}`;
        return [["Safe fix", fix.action], ["Held back", better]];
    }
    if (fix.tier === "likely" || fix.isHeldBack) {
        return [
            ["Likely fix", fix.isHeldBack ? `${fix.action}; only with --likely, and not in the diff below` : fix.action],
            ["Assumes", fix.assumption && `that ${fix.assumption}, as in the recorded run`],
            ["Not proven", fix.reason && `because ${fix.reason}`],
        ];
    }
    return [
        ["Advice", advice],
        ["Example", fix.example && element("code", null, fix.example)],
        ["Before", fix.codeChange && listing("Code before", [element("span", null, fix.codeChange.before)])],
        ["After", fix.codeChange && listing("Code after", [element("span", null, fix.codeChange.after)])],
        ["No patch", fix.reason],
    ];
}

function factList(finding) {
    const rows = [
        ["Calls", describeCalls(finding)],
        ["Made at", finding.packagePlace],
        ["Evidence", finding.evidence],
        ["Iteration", finding.loop && iterationView(finding.loop)],
        ["Steps", finding.loop?.steps.length > 1 && stepList(finding.loop)],
        ["Range", finding.range],
        ["Unknown", finding.unknownCalls > 0 && `${counted(finding.unknownCalls, "call")} could not be checked`],
        ["Related", finding.relatedRole && `${finding.relatedPlace}: ${finding.relatedRole}`],
        ["Stack", finding.stack.length > 0 && stackView(finding)],
        ...fixRows(finding),
    ];
    return fill(element("dl"), rows
        .filter(([, description]) => description)
        .flatMap(([term, description]) => [element("dt", null, term), element("dd", null, description)]));
}

function describeSaving(summary, { savingNs, mostSavingNs = savingNs, isRough = false }) {
    if (mostSavingNs > savingNs) {
        const range = `${duration(savingNs)} to ${duration(mostSavingNs)}`;
        return `saves ${range}, the more the other processes wait for this one`;
    }
    if (savingNs < summary.leastSavingNs) {
        return "saves little time";
    }
    const share = percentage(savingNs, summary.runNs);
    return `${isRough ? "may save" : "saves about"} ${duration(savingNs)} (${share} of the run)`;
}

function findingView(summary, finding, isAlone) {
    const saving = describeSaving(summary, finding);
    return element("article", null,
        element("div", "row",
            element("h2", "title", finding.title),
            element("code", null, finding.place),
            element("span", null, isAlone ? saving : `by itself ${saving}`),
            element("code", "muted at-end", `${finding.kind} ${finding.id}`)),
        sourceListing(finding.source),
        factList(finding));
}

// Many paths may lead to one line. They are made only when the reader asks.
function alikeView(summary, findings) {
    const view = element("details", null,
        element("summary", null, `Likewise on ${counted(findings.length, "more call path")} to this line`));
    view.addEventListener("toggle", () => {
        findings.forEach((finding) => view.append(findingView(summary, finding, false)));
    }, { once: true });
    return view;
}

function patchView(summary, { patch, findings }) {
    const ids = findings.map((finding) => finding.id).join(" ");
    const command = `cuadvise suggest${summary.recordingOption} --patch${patch.isLikely ? " --likely" : ""} ${ids}`;
    return element("div", "patch",
        element("div", "row",
            element("h3", null, "Diff"),
            element("span", null, describeSaving(summary, patch)),
            patch.root && element("span", "muted", `apply it in ${patch.root}`),
            tierBadge(patch)),
        diffListing(patch.diff),
        element("p", "command muted", element("code", null, command)));
}

function gatherAlike(findings) {
    const byLine = new Map();
    for (const finding of findings) {
        const key = `${finding.kind} ${finding.place} ${finding.isOfLoop || finding.packagePlace}`;
        if (!byLine.has(key)) {
            byLine.set(key, []);
        }
        byLine.get(key).push(finding);
    }
    return byLine.values();
}

export function showDetails(summary, group) {
    const isAlone = group.findings.length === 1 || group.findings.every((finding) => finding.isOfLoop);
    const views = [];
    if (!isAlone) {
        const saving = describeSaving(summary, group);
        views.push(element("p", null, `Fixing these ${group.findings.length} findings together ${saving}.`));
    }
    for (const [first, ...others] of gatherAlike(group.findings)) {
        views.push(findingView(summary, first, isAlone));
        if (others.length > 0) {
            views.push(alikeView(summary, others));
        }
    }
    if (group.patch) {
        views.push(patchView(summary, group));
    }
    fill(byId("details"), views);
}
