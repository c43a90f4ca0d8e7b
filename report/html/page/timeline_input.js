// What the pointer, the keys and the buttons do to the timeline.
import { byId, onKeys } from "./dom.js";
import { describeItem, hideTooltip, showTooltip } from "./item_details.js";
import { clamp } from "./units.js";

const ZOOM_STEP = 2;
const PAN_STEP = 0.2;
const LONGEST_CLICK_PIXELS = 3;
const WHEEL_PIXELS_TO_DOUBLE = 120;
const WHEEL_LINE_PIXELS = 30;

function listenToKeysAndButtons(timeline) {
    const zoomIn = () => timeline.zoom(ZOOM_STEP);
    const zoomOut = () => timeline.zoom(1 / ZOOM_STEP);
    const showAll = () => timeline.change((viewport) => viewport.showAll());
    const nextCall = () => timeline.stepThroughCalls(1);
    const previousCall = () => timeline.stepThroughCalls(-1);
    onKeys(document, { "+": zoomIn, "=": zoomIn, "-": zoomOut, "0": showAll, "n": nextCall, "p": previousCall });
    onKeys(byId("panels"), {
        "ArrowLeft": () => timeline.change((viewport) => viewport.pan(-PAN_STEP)),
        "ArrowRight": () => timeline.change((viewport) => viewport.pan(PAN_STEP)),
        "ArrowUp": () => timeline.stepAcrossLanes(-1),
        "ArrowDown": () => timeline.stepAcrossLanes(1),
        ",": () => timeline.stepAlongLane(-1),
        ".": () => timeline.stepAlongLane(1),
        "Escape": () => timeline.pick(null),
    });
    byId("zoom-in").addEventListener("click", zoomIn);
    byId("zoom-out").addEventListener("click", zoomOut);
    byId("zoom-all").addEventListener("click", showAll);
    byId("next-call").addEventListener("click", nextCall);
    byId("previous-call").addEventListener("click", previousCall);
    byId("with-collector").addEventListener("change", (event) => {
        timeline.includeCollector(event.target.checked);
        timeline.pick(timeline.picked);
    });
}

// The plain wheel is left to scroll the lanes and the page. A pinch on a touchpad comes as a wheel with Ctrl.
function turnWheel(timeline, panel, event) {
    const scale = panel.scale();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PIXELS;
    if (event.ctrlKey || event.metaKey) {
        const anchor = clamp((event.offsetX - scale.left) / scale.width, 0, 1);
        timeline.change((viewport) => viewport.zoom(2 ** (-event.deltaY * unit / WHEEL_PIXELS_TO_DOUBLE), anchor));
        event.preventDefault();
    } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
        timeline.change((viewport) => viewport.pan((event.deltaX || event.deltaY) * unit / scale.width));
        event.preventDefault();
    }
}

function hover(timeline, panel, event) {
    const item = panel.itemAt(event.offsetX, event.offsetY);
    if (item === null) {
        hideTooltip();
    } else {
        showTooltip(describeItem(timeline.data, panel.run, item), event.clientX, event.clientY);
    }
}

function listenToPointer(timeline, panel, onClick) {
    let drag = null;
    panel.canvas.addEventListener("pointerdown", (event) => {
        if (event.button === 0) {
            drag = { x: event.clientX, hasMoved: false };
            panel.canvas.setPointerCapture(event.pointerId);
        }
    });
    panel.canvas.addEventListener("pointermove", (event) => {
        if (!drag) {
            hover(timeline, panel, event);
        } else if (drag.hasMoved || Math.abs(event.clientX - drag.x) > LONGEST_CLICK_PIXELS) {
            timeline.change((viewport) => viewport.pan((drag.x - event.clientX) / panel.scale().width));
            drag = { x: event.clientX, hasMoved: true };
        }
    });
    panel.canvas.addEventListener("pointerup", (event) => {
        if (drag && !drag.hasMoved) {
            onClick(panel.itemAt(event.offsetX, event.offsetY));
        }
    });
    panel.canvas.addEventListener("lostpointercapture", () => {
        drag = null;
    });
    panel.canvas.addEventListener("pointerleave", hideTooltip);
    panel.canvas.addEventListener("wheel", (event) => turnWheel(timeline, panel, event), { passive: false });
}

// The panel that follows must not lead in turn, as that would stop the other's smooth scrolling.
function scrollTogether(timeline) {
    const scrollers = timeline.panels.map((panel) => panel.scroller);
    let sharedTop = 0;
    const lead = (leader) => {
        if (leader.scrollTop !== sharedTop) {
            sharedTop = leader.scrollTop;
            scrollers.find((other) => other !== leader)?.scrollTo(0, sharedTop);
        }
        hideTooltip();
        timeline.paintSoon();
    };
    scrollers.forEach((scroller) => scroller.addEventListener("scroll", () => lead(scroller)));
}

// `selectGroup` is called when the user asks for the finding that an item belongs to.
export function listenToTimeline(timeline, selectGroup) {
    const choose = (picked) => {
        const group = picked ? timeline.data.groupOf(picked.item) : -1;
        if (group >= 0) {
            selectGroup(group);
        }
        timeline.pick(picked);
    };
    listenToKeysAndButtons(timeline);
    onKeys(byId("panels"), { Enter: () => choose(timeline.picked) });
    for (const panel of timeline.panels) {
        listenToPointer(timeline, panel, (item) => choose(item === null ? null : { panel, item }));
    }
    scrollTogether(timeline);
    addEventListener("resize", () => timeline.fitWindow());
    new ResizeObserver(() => timeline.paintSoon()).observe(byId("panels"));
}
