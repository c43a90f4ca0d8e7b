// What the page says of the run and of each finding.
import assert from "node:assert/strict";
import { assertContains, clickFinding, entriesOf, pageTest, pixelsOf, SELECTED, written } from "./harness.mjs";

const terminalReport = written("demo.txt");

pageTest("it says where the time went, and ranks the findings", "demo", async (page) => {
    const [times] = terminalReport.match(/ran for .* of start-up/);
    const [, saving] = terminalReport.match(/Fixing all 3 saves about (.*) of the run/);
    const [, limit, share] = terminalReport.match(/limited by (.*?) \((\d+%)\)/);
    const findings = [...terminalReport.matchAll(/(heat\.cu:\d+): (.*), saves about (.*) \((.*) of the run/g)];
    assertContains(await page.text("#verdict"), `${times}. Fixing the findings would save about ${saving})`);
    assert.deepEqual(await page.texts("#narrowing"), []);
    assert.ok((await page.text("#limits")).startsWith(`${limit} ${share} `));
    assert.equal(findings.length, 3);
    assert.deepEqual(await entriesOf(page),
        findings.map(([, place, title, time, percent]) => `${title}${time} ${percent}${place}safe patch`));
});

pageTest("a finding has its source, stack, evidence, and the diff that suggest prints", "demo", async (page) => {
    const patch = written("demo.diff");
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

pageTest("without findings it says what was not judged, and still has warnings and a timeline", "clean", async (page) => {
    assertContains(await page.text("#verdict"), "waste in what was not judged");
    assertContains(await page.text("#warnings"), "Not judged: 8 calls");
    assertContains(await page.text("#warnings"), "__managed__");
    assert.equal((await page.box("#predicted")).height, 0);
    assert.notEqual((await pixelsOf(page, "recorded", "kernel")).length, 0);
    await page.press("j", "n", "+");
});

pageTest("a filtered report says so, and what the full one would save", "filtered", async (page) => {
    const [, saving] = terminalReport.match(/Fixing all 3 (saves about .* of the run\))/);
    assert.deepEqual(await page.texts("#narrowing"), ["Filtered report: made with --kind sync --min-saving 1us. " +
        `Not shown: 2 findings filtered out. Fixing all that a full report lists ${saving}. `]);
    assertContains(await page.text("#verdict"), "Fixing the listed findings");
    assert.match(await page.evaluate(() => document.title), /\(filtered\)$/);
});

pageTest("a filter that leaves nothing does not call the run clean", "all_filtered", async (page) => {
    assertContains(await page.text("#verdict"), "No finding passes this report’s filter.");
    assertContains(await page.text("#narrowing"), "--baseline accepted.json. Not shown: 3 findings in the baseline.");
    assert.doesNotMatch(await page.text("main"), /worth fixing/);
});

pageTest("--top shortens the list, and the prediction is of what is listed", "top", async (page) => {
    const [, saving] = terminalReport.match(/duplicate copy, saves about (.*) of the run/);
    assert.equal((await entriesOf(page)).length, 1);
    assertContains(await page.text("#narrowing"), "made with --top 1. Not shown: 2 findings beyond --top.");
    assertContains(await page.text("#verdict"), `would save about ${saving})`);
});

pageTest("savings that overlap are explained", "waits", async (page) => {
    await clickFinding(page, "hidden wait, copy through pageable memory");
    const text = await page.text(".together .explanation");
    const [, one, other, sum, together] =
        text.match(/save (\S+) ms \+ (\S+) ms = (\S+) ms. Together they save (\S+) ms: less, because they overlap/).map(Number);
    assert.ok(Math.abs(one + other - sum) < 1 && together < sum, text);
    assertContains(await page.text(SELECTED), `${together.toFixed(1)} ms`);
});

pageTest("the total says why it is not the sum of the list", "overlapping", async (page) => {
    assert.match(await page.text("#sum"), /^One at a time, the fixes save .+ Together they save .+: less, because they overlap/);
    assertContains(await page.text("#verdict"), (await page.text("#sum")).match(/Together they save (.*?):/)[1]);
});

pageTest("a finding has one figure in the list and in its details", "contexts", async (page) => {
    const saving = await page.text(`${SELECTED} .gain`);
    assertContains(await page.text("#details article .row"), `saves about ${saving}`);
    assertContains(await page.text("#verdict"), `save about ${saving}`);
});

pageTest("a diff that saves another time than its finding says why", "copies", async (page) => {
    let explained = 0;
    for (const index of (await entriesOf(page)).keys()) {
        await page.click(`#group-${index}`);
        const [patch = ""] = await page.texts(".patch");
        const ofDiff = patch.match(/^Diffsaves about (.*?) \(/)?.[1];
        const ofFinding = await page.text(`${SELECTED} .gain`);
        const differs = Boolean(ofDiff) && ofDiff !== ofFinding;
        assert.equal(patch.includes(`The ${ofFinding} above is what the waste costs. The ${ofDiff} is predicted`), differs);
        explained += differs;
    }
    assert.ok(explained > 0);
});

pageTest("library frames are folded", "thrust", async (page) => {
    await clickFinding(page, "duplicate copy");
    await page.click(".call-stack > summary");
    assert.match((await page.texts(".stack summary, .stack span")).join("|"),
        /^\d\d library frames\|assign_often\|[^|]*with_thrust.cu:\d+\|main\|[^|]*\|\d library frames$/);
    await page.click(".stack summary");
    assertContains((await page.texts(".stack details li")).join(), "thrust::");
});

pageTest("what stands in backticks is shown as code", "copies", async (page) => {
    await page.click("#every-verdict summary");
    await clickFinding(page, "nothing reads");
    await page.until(() => document.querySelector("#every-verdict li") !== null);
    assert.notEqual((await page.texts("#details dd > span > code")).length, 0);
    assert.doesNotMatch(await page.text("main"), /`/);
});

pageTest("a job has its balance, each finding's spread, and lanes for the ranks that matter", "job", async (page) => {
    assertContains(await page.text("#job"), "The critical path runs through rank 11");
    assertContains(await page.text("#cut"), "leaves out 9 ranks");
    assertContains(await page.text("body"), "Rank 11: Thread");
    await clickFinding(page, "needless wait");
    assertContains(await page.text("#details"), "in 12 ranks the calls take");
});
