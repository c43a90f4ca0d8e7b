// Uses the reports that in_browser.sh wrote, as a reader would. Usage: node page_test.mjs FOLDER
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { Browser, findChromium } from "./browser.mjs";

// As in hostile_page.c.
const MARKUP = "</script><!--<script><img src=x onerror=\"alert('&amp;')\">";
const SELECTED = "#findings [aria-selected=true]";

const folder = process.argv[2];
// The demo's times change whenever it is recorded again. The page has to agree with the other reports.
const terminalReport = readFileSync(join(folder, "demo.txt"), "utf8");
const replay = JSON.parse(readFileSync(join(folder, "demo.json"), "utf8"));
const browser = new Browser(findChromium());
after(() => browser.close());

// Whatever a test does, the page must log nothing and ask for nothing.
function pageTest(title, name, steps, view) {
    test(title, async () => {
        const path = join(folder, `${name}.html`);
        const page = await browser.open(path, view);
        await steps(page);
        assert.deepEqual(page.problems, []);
        assert.deepEqual(page.requests, [pathToFileURL(path).href]);
        await page.close();
    });
}

function assertContains(text, part) {
    assert.ok(text.includes(part), `"${part}" is not in: ${text}`);
}

// Where a panel has pixels in one of the style sheet's colours, as points of the window from left to right.
function pixelsOf(page, panel, color) {
    return page.evaluate((selector, property) => {
        const canvas = document.querySelector(selector);
        const box = canvas.getBoundingClientRect();
        const wanted = getComputedStyle(canvas).getPropertyValue(property).match(/\w\w/g).map((hex) => parseInt(hex, 16));
        const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
        copy.drawImage(canvas, 0, 0);
        const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
        const points = [];
        for (let pixel = 0; pixel < data.length / 4; pixel++) {
            if (wanted.every((value, channel) => data[4 * pixel + channel] === value)) {
                points.push({ x: box.x + pixel % canvas.width, y: box.y + Math.floor(pixel / canvas.width) });
            }
        }
        return points.sort((one, other) => one.x - other.x);
    }, `#${panel} canvas`, `--${color}`);
}

function widthOf(points) {
    return points.at(-1).x - points[0].x;
}

function focusedId(page) {
    return page.evaluate(() => document.activeElement.id);
}

function entriesOf(page) {
    return page.evaluate(() => [...document.querySelectorAll("#findings li")].map((entry) => entry.textContent));
}

async function clickFinding(page, text) {
    await page.click(`#group-${(await entriesOf(page)).findIndex((entry) => entry.includes(text))}`);
}

// The element's text holds just these times, in whole milliseconds.
async function assertTimes(page, selector, ...timesNs) {
    const text = await page.text(selector);
    const shownNs = text.match(/\d+(?= ms)/g).map((ms) => ms * 1e6);
    assert.equal(shownNs.length, timesNs.length, text);
    shownNs.forEach((ns, index) => assert.ok(Math.abs(ns - timesNs[index]) < 1e6, `${text}, not ${timesNs}`));
}

pageTest("it says where the time went, and ranks the findings", "demo", async (page) => {
    const [times] = terminalReport.match(/ran for .* of start-up/);
    const [, saving] = terminalReport.match(/Fixing all 3 saves about (.*) of the run/);
    const [, limit, share] = terminalReport.match(/limited by (.*?) \((\d+%)\)/);
    const findings = [...terminalReport.matchAll(/(heat\.cu:\d+): (.*), saves about (.*) \((.*) of the run/g)];
    assertContains(await page.text("#verdict"), `${times}. Fixing the findings would save about ${saving})`);
    assert.ok((await page.text("#limits")).startsWith(`${limit} ${share} `));
    assert.equal(findings.length, 3);
    assert.deepEqual(await entriesOf(page),
        findings.map(([, place, title, time, percent]) => `${title}${time} ${percent}${place}safe patch`));
});

pageTest("a finding has its source, stack, evidence, and the diff that suggest prints", "demo", async (page) => {
    const patch = readFileSync(join(folder, "demo.diff"), "utf8");
    await clickFinding(page, "duplicate copy");
    assert.match(await page.text("#details .site"), /^ +CHECK\(cudaMemcpy\(d_materials/);
    assert.equal(await page.text("#details .stack .users"), "mainexamples/heat.cu:65");
    assertContains(await page.text("#details"), "in 99 of 100 calls the destination already holds these bytes");
    assert.equal(await page.text(".patch pre"), patch.replace(/^#.*\n/gm, ""));
});

pageTest("a loop shows one iteration as it is, and shorter as it would be", "loop", async (page) => {
    await clickFinding(page, "limited by its launches");
    const [before, after] = await page.evaluate(() => [...document.querySelectorAll(".iteration")].map((figure) => ({
        caption: figure.querySelector("figcaption").textContent,
        names: [...figure.querySelectorAll("[title]")].map((bar) => bar.title),
        right: Math.max(...[...figure.querySelectorAll("[title]")].map((bar) => bar.getBoundingClientRect().right)),
    })));
    assert.match(before.caption, /^As it is: .* 1 call$/);
    assert.match(before.names.join(), /^cudaLaunchKernel.*add_one/);
    assert.match(after.names.join(), /add_one/);
    assert.ok(after.right < before.right);
});

pageTest("a likely patch states its assumption", "waits", async (page) => {
    await clickFinding(page, "likely patch");
    assert.match(await page.text("#details"), /Assumesthat .+, as in the recorded run/);
    assertContains(await page.text(".patch .command"), "--patch --likely");
});

pageTest("without the sources there is advice, and the reason", "without_sources", async (page) => {
    await clickFinding(page, "duplicate copy");
    assertContains(await page.text("#details .site"), "cudaMemcpy(d_materials");
    assert.match(await page.text("#details"), /Advice.+No patch.*heat\.cu/);
    assert.equal(await page.evaluate(() => document.querySelector(".patch")), null);
});

pageTest("the prediction is shorter, below the recording, and on its scale", "dense", async (page) => {
    const recorded = await pixelsOf(page, "recorded", "kernel");
    const predicted = await pixelsOf(page, "predicted", "kernel");
    const saved = Number((await page.text("#verdict")).match(/\((\d+)%\)/)[1]) / 100;
    assert.ok(saved > 0.3);
    assert.ok(predicted[0].y > recorded[0].y);
    assert.ok(Math.abs(widthOf(predicted) / widthOf(recorded) - (1 - saved)) < 0.02);
    assert.ok(Math.abs(predicted.length / recorded.length - 1) < 0.15, "the same kernels cover the same area");
    assert.notEqual((await pixelsOf(page, "recorded", "set-up")).length, 0);
    const isMidway = ({ x }) => x > predicted[0].x + 20 && x < predicted.at(-1).x - 20;
    assert.deepEqual((await pixelsOf(page, "predicted", "set-up")).filter(isMidway), [], "one allocation and free stay");
});

pageTest("the collector's time can be put back", "demo", async (page) => {
    await assertTimes(page, "#recorded .total", replay.time_ns);
    await page.click("#with-collector");
    await assertTimes(page, "#recorded .total", replay.recorded_ns);
    await assertTimes(page, "#predicted .total", replay.without_waste_ns);
});

pageTest("a click on a finding shows and marks its calls", "demo", async (page) => {
    await clickFinding(page, "needless wait");
    assertContains(await page.text(SELECTED), "needless wait");
    assertContains(await page.text("#details .site"), "cudaDeviceSynchronize");
    assert.equal(await page.text("#call-number"), "call 1 of 100");
    const mark = (await pixelsOf(page, "recorded", "mark")).at(-20);
    await page.hover({ x: mark.x, y: mark.y + 12 });
    assert.match(await page.text("#tooltip"), /^cudaDeviceSynchronize.*waiting.*heat\.cu:70 · a fix removes it$/);
    assert.equal((await pixelsOf(page, "predicted", "wait")).length, 0);
});

pageTest("a click on a call selects its finding", "demo", async (page) => {
    await clickFinding(page, "needless wait");
    const allocation = (await pixelsOf(page, "recorded", "set-up")).at(-100);
    await page.drag(allocation, allocation);
    assertContains(await page.text(SELECTED), "repeated allocation");
});

pageTest("a late finding lines the panels up, and brings its busy stream into view", "waits", async (page) => {
    await page.click("#group-1");
    assert.match(await page.text("#predicted .note"), /shifted by \d+ ms/);
    const recorded = await pixelsOf(page, "recorded", "mark");
    const predicted = await pixelsOf(page, "predicted", "mark");
    assert.ok(Math.abs(recorded[0].x - predicted[0].x) <= 2);
    assert.notEqual((await pixelsOf(page, "recorded", "kernel")).length, 0);
});

pageTest("the keyboard reaches findings, calls and lanes", "demo", async (page) => {
    await page.press("Tab", "Tab");
    assert.equal(await focusedId(page), "findings");
    assert.equal(await page.evaluate(() => getComputedStyle(document.activeElement).outlineStyle), "solid");
    await page.press("End", "ArrowUp");
    assertContains(await page.text(SELECTED), "repeated allocation");
    await page.press("j", "n", "n", "p");
    assert.equal(await page.text("#call-number"), "call 2 of 100");
    await page.press(...Array(6).fill("Tab"));
    assert.equal(await focusedId(page), "panels");
    await page.press("ArrowDown");
    assert.match(await page.text("#picked"), /^diffuse.*blocks.*Default stream/);
    await page.press("Escape", "n", ".");
    assert.match(await page.text("#picked"), /^cudaFree/);
    await page.press("Enter");
    assertContains(await page.text(SELECTED), "repeated allocation");
});

pageTest("keys, the wheel and dragging zoom and pan", "demo", async (page) => {
    const viewNs = replay.time_ns * 1.01; // with the margin at its end
    const canvas = await page.box("#recorded canvas");
    const point = { x: canvas.right - 300, y: canvas.y + 10 };
    await page.press("+");
    await assertTimes(page, "#range", viewNs / 2, viewNs / 4);
    await page.drag(point, { x: point.x + 1000, y: point.y });
    assert.match(await page.text("#range"), /^\d+ ms from -\d+ ms/);
    await page.press("0");
    assert.equal(await page.text("#range"), "the whole run");
    await page.wheelWithControl({ x: canvas.right - 1, y: point.y }, -240);
    await assertTimes(page, "#range", viewNs / 4, viewNs * 0.75);
    await page.press("ArrowLeft");
    await assertTimes(page, "#range", viewNs / 4, viewNs * 0.7);
    await page.press("-", "-", "-");
    assert.equal(await page.text("#range"), "the whole run");
});

pageTest("it is dark if the system is, until the button says otherwise", "demo", async (page) => {
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    assert.equal(await background(), "rgb(20, 23, 28)");
    assert.notEqual((await pixelsOf(page, "recorded", "copy")).length, 0);
    await page.click("#theme");
    assert.equal(await background(), "rgb(255, 255, 255)");
    assert.notEqual((await pixelsOf(page, "recorded", "copy")).length, 0);
}, { scheme: "dark" });

pageTest("a narrow window needs no sideways scrolling", "hostile", async (page) => {
    await page.click("#group-0");
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth), 0);
    const panels = await page.box("#panels");
    assert.ok(panels.top >= 0 && panels.bottom <= 600 && panels.width > 300);
}, { width: 360, height: 600 });

pageTest("names stay text", "hostile", async (page) => {
    assert.equal(await page.text("#command"), `./app ${MARKUP} ÿþ`);
    assert.equal(await page.text("#devices"), `GPU ${MARKUP}`);
    assertContains(await page.text("#warnings"), `message ${MARKUP}`);
    assertContains(await page.text("#findings"), "<b>&'.cu:5");
    assertContains(await page.text("#details .listing"), `${MARKUP} café`);
    assertContains(await page.text("#details .stack"), `operator<<(A &, ${MARKUP})`);
    assertContains(await page.text(".patch pre"), `${MARKUP} café`);
    assertContains(await page.text(".patch .command"), MARKUP);
    await page.hover((await pixelsOf(page, "recorded", "kernel")).at(-200));
    assertContains(await page.text("#tooltip"), `step<A<'&'>>(${MARKUP})`);
    assert.equal(await page.evaluate(() => document.querySelectorAll("img, #findings b").length), 0);
});

pageTest("its policy forbids requests", "demo", async (page) => {
    const outcome = await page.evaluate(() => fetch("data:,").then(() => "allowed", () => "refused"));
    assert.equal(outcome, "refused");
    await page.settle();
    assertContains(page.problems.splice(0).join(), "Content Security Policy");
});

pageTest("without findings it says what was not judged, and still has warnings and a timeline", "clean", async (page) => {
    assertContains(await page.text("#verdict"), "waste in what was not judged");
    assertContains(await page.text("#warnings"), "Not judged: 8 calls");
    assertContains(await page.text("#warnings"), "__managed__");
    assert.equal((await page.box("#predicted")).height, 0);
    assert.notEqual((await pixelsOf(page, "recorded", "kernel")).length, 0);
    await page.press("j", "n", "+");
});

pageTest("a timeline that is cut says so, and keeps the whole run's totals", "cut", async (page) => {
    assert.notEqual((await page.box("#cut")).height, 0);
    assertContains(await page.text("#cut"), "only the first 7 of 18 calls");
    assert.equal(await page.text("#recorded .total"), "16 ms");
    assert.equal(await page.text("#call-number"), "3 calls in this part");
});
