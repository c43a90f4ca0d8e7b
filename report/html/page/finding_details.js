// The selected group: each finding's source, evidence, stack and fix, and then the group's diff.
import { addressOf, fragmentOf } from "./address.js";
import { copyButton } from "./clipboard.js";
import { byId, element, fill, prose } from "./dom.js";
import { listing } from "./listing.js";
import { iterationView, stepList } from "./loop_view.js";
import { patchView } from "./patch_view.js";
import { describeSaving, explainSum } from "./savings.js";
import { stackView } from "./stack_view.js";
import { counted, duration } from "./units.js";

function findingLink(id) {
    const link = element("a", null, element("code", null, id));
    link.href = fragmentOf({ finding: id });
    return link;
}

function sourceListing(lines) {
    return lines.length > 0 && listing("Source", lines.map((line) => {
        const row = element("span", line.isSite && "site", line.text.trimEnd());
        row.dataset.line = line.number;
        return row;
    }));
}

function describeCalls(finding) {
    const library = finding.libraryCall ? ` inside ${finding.libraryCall}` : "";
    const blocked = finding.blockedNs > 0 ? `, ${duration(finding.blockedNs)} of it waiting` : "";
    return `${counted(finding.calls, "call")} of ${finding.api}${library}, ${duration(finding.timeNs)} in all${blocked}`;
}

// Rows of a term and its description. Those without a description are not shown.
function fixRows({ fix, advice }) {
    if (fix.madeBy) {
        return [["Fix", element("span", null, "the edit for ", findingLink(fix.madeBy), " fixes this too")]];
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

function factList(finding, marked) {
    const rows = [
        ["Calls", element("span", null, describeCalls(finding))],
        ["Marked", marked],
        ["Made at", finding.packagePlace && element("span", null, finding.packagePlace)],
        ["Evidence", finding.evidence],
        ["Ranks", finding.spread],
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
        .flatMap(([term, description]) => [
            element("dt", null, term),
            element("dd", null, typeof description === "string" ? prose(description) : description),
        ]));
}

// `marked` may be null.
function findingView(summary, finding, isAlone, marked) {
    const saving = describeSaving(summary, finding);
    const view = element("article", null,
        element("div", "row",
            element("h2", "title", finding.title),
            element("code", null, finding.place),
            element("span", null, isAlone ? saving : `by itself ${saving}`),
            element("code", "muted at-end", finding.kind),
            findingLink(finding.id),
            copyButton("link", addressOf({ finding: finding.id }))),
        sourceListing(finding.source),
        factList(finding, marked));
    view.id = `finding-${finding.id}`;
    return view;
}

// Many paths may lead to one line. They are made only when the reader asks.
function alikeView(summary, findings) {
    const view = element("details", "alike",
        element("summary", null, `Likewise on ${counted(findings.length, "more call path")} to this line`));
    view.dataset.ids = findings.map((finding) => finding.id).join(" ");
    view.addEventListener("toggle", () => {
        findings.forEach((finding) => view.append(findingView(summary, finding, false, null)));
    }, { once: true });
    return view;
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

function describeMarks({ findings }, tally) {
    if (!tally) {
        return null;
    }
    const fixes = findings.length === 1 ? "the fix changes" : "the fixes change";
    return findings.every((finding) => finding.hasChanges) ? `the ${tally} that ${fixes}` : tally;
}

function groupHeading(summary, group, marked) {
    const sum = explainSum(summary, group.findings, group.savingNs);
    const saving = describeSaving(summary, group);
    return element("div", "together",
        element("p", null, `Fixing these ${group.findings.length} findings together ${saving}.`),
        sum && element("p", "explanation", sum),
        marked && element("p", "explanation", `The timeline marks ${marked}.`));
}

// `tally` says which of its calls the timeline marks, or is null.
export function showDetails(summary, group, tally) {
    const isAlone = group.findings.length === 1 || group.findings.every((finding) => finding.isOfLoop);
    const marked = describeMarks(group, tally);
    const views = isAlone ? [] : [groupHeading(summary, group, marked)];
    for (const [first, ...others] of gatherAlike(group.findings)) {
        views.push(findingView(summary, first, isAlone, views.length === 0 ? marked : null));
        if (others.length > 0) {
            views.push(alikeView(summary, others));
        }
    }
    if (group.patch) {
        views.push(patchView(summary, group));
    }
    fill(byId("details"), views);
}

// Scrolls to a finding of the group that is shown, unless it is the first.
export function revealFinding(id) {
    const fold = byId("details").querySelector(`[data-ids~="${id}"]`);
    if (fold) {
        fold.open = true;
        fold.dispatchEvent(new Event("toggle")); // the browser's own comes too late
    }
    const view = byId(`finding-${id}`);
    if (view !== byId("details").querySelector("article")) {
        view.scrollIntoView({ block: "nearest" });
    }
}
