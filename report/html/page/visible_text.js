// A name may hold characters that turn the text around it, or that steer a terminal which it is pasted into.

const CONTROLS = /(?![\t\n]|\r\n|\r$)[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

// With "<U+202E>" in the place of each.
export function visible(text) {
    return text.replace(CONTROLS, (control) =>
        `<U+${control.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`);
}

// A diff has to keep its bytes.
export function parseSummary(json) {
    return JSON.parse(json, (key, value) => (typeof value === "string" && key !== "diff" ? visible(value) : value));
}
