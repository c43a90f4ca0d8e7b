// Reads the numbers that html_timeline.h describes. Times count from the end of start-up.
import { byId } from "./dom.js";
import { firstWhere, Lane } from "./timeline_lane.js";

const FATE_LIMIT = 8;

class NumberReader {
    constructor(name) {
        this.bytes = atob(byId(`data-${name}`).textContent);
        this.position = 0;
    }

    // By multiplication, as shifts have only 32 bits.
    next() {
        let number = 0;
        for (let weight = 1; ; weight *= 128) {
            const byte = this.bytes.charCodeAt(this.position++);
            number += (byte & 127) * weight;
            if (!(byte & 128)) {
                return number;
            }
        }
    }

    nextSigned() {
        const number = this.next();
        return number % 2 === 0 ? number / 2 : (1 - number) / 2;
    }
}

// All slices by one clock.
class Run {
    constructor(data, clock) {
        const reader = new NumberReader(clock);
        this.isPredicted = clock === "predicted";
        this.endNs = Math.max(data.endsNs[clock] - data.startUpNs, 0);
        this.sliceOfItem = new Int32Array(data.itemCount).fill(-1);
        this.lanes = data.lanes.map((_, number) => this.readLane(reader, data, number));
        this.lastSliceEndNs = this.lanes.reduce((endNs, lane) => Math.max(endNs, lane.reachNs.at(-1) ?? 0), 0);
    }

    readLane(reader, data, number) {
        const lane = new Lane(reader.next());
        let startNs = -data.startUpNs;
        let item = 0;
        for (let slice = 0; slice < lane.count; slice++) {
            startNs += reader.next();
            lane.startNs[slice] = startNs;
            lane.durationNs[slice] = reader.next();
            lane.waitingNs[slice] = reader.next();
            item += reader.nextSigned();
            lane.item[slice] = item;
            lane.category[slice] = data.labelOf(item).category;
            this.sliceOfItem[item] = slice;
            data.laneOfItem[item] = number;
        }
        lane.index();
        return lane;
    }
}

export class TimelineData {
    constructor(summary) {
        Object.assign(this, summary.timeline);
        this.startUpNs = summary.startUpNs;
        this.isCut = this.shownCalls < this.allCalls;
        this.laneOfItem = new Uint32Array(this.itemCount);
        this.runs = new Map();
        this.readItems();
        this.readGroups(summary.groups.length);
    }

    readItems() {
        const reader = new NumberReader("items");
        this.labelOfItem = new Uint32Array(this.itemCount);
        this.fateOfItem = new Uint8Array(this.itemCount);
        this.verdictsOfItem = new Uint32Array(this.itemCount);
        this.sizeOfItem = new Float64Array(this.itemCount);
        for (let item = 0; item < this.itemCount; item++) {
            this.labelOfItem[item] = reader.next();
            const both = reader.next();
            this.fateOfItem[item] = both % FATE_LIMIT;
            this.verdictsOfItem[item] = Math.floor(both / FATE_LIMIT);
            this.sizeOfItem[item] = reader.next();
        }
    }

    readGroups(count) {
        const reader = new NumberReader("groups");
        this.callsOfGroup = Array.from({ length: count }, () => {
            const calls = new Uint32Array(reader.next());
            for (let index = 0; index < calls.length; index++) {
                calls[index] = reader.next() + (index > 0 ? calls[index - 1] : 0);
            }
            return calls;
        });
    }

    // "measured", "recorded" or "predicted". Each is read when it is first needed.
    run(clock) {
        if (!this.runs.has(clock)) {
            this.runs.set(clock, new Run(this, clock));
        }
        return this.runs.get(clock);
    }

    labelOf(item) {
        return this.labels[this.labelOfItem[item]];
    }

    isWork(item) {
        return item < this.itemCount && this.labelOf(item).isWork;
    }

    // The call that an item is, or that it is the work of.
    callOf(item) {
        let call = item;
        while (this.isWork(call)) {
            call--;
        }
        return call;
    }

    // The best group whose fixes change this item's call, or -1.
    groupOf(item) {
        const call = this.callOf(item);
        return this.callsOfGroup.findIndex(
            (calls) => calls[firstWhere(calls.length, (index) => calls[index] >= call)] === call);
    }

    // Null for work that this run does not have.
    find(run, item) {
        const lane = run.lanes[this.laneOfItem[item]];
        const slice = run.sliceOfItem[item];
        if (slice < 0) {
            return null;
        }
        return { startNs: lane.startNs[slice], endNs: lane.endNs(slice), waitingNs: lane.waitingNs[slice] };
    }

    // Notes these calls and their work in a run's lanes, in place of earlier ones.
    mark(run, calls) {
        const isMarked = new Uint8Array(this.itemCount);
        for (const call of calls) {
            isMarked[call] = 1;
            for (let work = call + 1; this.isWork(work); work++) {
                isMarked[work] = 1;
            }
        }
        for (const lane of run.lanes) {
            lane.marked = [];
            for (let slice = 0; slice < lane.count; slice++) {
                if (isMarked[lane.item[slice]]) {
                    lane.marked.push(slice);
                }
            }
        }
    }
}
