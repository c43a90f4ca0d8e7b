// A group's diff, the ways to take it from the page, and the command that prints it.
import { commandView, copyButton, copyInstead } from "./clipboard.js";
import { element } from "./dom.js";
import { tierBadge } from "./finding_list.js";
import { listing } from "./listing.js";
import { describeSaving, explainPatchSaving } from "./savings.js";
import { visible } from "./visible_text.js";

const DIFF_LINE_CLASSES = { "+": "added", "-": "removed", "@": "muted" };

// A removed line may begin with "--" too, so a file's header is told by its second line.
function diffListing(diff) {
    const lines = visible(diff).split(/(?<=\n)/);
    const startsHeader = (index) => lines[index]?.startsWith("--- ") && lines[index + 2]?.startsWith("@@");
    return listing("Diff", lines.map((line, index) =>
        element("span", startsHeader(index) || startsHeader(index - 1) ? "muted" : DIFF_LINE_CLASSES[line[0]], line)));
}

// Null if it would still apply after a way through the clipboard.
function obstacleToCopying({ diff, isLatin1 }) {
    if (isLatin1) {
        return "Your source is not UTF-8";
    }
    return diff.includes("\r") ? "Your source has Windows line ends" : null;
}

function saveButton({ diff, isLatin1 }, name) {
    const button = element("button", "save-diff", "Save diff");
    button.type = "button";
    button.addEventListener("click", () => {
        const link = element("a");
        const bytes = isLatin1 ? Uint8Array.from(diff, (character) => character.charCodeAt(0)) : diff;
        link.href = URL.createObjectURL(new Blob([bytes], { type: "text/x-diff" }));
        link.download = name;
        link.click();
    });
    return button;
}

// A browser drops the last line feed of a selection, and `git apply` needs it.
function completeSelections(view, diff) {
    view.addEventListener("copy", (event) => {
        const range = getSelection().rangeCount > 0 && getSelection().getRangeAt(0);
        if (range && view.contains(range.commonAncestorContainer) && `${range}`.includes(visible(diff).trimEnd())) {
            copyInstead(event, diff);
        }
    });
}

function suggestCommand({ recordingOption, buildOption, compilerFlags }, { patch, findings }) {
    const options = `${recordingOption}${buildOption ?? ""} --patch${patch.isLikely ? " --likely" : ""}`;
    return `cuadvise suggest${options} ${findings.map((finding) => finding.id).join(" ")}${compilerFlags ?? ""}`;
}

export function patchView(summary, group) {
    const { patch } = group;
    const obstacle = obstacleToCopying(patch);
    const difference = explainPatchSaving(group);
    const view = element("div", "patch",
        element("div", "row",
            element("h3", null, "Diff"),
            element("span", null, describeSaving(summary, patch)),
            tierBadge(patch),
            element("span", "buttons",
                !obstacle && copyButton("diff", patch.diff),
                saveButton(patch, `cuadvise-${group.findings[0].id}.diff`))),
        difference && element("p", "explanation", difference),
        diffListing(patch.diff),
        obstacle && element("p", "notice", `${obstacle}, which a clipboard does not keep: save the diff instead.`),
        element("p", "explanation", "Apply it with ", element("code", null, "git apply"), " or ",
            element("code", null, "patch -p1"), ` in ${patch.root ?? "the folder in which this report was made"}. `,
            "This command prints it again:"),
        element("p", null, commandView(suggestCommand(summary, group))));
    completeSelections(view, patch.diff);
    return view;
}
