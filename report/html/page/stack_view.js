// A finding's call stack, innermost first. The frames between the user's own are folded.
import { element, fill } from "./dom.js";
import { counted } from "./units.js";

function frameView(frame) {
    return element("li", frame.isUsers && "users",
        element("span", null, frame.name || "(no name)"),
        element("span", null, frame.place, frame.isInlined && " (inlined)"));
}

// Each of the user's frames by itself, and the others in runs.
function runsOf(frames) {
    const runs = [];
    for (const [index, frame] of frames.entries()) {
        if (index === 0 || frame.isUsers || frames[index - 1].isUsers) {
            runs.push([]);
        }
        runs.at(-1).push(frame);
    }
    return runs;
}

function runView(frames) {
    if (frames[0].isUsers) {
        return frameView(frames[0]);
    }
    return element("li", null, element("details", null,
        element("summary", null, counted(frames.length, "library frame")),
        fill(element("ol"), frames.map(frameView))));
}

// Without debug info no frame is known to be the user's, and then none is folded.
export function stackView({ stack, callers }) {
    const rows = stack.some((frame) => frame.isUsers) ? runsOf(stack).map(runView) : stack.map(frameView);
    return element("details", "call-stack",
        element("summary", null, callers, element("span", "muted", ` (${counted(stack.length, "frame")})`)),
        fill(element("ol", "stack"), rows));
}
