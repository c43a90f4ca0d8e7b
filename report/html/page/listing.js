// Lines of code, in a block that the keyboard can scroll.
import { element, fill } from "./dom.js";

export function listing(label, lines) {
    const block = fill(element("pre", "listing"), lines);
    block.tabIndex = 0;
    block.setAttribute("aria-label", label);
    return block;
}
