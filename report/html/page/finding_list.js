// The ranked list. An entry is a group: findings at one line, or ones that only pay together.
import { byId, element, fill, onKeys } from "./dom.js";
import { describeEmptiness } from "./narrowing.js";
import { clamp, duration, grouped, percentage } from "./units.js";

export function tierBadge(patch) {
    if (!patch) {
        return element("span", "tier at-end", "advice");
    }
    return patch.isLikely
        ? element("span", "tier at-end", "likely patch")
        : element("span", "tier safe at-end", "safe patch");
}

function savingBadge(summary, group) {
    if (group.mostSavingNs < summary.leastSavingNs) {
        return element("span", "muted at-end", "little time");
    }
    if (group.mostSavingNs > group.savingNs) {
        return element("span", "gain at-end", `${duration(group.savingNs)} to ${duration(group.mostSavingNs)}`);
    }
    const sign = group.findings.every((finding) => finding.isRough) ? "≈ " : "";
    return element("span", "at-end",
        element("span", "gain", `${sign}${duration(group.savingNs)}`),
        element("span", "muted", ` ${percentage(group.savingNs, summary.runNs)}`));
}

function listEntry(summary, group, index) {
    const titles = new Set(group.findings.map((finding) => finding.title));
    const places = [...new Set(group.findings.map((finding) => finding.place))];
    const withoutFolders = places[0].replace(/^.*\/(?=[^/]*:\d+$)/, "");
    const place = places.length > 1 ? `${withoutFolders} and ${places.length - 1} more` : withoutFolders;
    const entry = element("li", null,
        element("div", "row", element("span", "title", [...titles].join(", ")), savingBadge(summary, group)),
        element("div", "row", element("code", "muted", place), tierBadge(group.patch)));
    entry.id = `group-${index}`;
    entry.setAttribute("role", "option");
    entry.setAttribute("aria-selected", false);
    return entry;
}

export class FindingList {
    // `onChoose` gets the group that the user asks for.
    constructor(summary, onChoose) {
        this.summary = summary;
        this.onChoose = onChoose;
        this.list = byId("findings");
        this.entries = summary.groups.map((group, index) => listEntry(summary, group, index));
        this.selected = 0;
        this.isPointedAt = false;
        fill(this.list, this.entries);
        this.filter(() => true);
        this.listen();
    }

    listen() {
        const move = (step) => () => this.choose(step);
        this.entries.forEach((entry, index) => entry.addEventListener("click", () => {
            this.isPointedAt = true;
            this.onChoose(index);
            this.isPointedAt = false;
        }));
        onKeys(document, { j: move(1), k: move(-1) });
        onKeys(this.list, {
            "ArrowDown": move(1),
            "ArrowUp": move(-1),
            "Home": move(-Infinity),
            "End": move(Infinity),
            "Enter": move(0),
            " ": move(0),
        });
    }

    // So many entries from the selected one, among those that are listed.
    choose(step) {
        if (this.listed.length > 0) {
            this.onChoose(this.listed[clamp(this.listed.indexOf(this.selected) + step, 0, this.listed.length - 1)]);
        }
    }

    isListed(index) {
        return !this.entries[index].hidden;
    }

    // Lists only the groups that have such a finding, and returns their numbers.
    filter(isWanted) {
        const { groups } = this.summary;
        this.entries.forEach((entry, index) => {
            entry.hidden = !groups[index].findings.some(isWanted);
        });
        this.listed = [...groups.keys()].filter((index) => this.isListed(index));
        this.list.hidden = this.listed.length === 0;
        byId("no-findings").hidden = this.listed.length > 0;
        byId("no-findings").textContent = groups.length > 0 ? "No finding matches." : describeEmptiness(this.summary);
        byId("listed").textContent = this.listed.length < groups.length
            ? `${grouped(this.listed.length)} of ${grouped(groups.length)} match`
            : "by predicted saving";
        return this.listed;
    }

    // It scrolls the list, but not from under the pointer, and never the page.
    select(index) {
        const entry = this.entries[index];
        this.entries[this.selected].setAttribute("aria-selected", false);
        this.selected = index;
        entry.setAttribute("aria-selected", true);
        this.list.setAttribute("aria-activedescendant", entry.id);
        if (!this.isPointedAt) {
            const leastTop = entry.offsetTop + entry.offsetHeight - this.list.clientHeight;
            this.list.scrollTop = clamp(this.list.scrollTop, leastTop, entry.offsetTop);
        }
    }
}
