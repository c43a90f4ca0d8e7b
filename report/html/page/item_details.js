// What the page says about one call or piece of GPU work, under the pointer or below the timeline.
import { byId, element, prose } from "./dom.js";
import { FATE_REMOVED, FATE_REPLACED } from "./lane_painter.js";
import { CATEGORY_KERNEL } from "./timeline_lane.js";
import { clamp, counted, duration, moment, size } from "./units.js";

// In the order of enum timeline_fate.
const FATE_WORDS = [null, "a fix changes it", "a fix moves it", "a fix leaves a plain wait", "a fix removes it"];
const STATE_WORDS = { needed: "is needed", needless: "is needless", unknown: "could not be judged" };
const LONGEST_SHOWN_NAME = 300;

function describeTimes(times) {
    const lengthNs = times.endNs - times.startNs;
    const waiting = times.waitingNs > 0 ? `, ${duration(times.waitingNs)} of it waiting` : "";
    return `${duration(lengthNs)} at ${moment(times.startNs, lengthNs)}${waiting}`;
}

function describeSize(label, amount) {
    if (amount === 0) {
        return null;
    }
    return label.category === CATEGORY_KERNEL ? counted(amount, "block") : size(amount);
}

export function verdictLines(verdicts) {
    return verdicts.map(({ subject, state, reason }) => element("p", `why ${state}`,
        element("b", null, `${subject === "implicit wait" ? "Its" : "The"} ${subject} ${STATE_WORDS[state]}: `),
        prose(reason)));
}

// Most blocking calls have this verdict, and it matters only for one that did wait.
export function isNeedlessSideEffect({ subject, state }) {
    return subject === "implicit wait" && state === "needless";
}

// Work has the verdicts of its call.
function describeVerdicts(data, item, hasWaited) {
    const call = data.callOf(item);
    const verdicts = data.verdicts[data.verdictsOfItem[call]]
        .filter((each) => hasWaited || !isNeedlessSideEffect(each));
    const isUnlisted = verdicts.some(({ state }) => state === "needless") && data.groupOf(call) < 0;
    const note = "No finding in this report has it: it is too rare or saves too little, or its finding was left out.";
    return [...verdictLines(verdicts), ...(isUnlisted ? [element("p", "why muted", note)] : [])];
}

export function describeItem(data, run, item) {
    const label = data.labelOf(item);
    const fate = data.fateOfItem[item];
    const times = data.find(run, item);
    const hasTimes = times && !(run.isPredicted && fate === FATE_REMOVED);
    const name = label.name.length > LONGEST_SHOWN_NAME ? `${label.name.slice(0, LONGEST_SHOWN_NAME)}…` : label.name;
    const facts = [hasTimes && describeTimes(times), describeSize(label, data.sizeOfItem[item])];
    const fateWords = FATE_WORDS[label.isWork && fate === FATE_REPLACED ? FATE_REMOVED : fate];
    const origin = [data.lanes[data.laneOfItem[item]].name, label.place, fateWords];
    return [
        element("p", "item-name", name),
        element("p", null, facts.filter(Boolean).join(" · ")),
        element("p", "muted", origin.filter(Boolean).join(" · ")),
        ...describeVerdicts(data, item, times?.waitingNs > 0),
    ];
}

export function showTooltip(children, x, y) {
    const tooltip = byId("tooltip");
    tooltip.replaceChildren(...children);
    tooltip.hidden = false;
    const fitsBelow = y + 18 + tooltip.offsetHeight < innerHeight;
    tooltip.style.left = `${clamp(x + 12, 4, document.documentElement.clientWidth - tooltip.offsetWidth - 4)}px`;
    tooltip.style.top = `${fitsBelow ? y + 18 : y - 10 - tooltip.offsetHeight}px`;
}

export function hideTooltip() {
    byId("tooltip").hidden = true;
}
