// What is in view: a stretch of time, and the lanes' order. The panels share it, so their scale is the same.
import { clamp } from "./units.js";

const SHORTEST_VIEW_NS = 100;

export class Viewport {
    // It can be moved back to `earliestNs`, into start-up.
    constructor(earliestNs, laneCount) {
        this.earliestNs = earliestNs;
        this.latestNs = SHORTEST_VIEW_NS;
        this.startNs = 0;
        this.lengthNs = SHORTEST_VIEW_NS;
        // What to add for the predicted panel, so that one call stands at the same place in both.
        this.shiftNs = 0;
        this.laneOfRow = Array.from({ length: laneCount }, (_, lane) => lane);
        this.rowOfLane = [...this.laneOfRow];
    }

    // By a rank for each lane, the lowest first.
    orderLanes(rankOf) {
        const ranks = this.rowOfLane.map((_, lane) => rankOf(lane));
        this.laneOfRow.sort((one, other) => ranks[one] - ranks[other] || one - other);
        this.laneOfRow.forEach((lane, row) => {
            this.rowOfLane[lane] = row;
        });
    }

    setEnd(endNs) {
        this.latestNs = Math.max(endNs * 1.01, SHORTEST_VIEW_NS);
    }

    show(startNs, lengthNs) {
        this.lengthNs = clamp(lengthNs, SHORTEST_VIEW_NS, this.latestNs - this.earliestNs);
        this.startNs = clamp(startNs, this.earliestNs, this.latestNs - this.lengthNs);
    }

    showsAll() {
        return this.startNs === 0 && this.lengthNs >= this.latestNs;
    }

    showAll() {
        this.shiftNs = 0;
        this.orderLanes(() => 0);
        this.show(0, this.latestNs);
    }

    // `anchor` is the point that stays, from 0 at the left to 1 at the right. Zooming out stops at the whole run,
    // unless start-up is in view already.
    zoom(factor, anchor) {
        const earliestNs = this.startNs < 0 ? this.earliestNs : 0;
        const lengthNs = clamp(this.lengthNs / factor, SHORTEST_VIEW_NS, this.latestNs - earliestNs);
        this.show(Math.max(this.startNs + anchor * (this.lengthNs - lengthNs), earliestNs), lengthNs);
        if (this.lengthNs >= this.latestNs) {
            this.shiftNs = 0;
        }
    }

    pan(share) {
        this.show(this.startNs + share * this.lengthNs, this.lengthNs);
    }

    // Moves only if nothing of this stretch is in view.
    reveal(startNs, endNs) {
        if (endNs < this.startNs || startNs > this.startNs + this.lengthNs) {
            this.show(startNs - this.lengthNs / 2, this.lengthNs);
        }
    }
}

// Between one panel's times and its pixels.
export class Scale {
    constructor(startNs, lengthNs, left, width) {
        this.startNs = startNs;
        this.endNs = startNs + lengthNs;
        this.left = left;
        this.width = width;
        this.right = left + width;
        this.pixelNs = lengthNs / width;
    }

    // Kept near the panel, as a canvas loses precision far from it.
    x(timeNs) {
        return clamp(this.left + (timeNs - this.startNs) / this.pixelNs, this.left - 4, this.right + 4);
    }

    timeNs(x) {
        return this.startNs + (x - this.left) * this.pixelNs;
    }
}
