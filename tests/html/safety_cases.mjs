// What comes from a recording stays text, and the page loads nothing.
import assert from "node:assert/strict";
import { assertContains, pageTest, pixelsOf } from "./harness.mjs";

// As in hostile_page.c.
const MARKUP = "</script><!--<script><img src=x onerror=\"alert('&amp;')\">";

pageTest("a narrow window needs no sideways scrolling", "hostile", async (page) => {
    await page.click("#group-0");
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth), 0);
    const panels = await page.box("#panels");
    assert.ok(panels.top >= 0 && panels.bottom <= 600 && panels.width > 300);
}, { size: { width: 360, height: 600 } });

pageTest("names stay text", "hostile", async (page) => {
    assert.equal(await page.text("#command"), `./app ${MARKUP} ÿþ`);
    assert.equal(await page.text("#devices"), `GPU ${MARKUP}`);
    assertContains(await page.text("#warnings"), `message ${MARKUP} <i> <U+202E><U+202C><U+009B><U+001B>`);
    assertContains(await page.text("#findings"), "<b>&'.cu:5");
    assertContains(await page.text("#details .listing"), `${MARKUP} café`);
    assertContains(await page.text("#details .stack"), `operator<<(A &, ${MARKUP})`);
    assertContains(await page.text(".patch pre"), `${MARKUP} café`);
    assertContains(await page.text(".patch .command"), MARKUP);
    await page.hover((await pixelsOf(page, "recorded", "kernel")).at(-200));
    assertContains(await page.text("#tooltip"), `step<A<'&'>>(${MARKUP})`);
    assert.equal(await page.evaluate(() => document.querySelectorAll("img, #findings b, #warnings i").length), 0);
});

pageTest("its policy forbids requests", "demo", async (page) => {
    const outcome = await page.evaluate(() => fetch("data:,").then(() => "allowed", () => "refused"));
    assert.equal(outcome, "refused");
    await page.settle();
    page.problems = page.problems.filter((problem) => !/Content.Security.Policy/.test(problem));
});
