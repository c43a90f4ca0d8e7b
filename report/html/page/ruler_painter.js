// Draws what lies behind a panel's lanes: the ruler, its grid, and the stretches that are not the run.
import { moment } from "./units.js";

export const RULER_HEIGHT = 22;

const LEAST_TICK_DISTANCE = 100;

function tickDistanceNs(scale) {
    const leastNs = Math.max(scale.pixelNs * LEAST_TICK_DISTANCE, 1);
    const power = 10 ** Math.floor(Math.log10(leastNs));
    return power * [1, 2, 5, 10].find((factor) => factor * power >= leastNs);
}

export function paintRuler({ context, palette, scale, height }) {
    const distanceNs = tickDistanceNs(scale);
    const largestNs = Math.max(Math.abs(scale.startNs), Math.abs(scale.endNs));
    for (let tick = Math.ceil(scale.startNs / distanceNs); tick * distanceNs < scale.endNs; tick++) {
        const x = Math.round(scale.x(tick * distanceNs));
        const text = tick === 0 ? "0" : moment(tick * distanceNs, distanceNs, largestNs);
        context.fillStyle = palette.rule;
        context.fillRect(x, 5, 1, height);
        context.fillStyle = palette.muted;
        if (x + 5 + context.measureText(text).width < scale.right) {
            context.fillText(text, x + 5, RULER_HEIGHT / 2 + 1);
        }
    }
}

export function paintStretch({ context, scale, height }, stretch) {
    const left = scale.x(stretch.startNs);
    context.fillStyle = stretch.background;
    context.fillRect(left, RULER_HEIGHT, scale.x(stretch.endNs) - left, height);
}

export function paintStretchName({ context, scale }, stretch) {
    const left = scale.x(stretch.startNs);
    const room = scale.x(stretch.endNs) - left - context.measureText(stretch.name).width;
    if (room > 12) {
        context.fillStyle = stretch.color;
        context.fillText(stretch.name, left + room / 2, RULER_HEIGHT + 14);
    }
}
