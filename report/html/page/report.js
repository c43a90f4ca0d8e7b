// Joins the list, the search, the details and the timeline: what is chosen in one, the others follow.
import { keepInAddress } from "./address.js";
import { byId } from "./dom.js";
import { revealFinding, showDetails } from "./finding_details.js";
import { FindingList } from "./finding_list.js";
import { FindingSearch } from "./finding_search.js";
import { Theme } from "./theme.js";
import { Timeline } from "./timeline.js";
import { TimelineData } from "./timeline_data.js";
import { listenToTimeline } from "./timeline_input.js";
import { restoreTimeline, timelineState } from "./timeline_state.js";
import { showVerdictList } from "./verdict_list.js";

const DETAILS_IN_VIEW_PIXELS = 400;
const WINDOW_MARGIN_PIXELS = 8;

// Scrolls as little as shows the timeline, and the top of the details below it.
function revealTimeline() {
    const mostPixels = byId("timeline").getBoundingClientRect().top - WINDOW_MARGIN_PIXELS;
    const lackingPixels = byId("details").getBoundingClientRect().top + DETAILS_IN_VIEW_PIXELS - innerHeight;
    scrollBy(0, Math.min(mostPixels, Math.max(lackingPixels, 0)));
}

export class Report {
    constructor(summary) {
        this.summary = summary;
        // The first finding is shown from the start, but is not in the address until the reader chooses it.
        this.chosenId = null;
        const noteChange = keepInAddress(() => this.state());
        this.timeline = new Timeline(new TimelineData(summary), noteChange);
        this.list = new FindingList(summary, (index) => this.visit(index));
        this.search = new FindingSearch(summary.groups, () => {
            this.followSearch();
            noteChange();
        }, () => this.list.choose(0));
        this.theme = new Theme(() => this.timeline.useTheme());
        listenToTimeline(this.timeline, (index) => this.select(index));
        showVerdictList(this.timeline.data, summary.listsAll, (item) => this.visitCall(item));
        if (summary.groups.length > 0) {
            this.show(0);
        }
    }

    show(index) {
        if (!this.list.isListed(index)) {
            this.search.state = {};
            this.list.filter(this.search.matcher());
        }
        this.list.select(index);
        this.timeline.markGroup(index);
        showDetails(this.summary, this.summary.groups[index], this.timeline.tallyCalls());
    }

    select(index, id = this.summary.groups[index].findings[0].id) {
        this.chosenId = id;
        byId("lost-link").hidden = true;
        this.show(index);
    }

    visit(index) {
        this.select(index);
        this.timeline.stepThroughCalls(1);
        revealTimeline();
    }

    visitCall(item) {
        const index = this.timeline.data.groupOf(item);
        if (index >= 0) {
            this.select(index);
        }
        this.timeline.showCall(item, this.timeline.viewAroundNs(item, item));
        byId("panels").focus({ preventScroll: true });
        revealTimeline();
    }

    followSearch() {
        const listed = this.list.filter(this.search.matcher());
        if (listed.length > 0 && !listed.includes(this.list.selected)) {
            this.select(listed[0]);
        }
    }

    state() {
        return {
            finding: this.chosenId,
            ...timelineState(this.timeline, this.chosenId !== null),
            ...this.search.state,
            scheme: this.theme.chosen,
        };
    }

    restore(state) {
        const index = this.summary.groups.findIndex(({ findings }) => findings.some(({ id }) => id === state.finding));
        this.theme.choose(state.scheme);
        this.search.state = state;
        this.followSearch();
        if (index >= 0 && state.finding !== this.chosenId) {
            this.select(index, state.finding);
        }
        restoreTimeline(this.timeline, state);
        if (index >= 0) {
            this.followLink(state);
        } else if (state.finding) {
            byId("lost-link").hidden = false;
            byId("lost-link").querySelector("code").textContent = state.finding;
            scrollTo(0, 0);
        }
    }

    followLink({ finding, view }) {
        if (!view) {
            this.timeline.setCallNumber(-1);
            this.timeline.stepThroughCalls(1);
        }
        revealTimeline();
        revealFinding(finding);
    }
}
