// Draws one lane. Few slices are drawn one by one. Of many, each column of pixels shows the categories' shares
// of its time, which takes the same work for a thousand calls as for a million.
import { CATEGORY_COUNT, CATEGORY_WAIT, firstWhere } from "./timeline_lane.js";

// Of enum timeline_fate.
export const FATE_REPLACED = 3;
export const FATE_REMOVED = 4;

const MARK_HEIGHT = 3;
const LEAST_PIXELS_FOR_EACH_SLICE = 3;
const NARROWEST_NAMED_SLICE = 36;
const CHARACTER_WIDTH = 6.7;

// Measuring each text would be slow. So it is cut by a guess, and squeezed if that was too long.
export function paintText(context, text, x, y, width) {
    const length = Math.floor(width / CHARACTER_WIDTH);
    context.fillText(text.length <= length ? text : `${text.slice(0, length - 1)}…`, x, y, width);
}

// Within a lane's row, the marks stand above the slices.
function barOf(row) {
    return { top: row.top + MARK_HEIGHT + 2, height: row.height - MARK_HEIGHT - 4 };
}

function paintSlice({ context, palette, scale, data, run }, lane, slice, bar) {
    const fate = run.isPredicted ? data.fateOfItem[lane.item[slice]] : 0;
    if (fate === FATE_REMOVED || lane.endNs(slice) < scale.startNs) {
        return;
    }
    const left = scale.x(lane.startNs[slice]);
    const fullWidth = scale.x(lane.endNs(slice)) - left;
    const width = fullWidth > 3 ? fullWidth - 1 : Math.max(fullWidth, 1);
    const waitingWidth = scale.x(lane.startNs[slice] + lane.waitingNs[slice]) - left;
    context.fillStyle = palette.categories[fate === FATE_REPLACED ? CATEGORY_WAIT : lane.category[slice]];
    context.fillRect(left, bar.top, width, bar.height);
    if (waitingWidth > 0) {
        context.fillStyle = palette.categories[CATEGORY_WAIT];
        context.fillRect(left, bar.top, Math.min(waitingWidth, width), bar.height);
    }
    if (width >= NARROWEST_NAMED_SLICE) {
        const name = fate === FATE_REPLACED ? "wait" : data.labelOf(lane.item[slice]).shortName;
        context.fillStyle = palette.onSlice;
        paintText(context, name, Math.max(left, scale.left) + 4, bar.top + bar.height / 2 + 1, width - 10);
    }
}

// From the bottom up. A column with anything in it gets two pixels at least, so that no call goes unseen.
function stackColumn(image, column, sharesNs, columnNs, colors) {
    let busyNs = 0;
    for (let category = 0; category < CATEGORY_COUNT; category++) {
        busyNs += sharesNs[category];
    }
    if (busyNs <= 0) {
        return;
    }
    const rowNs = Math.max(Math.min(columnNs / image.height, busyNs / 2), busyNs / image.height);
    let stackedNs = 0;
    let row = 0;
    for (let category = 0; category < CATEGORY_COUNT; category++) {
        stackedNs += sharesNs[category];
        for (const end = Math.round(stackedNs / rowNs); row < end; row++) {
            image.pixels[(image.height - 1 - row) * image.width + column] = colors[category];
        }
    }
}

// Returns the slices that are wide enough to be named.
function stackColumns({ palette, scale }, lane, image) {
    const wide = new Set();
    const beforeNs = new Float64Array(CATEGORY_COUNT);
    const afterNs = new Float64Array(CATEGORY_COUNT);
    const sharesNs = new Float64Array(CATEGORY_COUNT);
    lane.measureUntil(beforeNs, scale.startNs);
    for (let column = 0; column < image.width; column++) {
        const slice = lane.measureUntil(afterNs, scale.startNs + (column + 1) * scale.pixelNs);
        for (let category = 0; category < CATEGORY_COUNT; category++) {
            sharesNs[category] = afterNs[category] - beforeNs[category];
            beforeNs[category] = afterNs[category];
        }
        stackColumn(image, column, sharesNs, scale.pixelNs, palette.categoryPixels);
        if (slice < lane.count && lane.durationNs[slice] >= NARROWEST_NAMED_SLICE * scale.pixelNs) {
            wide.add(slice);
        }
    }
    return wide;
}

const scratchCanvas = document.createElement("canvas");

function paintShares(scene, lane, bar) {
    const { context, scale } = scene;
    const image = new ImageData(scale.width, bar.height);
    const pixels = new Uint32Array(image.data.buffer);
    const wide = stackColumns(scene, lane, { pixels, width: image.width, height: image.height });
    scratchCanvas.width = image.width;
    scratchCanvas.height = image.height;
    scratchCanvas.getContext("2d").putImageData(image, 0, 0);
    context.drawImage(scratchCanvas, scale.left, bar.top);
    for (const slice of wide) {
        paintSlice(scene, lane, slice, bar);
    }
}

// After each mark it skips all others that end in the same pixel.
function paintMarks({ context, palette, scale }, lane, row) {
    const firstReaching = (timeNs) =>
        firstWhere(lane.marked.length, (index) => lane.reachNs[lane.marked[index]] >= timeNs);
    context.fillStyle = palette.mark;
    let index = firstReaching(scale.startNs);
    while (index < lane.marked.length && lane.startNs[lane.marked[index]] <= scale.endNs) {
        const left = scale.x(lane.startNs[lane.marked[index]]);
        const width = Math.max(scale.x(lane.endNs(lane.marked[index])) - left, 2);
        context.fillRect(left, row.top + 1, width, MARK_HEIGHT);
        index = Math.max(index + 1, firstReaching(scale.timeNs(left + width)));
    }
}

export function paintLane(scene, lane, row) {
    const first = lane.firstReaching(scene.scale.startNs);
    const end = lane.firstStartingAfter(scene.scale.endNs);
    if ((end - first) * LEAST_PIXELS_FOR_EACH_SLICE > scene.scale.width) {
        paintShares(scene, lane, barOf(row));
    } else {
        for (let slice = first; slice < end; slice++) {
            paintSlice(scene, lane, slice, barOf(row));
        }
    }
    paintMarks(scene, lane, row);
}

export function paintOutline({ context, palette, scale }, times, row) {
    const bar = barOf(row);
    const left = Math.round(scale.x(times.startNs));
    context.strokeStyle = palette.text;
    context.lineWidth = 2;
    context.strokeRect(left, bar.top, Math.max(scale.x(times.endNs) - left, 1), bar.height);
}
