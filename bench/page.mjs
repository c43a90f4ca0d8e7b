// Measures the HTML report of a short and of a long run, in headless Chromium. Needs no GPU.
// Needs `npm install --prefix tests/html`. Usage: node bench/page.mjs [BUILD_FOLDER]
import { execFileSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Browser } from "../tests/html/browser.mjs";

const CASES = [["plain", 10000], ["plain", 1000000], ["streams", 1000000]];
const ZOOM_AND_PAN = [...Array(12).fill(["+", "ArrowRight", "ArrowLeft"]).flat(), ...Array(12).fill("-")];
const programs = resolve(process.argv[2] ?? "build/release", "bin");

function writeReport(folder, shape, calls) {
    const [recording, report] = [join(folder, "cuadvise.db"), join(folder, "report.html")];
    execFileSync(join(programs, "cuadvise-scale"), ["generate", shape, String(calls), folder]);
    execFileSync(join(programs, "cuadvise-scale"), ["import", folder, recording]);
    const file = openSync(report, "w");
    execFileSync(join(programs, "cuadvise"), ["analyze", "--format", "html", recording], { stdio: [0, file, 2] });
    closeSync(file);
    return report;
}

// Runs in the page. A key in each frame: the times are from frame to frame, so never under 17 ms.
async function frameTimesMs(keys) {
    const nextFrame = () => new Promise(requestAnimationFrame);
    const times = [];
    for (const key of keys) {
        const start = performance.now();
        document.getElementById("panels").dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
        await nextFrame();
        times.push(performance.now() - start);
    }
    return times.sort((one, other) => one - other);
}

async function measure(browser, report) {
    const start = performance.now();
    const page = await browser.open(report);
    const openingMs = performance.now() - start;
    const times = await page.evaluate(frameTimesMs, ZOOM_AND_PAN);
    await page.evaluate(frameTimesMs, ["+"]);
    if (await page.text("#range") === "the whole run") {
        throw new Error("the keys did not zoom");
    }
    return [`${(statSync(report).size / 1e6).toFixed(1)} MB`, `${(openingMs / 1000).toFixed(1)} s`,
        `${times[times.length >> 1].toFixed(0)} ms`, `${times.at(-1).toFixed(0)} ms`];
}

const browser = await Browser.start("chromium");
console.log("| Shape | Calls | File | Opening | Median frame | Slowest frame |\n|---|---|---|---|---|---|");
for (const [shape, calls] of CASES) {
    const folder = mkdtempSync(join(tmpdir(), "cuadvise-page."));
    const figures = await measure(browser, writeReport(folder, shape, calls));
    console.log(`| ${[shape, calls.toLocaleString("en"), ...figures].join(" | ")} |`);
    rmSync(folder, { recursive: true });
}
await browser.close();
