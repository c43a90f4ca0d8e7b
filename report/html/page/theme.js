// Light or dark: as the system has it, until the button is pressed.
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

// Calls `onChange` now, and after each change.
export function followTheme(onChange) {
    const preference = matchMedia("(prefers-color-scheme: dark)");
    const apply = (isDark) => {
        document.documentElement.dataset.theme = isDark ? "dark" : "light";
        byId("theme").setAttribute("aria-pressed", isDark);
        onChange();
    };
    preference.addEventListener("change", () => apply(preference.matches));
    byId("theme").addEventListener("click", () => apply(document.documentElement.dataset.theme !== "dark"));
    apply(preference.matches);
}
