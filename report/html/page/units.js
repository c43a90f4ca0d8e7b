// Numbers as people read them, and as the text report writes them.

const TIME_UNITS = ["ns", "µs", "ms", "s"];
const SIZE_UNITS = ["bytes", "KiB", "MiB", "GiB"];

function scaled(number, step, units) {
    let value = number;
    let unit = 0;
    while (unit < units.length - 1 && Math.abs(value) >= step - 0.5) {
        value /= step;
        unit++;
    }
    return `${value.toFixed(unit > 0 && Math.abs(value) < 9.95 ? 1 : 0)} ${units[unit]}`;
}

export function duration(ns) {
    return scaled(ns, 1000, TIME_UNITS);
}

export function size(bytes) {
    return scaled(bytes, 1024, SIZE_UNITS);
}

export function percentage(part, whole) {
    const percent = 100 * part / whole;
    return `${percent.toFixed(percent < 9.5 ? 1 : 0)}%`;
}

export function grouped(number) {
    return number.toLocaleString("en");
}

export function counted(number, noun) {
    return `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
}

// A point in time, with enough digits to tell it from one that is `precisionNs` away. Its unit suits `scaleNs`.
export function moment(ns, precisionNs, scaleNs = ns) {
    const magnitude = Math.log10(Math.max(Math.abs(scaleNs), 1));
    const unit = Math.min(Math.floor(magnitude / 3), TIME_UNITS.length - 1);
    const digits = 3 * unit - Math.floor(Math.log10(Math.max(precisionNs, 1)));
    return `${(ns / 1000 ** unit).toFixed(Math.max(digits, 0))} ${TIME_UNITS[unit]}`;
}

export function clamp(value, least, most) {
    return Math.max(least, Math.min(value, most));
}
