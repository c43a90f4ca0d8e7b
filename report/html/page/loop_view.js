// A loop's steps, and one typical iteration as it is and as it would be, to the same scale.
import { element, fill, prose } from "./dom.js";
import { counted, duration } from "./units.js";

function iterationLane(label, slices, scaleNs) {
    const bars = slices.map((slice) => {
        const bar = element("span");
        bar.style.left = `${100 * slice.startNs / scaleNs}%`;
        bar.style.width = `${100 * slice.durationNs / scaleNs}%`;
        bar.style.background = `var(--${slice.colour})`;
        bar.title = `${slice.name}, ${duration(slice.durationNs)}`;
        return bar;
    });
    return element("div", "iteration-lane", element("span", "muted", label), fill(element("div"), bars));
}

function iterationFigure(title, picture, scaleNs) {
    const caption = `${title}: ${duration(picture.lengthNs)}, ${counted(picture.calls.length, "call")}`;
    return element("figure", "iteration",
        element("figcaption", null, caption),
        iterationLane("Host", picture.calls, scaleNs),
        iterationLane("GPU", picture.work, scaleNs));
}

export function iterationView({ before, after }) {
    const scaleNs = Math.max(before.lengthNs, after.lengthNs, 1);
    return element("div", null,
        iterationFigure("As it is", before, scaleNs),
        iterationFigure("As it would be", after, scaleNs));
}

export function stepList({ steps }) {
    return fill(element("ol", "steps"), steps.map((step) =>
        element("li", null, prose(step.text), step.savingNs >= 0 && `: ${duration(step.savingNs)} saved by then`)));
}
