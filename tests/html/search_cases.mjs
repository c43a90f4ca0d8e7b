// Searching and filtering the list of findings.
import assert from "node:assert/strict";
import { assertContains, entriesOf, focusedId, pageTest, pixelsOf, SELECTED, written } from "./harness.mjs";

pageTest("typing finds an ID, and is not taken for the timeline's keys", "demo", async (page) => {
    const [, id] = written("demo.txt").match(/\[alloc.repeated (\w+)\]/);
    await page.press("/");
    assert.equal(await focusedId(page), "search");
    await page.type("jnp+0");
    assert.deepEqual(await page.texts("#findings li, #no-findings"), ["No finding matches."]);
    assert.equal(await page.text("#range"), "the whole run");
    await page.withControl(() => page.tab.keyboard.press("a"));
    await page.type(id.toUpperCase());
    assert.equal(await page.text("#listed"), "1 of 3 match");
    assertContains(await page.text("#details h2"), "repeated allocation");
    await page.press("Enter");
    assert.equal(await page.text("#call-number"), "cudaFree 1 of 99 marked");
});

pageTest("every word has to match, in a function, a file or a kind", "thrust", async (page) => {
    await page.click("#search");
    await page.type("with_thrust.cu");
    assert.equal((await entriesOf(page)).length, 3);
    await page.type(" assign_often copy.dup");
    assert.match((await entriesOf(page)).join("|"), /^duplicate copy[^|]*$/);
});

pageTest("a menu lists the findings of one file", "two_gpus", async (page) => {
    assert.deepEqual(await page.evaluate(() => [...document.querySelector("#file").options].map(({ text }) => text)),
        ["All files", "first.cu", "second.cu"]);
    for (const file of ["second.cu", "first.cu"]) {
        await page.choose("#file", file);
        assert.deepEqual(await page.texts("#findings code"), [`${file}:2`]);
        assert.equal(await page.text("#details .row code"), `${file}:2`);
    }
});

pageTest("a menu lists what --kind would, and J keeps to it", "copies_of_all_kinds", async (page) => {
    await page.choose("#kind", "copy.duplicate");
    const entries = await entriesOf(page);
    assert.equal(entries.length, JSON.parse(written("of_kind.json")).groups.length);
    await page.click("#findings li:not([hidden])");
    for (const entry of [...entries.slice(1), entries.at(-1)]) {
        await page.press("j");
        assert.equal(await page.text(SELECTED), entry);
    }
});

pageTest("a click on a call of a hidden finding ends the search", "demo", async (page) => {
    await page.choose("#kind", "sync.unnecessary");
    await page.click("#group-2");
    await page.clickAt((await pixelsOf(page, "recorded", "set-up")).at(-100));
    assertContains((await page.texts(SELECTED)).join(), "repeated allocation");
    assert.equal((await entriesOf(page)).length, 3);
});
