// The timeline, and how the pointer and the keys use it.
import assert from "node:assert/strict";
import {
    assertContains, assertTimes, clickFinding, entriesOf, pageTest, pixelsOf, SELECTED, tabTo, widthOf, written,
} from "./harness.mjs";

const replay = JSON.parse(written("demo.json"));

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
    assert.equal(await page.text("#call-number"), "cudaDeviceSynchronize 1 of 100 marked");
    const mark = (await pixelsOf(page, "recorded", "mark")).at(-20);
    await page.hover({ x: mark.x, y: mark.y + 12 });
    assert.match(await page.text("#tooltip"), /^cudaDeviceSynchronize.*waiting.*heat\.cu:70 · a fix removes itThe wait is needless/);
    assert.equal((await pixelsOf(page, "predicted", "wait")).length, 0);
});

pageTest("a click on a call selects its finding", "demo", async (page) => {
    await clickFinding(page, "needless wait");
    const allocation = (await pixelsOf(page, "recorded", "set-up")).at(-100);
    await page.clickAt(allocation);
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
    await tabTo(page, "#findings");
    assert.equal(await page.evaluate(() => getComputedStyle(document.activeElement).outlineStyle), "solid");
    await page.press("End", "ArrowUp");
    assertContains(await page.text(SELECTED), "repeated allocation");
    await page.press("j", "n", "n", "p");
    assert.equal(await page.text("#call-number"), "cudaDeviceSynchronize 2 of 100 marked");
    await tabTo(page, "#panels");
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
    await page.drag({ x: canvas.x + 10, y: point.y }, { x: canvas.right - 10, y: point.y });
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

pageTest("a timeline that is cut says so, and keeps the whole run's totals", "cut", async (page) => {
    assert.notEqual((await page.box("#cut")).height, 0);
    assertContains(await page.text("#cut"), "only the first 7 of 18 calls");
    assert.equal(await page.text("#recorded .total"), "16 ms");
    assert.equal(await page.text("#call-number"), "marked: 3 cudaCall calls in this part");
});

pageTest("the stepper counts allocations and frees apart, as the text does", "demo", async (page) => {
    await clickFinding(page, "repeated allocation");
    assertContains(await page.text("#details"), "in 99 of 100 calls");
    assertContains(await page.text("#details"), "the 99 cudaFree and 99 cudaMalloc calls that the fix changes");
    assert.equal(await page.text("#call-number"), "cudaFree 1 of 99 marked");
    await page.press("p");
    assert.equal(await page.text("#call-number"), "cudaMalloc 99 of 99 marked");
});

pageTest("it lists every reason that analyze --all gives", "needed", async (page) => {
    const words = { needed: "is needed", needless: "is needless", unknown: "could not be judged" };
    const { operations } = JSON.parse(written("needed.json"));
    await page.until(() => document.querySelector("#every-verdict li") !== null);
    const rows = await page.texts("#every-verdict li");
    assert.ok(operations.length > 20);
    for (const { api, site, verdicts } of operations) {
        for (const { verdict, explanation } of verdicts) {
            const reason = `${words[verdict]}: ${explanation.replaceAll("`", "")}`;
            const isOfSite = (row) => row.startsWith(api) && row.includes(`:${site.line}`);
            assert.ok(rows.some((row) => isOfSite(row) && row.includes(reason)), `${api} at ${site.line}: ${reason}`);
        }
    }
});

for (const [name, state, reason] of [
    ["needed", "needed", /^The wait is needed: the host reads \S+ at \S+:\d+$/],
    ["clean", "unknown", /^The wait could not be judged: the host's accesses to .+ were not watched$/],
]) {
    pageTest(`a click on a wait says why it is ${state}`, name, async (page) => {
        await page.evaluate(() => document.querySelector("#every-verdict").toggleAttribute("open", true));
        await page.until(() => document.querySelector("#every-verdict li") !== null);
        const row = (await page.texts("#every-verdict .why:nth-child(2)")).findIndex((text) => reason.test(text));
        await page.click(`#every-verdict li:nth-child(${row + 1}) button`);
        const [corner] = await pixelsOf(page, "recorded", "text"); // of the outline around it
        await page.press("Escape");
        assert.equal(await page.text("#picked"), "");
        await page.clickAt({ x: corner.x + 20, y: corner.y + 5 });
        assert.match(await page.text("#picked .why"), reason);
    });
}

for (const [name, places] of [
    ["contexts", ["context 1", "context 2", "context 3", "context 4"]],
    ["two_gpus", ["GPU 0", "GPU 1"]],
]) {
    pageTest(`default streams are told apart (${name})`, name, async (page) => {
        await tabTo(page, "#panels");
        await page.press("ArrowDown");
        for (const place of places) {
            await page.press("ArrowDown");
            assert.equal((await page.text("#picked .muted")).split(" · ")[0], `Default stream, ${place}`);
        }
    });
}

for (const [name, size] of [["needed", { width: 1366, height: 768 }], ["waits", { width: 1280, height: 640 }]]) {
    pageTest(`with many lanes, a click shows the details and leaves the list in place (${name})`, name, async (page) => {
        const count = (await entriesOf(page)).length;
        for (const index of [1, 0, Math.min(count - 1, 6)]) {
            const entry = await page.box(`#group-${index}`);
            await page.clickAt({ x: entry.x + 20, y: entry.y + 5 });
            assert.deepEqual(await page.box(SELECTED), entry);
            assert.ok((await page.box("#timeline")).top >= 0);
            assert.ok((await page.box("#details h2")).bottom < size.height);
        }
    }, { size });
}
