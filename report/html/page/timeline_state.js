// The timeline's part of the address. An address may be edited, or be one of another report.
import { byId } from "./dom.js";

// `namesWholeRun`: beside a finding, no view means that of its first call.
export function timelineState(timeline, namesWholeRun) {
    const { startNs, lengthNs, shiftNs } = timeline.viewport;
    const wholeRun = namesWholeRun ? "all" : "";
    return {
        view: timeline.viewport.showsAll() ? wholeRun : [startNs, lengthNs, shiftNs].map(Math.round).join("_"),
        call: timeline.picked && `${timeline.picked.panel.root.id}_${timeline.picked.item}`,
        collector: byId("with-collector").checked && "1",
    };
}

function restoreView(timeline, view) {
    const [startNs, lengthNs, shiftNs] = view.split("_").map(Number);
    if ([startNs, lengthNs, shiftNs].every(Number.isFinite)) {
        timeline.change((viewport) => {
            viewport.show(startNs, lengthNs);
            viewport.shiftNs = shiftNs;
        });
    }
}

function restorePick(timeline, call) {
    const [panelId, number] = call.split("_");
    const panel = timeline.panels.find(({ root }) => root.id === panelId);
    const item = Number(number);
    if (panel?.run.sliceOfItem[item] >= 0) {
        timeline.bringLanesForward(timeline.data.callOf(item));
        timeline.pick({ panel, item });
    }
}

export function restoreTimeline(timeline, { view = "", call = "", collector }) {
    byId("with-collector").checked = collector === "1";
    timeline.includeCollector(collector === "1");
    restoreView(timeline, view);
    restorePick(timeline, call);
}
