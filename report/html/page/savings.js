// Savings in words, and why two figures that seem to be of the same thing differ.
import { duration, percentage } from "./units.js";

const LEAST_NOTABLE_SHARE = 0.03;
const MOST_PARTS_LISTED = 4;

export function describeSaving(summary, { savingNs, mostSavingNs = savingNs, isRough = false }) {
    if (mostSavingNs > savingNs) {
        const range = `${duration(savingNs)} to ${duration(mostSavingNs)}`;
        return `saves ${range}, the more the other processes wait for this one`;
    }
    if (savingNs < summary.leastSavingNs) {
        return "saves little time";
    }
    const share = percentage(savingNs, summary.runNs);
    return `${isRough ? "may save" : "saves about"} ${duration(savingNs)} (${share} of the run)`;
}

// `parts` are findings or groups. Null if their savings about add up to the whole, or are ranges.
export function explainSum(summary, parts, wholeNs) {
    const sumNs = parts.reduce((sum, part) => sum + part.savingNs, 0);
    const isRange = parts.some((part) => part.mostSavingNs > part.savingNs);
    const isNotable = Math.abs(sumNs - wholeNs) > LEAST_NOTABLE_SHARE * wholeNs &&
        duration(sumNs) !== duration(wholeNs);
    if (parts.length < 2 || isRange || !isNotable || Math.max(sumNs, wholeNs) < summary.leastSavingNs) {
        return null;
    }
    const terms = parts.length <= MOST_PARTS_LISTED
        ? `${parts.map((part) => duration(part.savingNs)).join(" + ")} = `
        : "";
    const cause = sumNs > wholeNs
        ? "less, because they overlap: time that one fix has saved, another cannot save again"
        : "more, because part of the time is won only when several of them are made";
    return `One at a time, the fixes save ${terms}${duration(sumNs)}. ` +
        `Together they save ${duration(wholeNs)}: ${cause}.`;
}

// A finding's saving is that of its advice, and a diff's that of exactly its edits. Null if they read the same.
export function explainPatchSaving({ patch, findings, savingNs, mostSavingNs }) {
    if (mostSavingNs > savingNs || duration(patch.savingNs) === duration(savingNs)) {
        return null;
    }
    const opening = `The ${duration(savingNs)} above is what the waste costs. The ${duration(patch.savingNs)} ` +
        "is predicted for exactly these edits, which";
    if (patch.savingNs > savingNs) {
        return `${opening} also spare other time.`;
    }
    return findings.every(({ fix }) => fix.tier || fix.madeBy)
        ? `${opening} keep a part of it, or have a cost of their own.`
        : `${opening} fix only some of these findings.`;
}
