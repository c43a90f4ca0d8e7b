// One run's ruler and lanes, on a canvas that holds only the lanes in view.
import { paintLane, paintOutline, paintText } from "./lane_painter.js";
import { paintRuler, paintStretch, paintStretchName, RULER_HEIGHT } from "./ruler_painter.js";
import { clamp, duration } from "./units.js";
import { Scale } from "./viewport.js";

const FEWEST_LANES_IN_VIEW = 3;
const MOST_LANES_IN_VIEW = 10;
const MOST_ROOMY_LANES = 6;
const ROOMY_LANE_HEIGHT = 32;
const TIGHT_LANE_HEIGHT = 22;
const POINTER_REACH = 3;

export class Panel {
    constructor(root, data, viewport) {
        this.root = root;
        this.data = data;
        this.viewport = viewport;
        this.run = null;
        this.scroller = root.querySelector(".lanes");
        this.canvas = root.querySelector("canvas");
        this.longestName = data.lanes.reduce((length, lane) => Math.max(length, lane.name.length), 0);
    }

    // Shows as many lanes as fit this height. The others are reached by scrolling.
    fit(roomPixels) {
        const { length } = this.data.lanes;
        const isRoomy = length <= MOST_ROOMY_LANES && length * ROOMY_LANE_HEIGHT <= roomPixels;
        this.laneHeight = isRoomy ? ROOMY_LANE_HEIGHT : TIGHT_LANE_HEIGHT;
        const fitting = clamp(Math.floor(roomPixels / this.laneHeight), FEWEST_LANES_IN_VIEW, MOST_LANES_IN_VIEW);
        this.lanesInView = clamp(length, 1, fitting);
        this.height = RULER_HEIGHT + this.lanesInView * this.laneHeight + 4;
        this.root.querySelector(".more-lanes").textContent =
            length > this.lanesInView ? `${this.lanesInView} of ${length} lanes: scroll for more` : "";
        this.scroller.style.height = `${this.height}px`;
        this.canvas.style.height = `${this.height}px`;
        this.canvas.nextElementSibling.style.height = `${Math.max(length - this.lanesInView, 0) * this.laneHeight}px`;
    }

    setHeading(total, note) {
        this.root.querySelector(".total").textContent = total;
        this.root.querySelector(".note").textContent = note;
    }

    shiftNs() {
        return this.run.isPredicted ? this.viewport.shiftNs : 0;
    }

    scale() {
        const width = Math.max(this.canvas.clientWidth, 100);
        const left = Math.round(Math.min(this.longestName * 7 + 20, width * 0.3));
        return new Scale(this.viewport.startNs + this.shiftNs(), this.viewport.lengthNs, left, width - left);
    }

    boundsOf(row) {
        const top = RULER_HEIGHT + row * this.laneHeight - Math.round(this.scroller.scrollTop);
        return { top, height: this.laneHeight };
    }

    rowAt(y) {
        return Math.floor((y - RULER_HEIGHT + this.scroller.scrollTop) / this.laneHeight);
    }

    revealLane(lane) {
        const top = this.viewport.rowOfLane[lane] * this.laneHeight;
        const room = this.height - RULER_HEIGHT - this.laneHeight - 4;
        this.scroller.scrollTop = clamp(this.scroller.scrollTop, top - room, top);
    }

    // The item at a point of the canvas, or null.
    itemAt(x, y) {
        const scale = this.scale();
        const lane = this.run.lanes[this.viewport.laneOfRow[this.rowAt(y)]];
        if (!lane || lane.count === 0 || x < scale.left || y < RULER_HEIGHT) {
            return null;
        }
        const slice = lane.nearest(scale.timeNs(x));
        return lane.distanceNs(slice, scale.timeNs(x)) <= POINTER_REACH * scale.pixelNs ? lane.item[slice] : null;
    }

    stretches(palette) {
        const plain = { background: palette.surface, color: palette.muted };
        const startUp = { ...plain, startNs: -Infinity, endNs: 0, name: "start-up" };
        if (this.data.isCut) {
            return [startUp, { ...plain, startNs: this.run.lastSliceEndNs, endNs: Infinity, name: "not shown" }];
        }
        const after = { ...plain, startNs: this.run.endNs, endNs: Infinity, name: "" };
        const recordedEndNs = this.data.run("recorded").endNs;
        if (this.run.endNs >= recordedEndNs || !this.run.isPredicted) {
            return [startUp, after];
        }
        const name = `${duration(recordedEndNs - this.run.endNs)} saved`;
        const saved = { ...after, endNs: recordedEndNs, name, background: palette.added, color: palette.gain };
        return [startUp, after, saved];
    }

    clear(palette, width) {
        const context = this.canvas.getContext("2d", { alpha: false });
        const pixelWidth = Math.round(width * devicePixelRatio);
        const pixelHeight = Math.round(this.height * devicePixelRatio);
        if (this.canvas.width !== pixelWidth || this.canvas.height !== pixelHeight) {
            this.canvas.width = pixelWidth;
            this.canvas.height = pixelHeight;
        }
        context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
        context.imageSmoothingEnabled = false;
        context.font = "11px system-ui, sans-serif";
        context.textBaseline = "middle";
        context.fillStyle = palette.page;
        context.fillRect(0, 0, width + 1, this.height + 1);
        return context;
    }

    paintLaneName({ context, palette, scale }, row) {
        const { top, height } = this.boundsOf(row);
        const lane = this.data.lanes[this.viewport.laneOfRow[row]];
        const above = this.data.lanes[this.viewport.laneOfRow[row - 1]];
        context.fillStyle = palette.page;
        context.fillRect(0, top, scale.left, height + 4);
        context.fillStyle = palette.muted;
        paintText(context, lane.name, 10, top + height / 2 + 2, scale.left - 12);
        if (above && lane.isStream !== above.isStream) {
            context.fillStyle = palette.rule;
            context.fillRect(0, top, scale.right, 1);
        }
    }

    paintLanes(scene, pickedItem) {
        const last = Math.min(this.rowAt(this.height - 5), this.data.lanes.length - 1);
        const pickedTimes = pickedItem === null ? null : this.data.find(this.run, pickedItem);
        for (let row = Math.max(this.rowAt(RULER_HEIGHT), 0); row <= last; row++) {
            const lane = this.viewport.laneOfRow[row];
            paintLane(scene, this.run.lanes[lane], this.boundsOf(row));
            if (pickedTimes && this.data.laneOfItem[pickedItem] === lane) {
                paintOutline(scene, pickedTimes, this.boundsOf(row));
            }
            this.paintLaneName(scene, row);
        }
    }

    // `pickedItem` may be null.
    paint(palette, pickedItem) {
        const scale = this.scale();
        const context = this.clear(palette, scale.right);
        const scene = { context, palette, scale, height: this.height, data: this.data, run: this.run };
        const stretches = this.stretches(palette);
        stretches.forEach((stretch) => paintStretch(scene, stretch));
        paintRuler(scene);
        context.save();
        context.beginPath();
        context.rect(0, RULER_HEIGHT, scale.right, this.height);
        context.clip();
        stretches.forEach((stretch) => paintStretchName(scene, stretch));
        this.paintLanes(scene, pickedItem);
        context.restore();
    }
}
