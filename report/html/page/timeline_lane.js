// The slices of one thread or stream by one clock, and the searches that keep drawing independent of their number.
import { clamp } from "./units.js";

// Of enum timeline_category.
export const CATEGORY_KERNEL = 0;
export const CATEGORY_WAIT = 4;
export const CATEGORY_COUNT = 6;

const SLICES_BETWEEN_TOTALS = 16;

// The first of `count` positions at which `isPast` holds. It must hold at all later ones too.
export function firstWhere(count, isPast) {
    let low = 0;
    let high = count;
    while (low < high) {
        const middle = (low + high) >>> 1;
        if (isPast(middle)) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

export class Lane {
    constructor(count) {
        this.count = count;
        this.startNs = new Float64Array(count);
        this.durationNs = new Float64Array(count);
        this.waitingNs = new Float32Array(count);
        this.item = new Uint32Array(count);
        this.category = new Uint8Array(count);
        // The latest end up to each slice. Unlike the ends, it rises even where slices overlap.
        this.reachNs = new Float64Array(count);
        // Each category's time before every sixteenth slice.
        this.totalsNs = new Float64Array((Math.floor(count / SLICES_BETWEEN_TOTALS) + 1) * CATEGORY_COUNT);
        // The slices of the selected finding.
        this.marked = [];
    }

    // For when the slices are filled in.
    index() {
        const totalsNs = new Float64Array(CATEGORY_COUNT);
        let reachNs = -Infinity;
        for (let slice = 0; slice < this.count; slice++) {
            reachNs = Math.max(reachNs, this.endNs(slice));
            this.reachNs[slice] = reachNs;
            this.addTime(totalsNs, slice, Infinity);
            if ((slice + 1) % SLICES_BETWEEN_TOTALS === 0) {
                this.totalsNs.set(totalsNs, (slice + 1) / SLICES_BETWEEN_TOTALS * CATEGORY_COUNT);
            }
        }
    }

    endNs(slice) {
        return this.startNs[slice] + this.durationNs[slice];
    }

    // Adds the part of a slice that lies before `untilNs` and that no earlier slice covers.
    addTime(totalsNs, slice, untilNs) {
        const fromNs = slice > 0 ? Math.max(this.startNs[slice], this.reachNs[slice - 1]) : this.startNs[0];
        const timeNs = Math.min(this.reachNs[slice], untilNs) - fromNs;
        if (timeNs > 0) {
            const waitingNs = clamp(this.startNs[slice] + this.waitingNs[slice] - fromNs, 0, timeNs);
            totalsNs[CATEGORY_WAIT] += waitingNs;
            totalsNs[this.category[slice]] += timeNs - waitingNs;
        }
    }

    firstReaching(timeNs) {
        return firstWhere(this.count, (slice) => this.reachNs[slice] >= timeNs);
    }

    firstStartingAfter(timeNs) {
        return firstWhere(this.count, (slice) => this.startNs[slice] > timeNs);
    }

    hasSlicesBetween(startNs, endNs) {
        return this.firstReaching(startNs) < this.firstStartingAfter(endNs);
    }

    // Sets each category's time before a moment. Returns the first slice that reaches it.
    measureUntil(totalsNs, timeNs) {
        const last = this.firstReaching(timeNs);
        const row = Math.floor(last / SLICES_BETWEEN_TOTALS);
        for (let category = 0; category < CATEGORY_COUNT; category++) {
            totalsNs[category] = this.totalsNs[row * CATEGORY_COUNT + category];
        }
        for (let slice = row * SLICES_BETWEEN_TOTALS; slice <= last && slice < this.count; slice++) {
            this.addTime(totalsNs, slice, timeNs);
        }
        return last;
    }

    distanceNs(slice, timeNs) {
        return Math.max(this.startNs[slice] - timeNs, timeNs - this.endNs(slice), 0);
    }

    // The slice that is nearest to a moment, or -1 in an empty lane.
    nearest(timeNs) {
        const next = this.firstStartingAfter(timeNs);
        const candidates = [next - 1, this.firstReaching(timeNs), next]
            .filter((slice) => slice >= 0 && slice < this.count);
        candidates.sort((one, other) => this.distanceNs(one, timeNs) - this.distanceNs(other, timeNs));
        return candidates[0] ?? -1;
    }
}
