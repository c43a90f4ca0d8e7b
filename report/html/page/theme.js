// Light or dark: as the system has it, until the reader chooses.
import { byId } from "./dom.js";

// In the order of enum timeline_category.
const CATEGORY_COLORS = ["kernel", "launch", "copy", "set-up", "wait", "other"];

// The style sheet's colours, for the canvases.
export function readPalette() {
    const style = getComputedStyle(document.documentElement);
    const color = (name) => style.getPropertyValue(`--${name}`).trim();
    const categories = CATEGORY_COLORS.map(color);
    const channels = categories.flatMap((hex) => [...hex.match(/\w\w/g), "ff"]);
    return {
        categories,
        categoryPixels: new Uint32Array(Uint8Array.from(channels, (hex) => parseInt(hex, 16)).buffer),
        page: color("page"),
        surface: color("surface"),
        rule: color("rule"),
        text: color("text"),
        muted: color("muted"),
        mark: color("mark"),
        gain: color("gain"),
        added: color("added"),
        onSlice: color("on-slice"),
    };
}

export class Theme {
    // Calls `onChange` now, and after each change.
    constructor(onChange) {
        this.onChange = onChange;
        this.chosen = null;
        this.preference = matchMedia("(prefers-color-scheme: dark)");
        this.preference.addEventListener("change", () => this.apply());
        byId("theme").addEventListener("click", () => this.choose(this.isDark() ? "light" : "dark"));
        this.apply();
    }

    isDark() {
        return this.chosen ? this.chosen === "dark" : this.preference.matches;
    }

    // Anything but "light" and "dark" changes nothing.
    choose(scheme) {
        if (scheme === "light" || scheme === "dark") {
            this.chosen = scheme;
            this.apply();
        }
    }

    apply() {
        document.documentElement.dataset.theme = this.isDark() ? "dark" : "light";
        byId("theme").setAttribute("aria-pressed", this.isDark());
        this.onChange();
    }
}
