// Puts the page together.
import { byId } from "./dom.js";
import { showDetails } from "./finding_details.js";
import { FindingList } from "./finding_list.js";
import { showOverview } from "./overview.js";
import { followTheme } from "./theme.js";
import { Timeline } from "./timeline.js";
import { TimelineData } from "./timeline_data.js";
import { listenToTimeline } from "./timeline_input.js";

function showReport() {
    const summary = JSON.parse(byId("data-summary").textContent);
    showOverview(summary);
    const timeline = new Timeline(new TimelineData(summary));
    const list = new FindingList(summary, showCalls);

    function selectGroup(index) {
        list.select(index);
        showDetails(summary, summary.groups[index]);
        timeline.markGroup(index);
    }

    function showCalls(index, isByPointer) {
        selectGroup(index);
        timeline.stepThroughCalls(1);
        if (isByPointer) {
            byId("timeline").scrollIntoView({ block: "nearest" });
        }
    }

    followTheme(() => timeline.useTheme());
    listenToTimeline(timeline, selectGroup);
    if (summary.groups.length > 0) {
        selectGroup(0);
    }
}

showReport();
