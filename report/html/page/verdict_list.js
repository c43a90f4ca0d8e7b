// Every wait and copy, with why it is needed, needless or unknown, as `analyze --all` lists them.
import { byId, element, fill } from "./dom.js";
import { isNeedlessSideEffect, verdictLines } from "./item_details.js";
import { counted } from "./units.js";

// For each entry of verdicts, its first call and how many there are.
function tallyVerdicts(data) {
    const tallies = data.verdicts.map((verdicts) =>
        ({ verdicts: verdicts.filter((each) => !isNeedlessSideEffect(each)), item: -1, count: 0 }));
    for (let item = 0; item < data.itemCount; item++) {
        const tally = tallies[data.verdictsOfItem[item]];
        if (tally.count++ === 0) {
            tally.item = item;
        }
    }
    return tallies.filter((tally) => tally.verdicts.length > 0);
}

function verdictRow(data, { verdicts, item, count }, showCall) {
    const { name, place } = data.labelOf(item);
    const button = element("button", "at-end", "Show");
    button.type = "button";
    button.setAttribute("aria-label", `Show the first such call at ${place}`);
    button.addEventListener("click", () => showCall(item));
    return element("li", null,
        element("div", "row",
            element("span", "item-name", name),
            element("code", null, place),
            element("span", "muted", `${counted(count, "call")}${data.isCut ? " in this part" : ""}`),
            button),
        ...verdictLines(verdicts));
}

// The rows are made when the reader opens it. `showCall` gets an item.
export function showVerdictList(data, isOpen, showCall) {
    const section = byId("every-verdict");
    section.hidden = data.verdicts.length === 1;
    section.addEventListener("toggle", () => {
        fill(section.querySelector("ul"), tallyVerdicts(data).map((tally) => verdictRow(data, tally, showCall)));
    }, { once: true });
    section.open = isOpen;
}
