// The two panels, and what they share: the view, the selected finding's calls, and the picked item.
import { byId } from "./dom.js";
import { describeItem, hideTooltip } from "./item_details.js";
import { Panel } from "./panel.js";
import { readPalette } from "./theme.js";
import { firstWhere } from "./timeline_lane.js";
import { clamp, counted, duration, grouped, moment, percentage } from "./units.js";
import { Viewport } from "./viewport.js";

// A finding is first shown with so many of its calls, if they are not too far apart to be seen.
const CALLS_IN_FIRST_VIEW = 4;
const MOST_CALL_LENGTHS_IN_FIRST_VIEW = 400;
// Of the window's height, what the lanes leave to the rest of the timeline and to the finding below it.
const PIXELS_BESIDE_LANES = 500;
const MOST_NAMES_IN_STEPPER = 2;

export class Timeline {
    // `onChange` is called after anything in it has changed.
    constructor(data, onChange) {
        this.data = data;
        this.onChange = onChange;
        this.viewport = new Viewport(-data.startUpNs, data.lanes.length);
        this.upper = new Panel(byId("recorded"), data, this.viewport);
        this.lower = new Panel(byId("predicted"), data, this.viewport);
        this.panels = [this.upper];
        this.calls = [];
        this.countCalls();
        this.callNumber = -1;
        this.picked = null;
        this.palette = null;
        this.isPaintDue = false;
        if (data.callsOfGroup.length > 0) {
            this.lower.run = data.run("predicted");
            this.panels.push(this.lower);
        }
        for (const id of ["predicted", "stepper", "mark-legend"]) {
            byId(id).hidden = !this.lower.run;
        }
        this.explainCut();
        this.fitWindow();
        this.includeCollector(false);
    }

    explainCut() {
        const { isCut, shownCalls, allCalls } = this.data;
        if (isCut) {
            byId("cut").hidden = false;
            byId("cut").textContent = `The timeline holds only the first ${grouped(shownCalls)} of ` +
                `${counted(allCalls, "call")} (${percentage(shownCalls, allCalls)}), as more would not fit in a ` +
                "page. The findings, the savings and the totals are those of the whole run. ";
        }
        if (this.data.hiddenRanks > 0) {
            byId("cut").hidden = false;
            byId("cut").append(`The timeline leaves out ${counted(this.data.hiddenRanks, "rank")}. ` +
                "It has the busiest, the least busy, and a typical one.");
        }
    }

    fitWindow() {
        for (const panel of this.panels) {
            panel.fit((innerHeight - PIXELS_BESIDE_LANES) / this.panels.length);
        }
        this.paintSoon();
    }

    includeCollector(isIncluded) {
        this.upper.run = this.data.run(isIncluded ? "measured" : "recorded");
        this.upper.setHeading(duration(this.upper.run.endNs), isIncluded
            ? "with the collector’s time, which the prediction leaves out"
            : "without the collector’s time");
        this.data.mark(this.upper.run, this.calls);
        const ends = this.panels.map(({ run }) => (this.data.isCut ? run.lastSliceEndNs : run.endNs));
        this.viewport.setEnd(Math.max(...ends));
        this.change((viewport) => viewport.showAll());
    }

    useTheme() {
        this.palette = readPalette();
        this.paintSoon();
    }

    change(changeViewport) {
        changeViewport(this.viewport);
        hideTooltip();
        this.paintSoon();
    }

    paintSoon() {
        if (!this.isPaintDue) {
            this.isPaintDue = true;
            requestAnimationFrame(() => this.paint());
        }
    }

    describeRange() {
        const { startNs, lengthNs } = this.viewport;
        if (this.viewport.showsAll()) {
            return this.data.isCut ? "the first part of the run" : "the whole run";
        }
        return `${duration(lengthNs)} from ${startNs === 0 ? "0" : moment(startNs, lengthNs / 10)}`;
    }

    paint() {
        const { shiftNs } = this.viewport;
        this.isPaintDue = false;
        for (const panel of this.panels) {
            panel.paint(this.palette, this.picked?.item ?? null);
        }
        byId("range").textContent = this.describeRange();
        if (this.lower.run) {
            const shift = shiftNs === 0 ? "" : `; shifted by ${duration(Math.abs(shiftNs))} to line up with the call`;
            this.lower.setHeading(duration(this.lower.run.endNs), `with every listed finding fixed${shift}`);
        }
        this.onChange();
    }

    markGroup(group) {
        this.calls = this.data.callsOfGroup[group];
        this.countCalls();
        for (const panel of this.panels) {
            this.data.mark(panel.run, this.calls);
        }
        this.setCallNumber(-1);
        this.pick(null);
    }

    // A fix may change calls of several functions, such as an allocation and its free. Each is counted by itself.
    countCalls() {
        this.countOfName = new Map();
        this.ordinals = Uint32Array.from(this.calls, (call) => {
            const { name } = this.data.labelOf(call);
            this.countOfName.set(name, (this.countOfName.get(name) ?? 0) + 1);
            return this.countOfName.get(name);
        });
    }

    // "99 cudaMalloc and 99 cudaFree calls", or null if none is marked.
    tallyCalls() {
        const counts = [...this.countOfName].map(([name, count]) => `${grouped(count)} ${name}`);
        const noun = `${this.calls.length === 1 ? "call" : "calls"}${this.data.isCut ? " in this part" : ""}`;
        return counts.length === 0 ? null : `${new Intl.ListFormat("en").format(counts)} ${noun}`;
    }

    describeCallNumber() {
        if (this.callNumber >= 0) {
            const { name } = this.data.labelOf(this.calls[this.callNumber]);
            const ordinal = this.ordinals[this.callNumber];
            return `${name} ${grouped(ordinal)} of ${grouped(this.countOfName.get(name))} marked`;
        }
        if (this.countOfName.size > MOST_NAMES_IN_STEPPER) {
            return `marked: calls of ${this.countOfName.size} functions`;
        }
        return `marked: ${this.tallyCalls() ?? "no call in this part"}`;
    }

    setCallNumber(number) {
        this.callNumber = number;
        byId("call-number").textContent = this.describeCallNumber();
        byId("previous-call").disabled = this.calls.length === 0;
        byId("next-call").disabled = this.calls.length === 0;
    }

    viewAroundNs(firstCall, lastCall) {
        const first = this.data.find(this.upper.run, firstCall);
        const last = this.data.find(this.upper.run, lastCall);
        const callNs = Math.max(first.endNs - first.startNs, 1000);
        return clamp(1.25 * (last.endNs - first.startNs), 4 * callNs, MOST_CALL_LENGTHS_IN_FIRST_VIEW * callNs);
    }

    // Goes to a later or an earlier call of the finding.
    stepThroughCalls(step) {
        const count = this.calls.length;
        if (count === 0) {
            return;
        }
        const isFirstView = this.callNumber < 0 || this.viewport.lengthNs >= this.viewport.latestNs;
        const lengthNs = isFirstView
            ? this.viewAroundNs(this.calls[0], this.calls[Math.min(CALLS_IN_FIRST_VIEW, count) - 1])
            : this.viewport.lengthNs;
        this.showCall(this.calls[(Math.max(this.callNumber, step > 0 ? -1 : 0) + step + count) % count], lengthNs);
    }

    // Picks it, and lines the panels up on it.
    showCall(call, lengthNs) {
        const startNs = this.data.find(this.upper.run, call).startNs;
        this.change((viewport) => {
            viewport.show(startNs - lengthNs / 10, lengthNs);
            viewport.shiftNs = this.lower.run ? this.data.find(this.lower.run, call).startNs - startNs : 0;
        });
        this.bringLanesForward(call);
        this.pick({ panel: this.upper, item: call });
    }

    // Where not all fit: first the call's thread and stream, then the lanes in which anything happens nearby.
    bringLanesForward(call) {
        if (this.data.lanes.length <= this.upper.lanesInView) {
            return;
        }
        const { startNs, lengthNs } = this.viewport;
        const own = [call, ...(this.data.isWork(call + 1) ? [call + 1] : [])].map((item) => this.data.laneOfItem[item]);
        const isBusy = (lane) => this.upper.run.lanes[lane].hasSlicesBetween(startNs, startNs + lengthNs);
        this.viewport.orderLanes((lane) => (own.includes(lane) ? 0 : 1) + (isBusy(lane) ? 0 : 1));
    }

    // A panel and an item that its run has, or null.
    pick(picked) {
        this.picked = picked;
        this.paintSoon();
        if (!picked) {
            byId("picked").replaceChildren();
            return;
        }
        const { panel, item } = picked;
        byId("picked").replaceChildren(...describeItem(this.data, panel.run, item));
        const number = firstWhere(this.calls.length, (index) => this.calls[index] >= item);
        if (this.calls[number] === item) {
            this.setCallNumber(number);
        }
        for (const each of this.panels) {
            each.revealLane(this.data.laneOfItem[item]);
        }
    }

    pickAndReveal(panel, lane, slice) {
        this.pick({ panel, item: lane.item[slice] });
        this.change((viewport) =>
            viewport.reveal(lane.startNs[slice] - panel.shiftNs(), lane.endNs(slice) - panel.shiftNs()));
    }

    stepAlongLane(step) {
        if (!this.picked) {
            this.stepAcrossLanes(1);
            return;
        }
        const { panel, item } = this.picked;
        const lane = panel.run.lanes[this.data.laneOfItem[item]];
        this.pickAndReveal(panel, lane, clamp(panel.run.sliceOfItem[item] + step, 0, lane.count - 1));
    }

    // The lower panel's lanes follow the upper one's. Empty lanes are passed over.
    stepAcrossLanes(step) {
        const laneCount = this.data.lanes.length;
        let position = step > 0 ? -1 : this.panels.length * laneCount;
        let timeNs = this.viewport.startNs + this.viewport.lengthNs / 2;
        if (this.picked) {
            const { panel, item } = this.picked;
            position = this.panels.indexOf(panel) * laneCount + this.viewport.rowOfLane[this.data.laneOfItem[item]];
            timeNs = this.data.find(panel.run, item).startNs - panel.shiftNs();
        }
        for (position += step; position >= 0 && position < this.panels.length * laneCount; position += step) {
            const panel = this.panels[Math.floor(position / laneCount)];
            const lane = panel.run.lanes[this.viewport.laneOfRow[position % laneCount]];
            if (lane.count > 0) {
                this.pickAndReveal(panel, lane, lane.nearest(timeNs + panel.shiftNs()));
                return;
            }
        }
    }

    // About the picked item if it is in view, and else about the middle.
    zoom(factor) {
        let anchor = 0.5;
        if (this.picked) {
            const { panel, item } = this.picked;
            const timeNs = this.data.find(panel.run, item).startNs - panel.shiftNs();
            const share = (timeNs - this.viewport.startNs) / this.viewport.lengthNs;
            anchor = share >= 0 && share <= 1 ? share : anchor;
        }
        this.change((viewport) => viewport.zoom(factor, anchor));
    }
}
