// Starts the page.
import { readAddress } from "./address.js";
import { byId } from "./dom.js";
import { showOverview } from "./overview.js";
import { Report } from "./report.js";
import { parseSummary } from "./visible_text.js";

function showReport() {
    const summary = parseSummary(byId("data-summary").textContent);
    showOverview(summary);
    const report = new Report(summary);
    report.restore(readAddress());
    addEventListener("hashchange", () => report.restore(readAddress()));
}

showReport();
