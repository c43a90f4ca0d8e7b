// Says that options, a baseline or comments have left findings out of the report.
import { element } from "./dom.js";
import { describeSaving } from "./savings.js";
import { counted } from "./units.js";

function leftOutCounts({ filtered, inBaseline, beyondTop, intended }) {
    return [
        [filtered, "filtered out"],
        [inBaseline, "in the baseline"],
        [beyondTop, "beyond --top"],
        [intended, "marked as intended in the source"],
    ].filter(([count]) => count > 0);
}

export function isNarrowed({ narrowing }) {
    return narrowing.options !== null || narrowing.intended > 0;
}

function describeLeftOut(summary) {
    const { narrowing } = summary;
    const counts = leftOutCounts(narrowing);
    const list = counts.map(([count, cause]) => `${counted(count, "finding")} ${cause}`).join(", ");
    if (counts.length === 0) {
        return "No finding is left out. ";
    }
    if (narrowing.filtered + narrowing.inBaseline + narrowing.beyondTop === 0) {
        return `Not shown: ${list}. `;
    }
    return `Not shown: ${list}. Fixing all that a full report lists ${describeSaving(summary, narrowing)}. `;
}

// The children of a notice.
export function describeNarrowing(summary) {
    const { options, acceptedDoubts } = summary.narrowing;
    return [
        element("b", null, "Filtered report: "),
        ...(options ? ["made with ", element("code", null, options), ". "] : []),
        describeLeftOut(summary),
        acceptedDoubts > 0 && `The baseline accepts ${counted(acceptedDoubts, "call path")} that could not be judged.`,
    ];
}

export function describeEmptiness(summary) {
    if (!summary.narrowing.options) {
        return summary.withoutFindings;
    }
    const hasOmissions = summary.omissions.some(({ label }) => label === "Not judged");
    const doubt = hasOmissions ? ", but there may be waste in what was not judged" : "";
    return `No finding passes this report’s filter${doubt}.`;
}
