// What leaves the page: diffs, commands and links.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
    assertContains, browser, clickFinding, entriesOf, folder, pageTest, pixelsOf, SELECTED, tabTo, urlOf, written,
} from "./harness.mjs";

const project = join(folder, "project");

function run(command, input, cwd = project) {
    return execFileSync("sh", ["-c", command], { input, cwd, encoding: "utf8" });
}

// A copy of the project's source after `git apply` of this diff.
function applied(diff, source = "examples/heat.cu") {
    const scratch = mkdtempSync(join(tmpdir(), "cuadvise-apply."));
    cpSync(join(project, source), join(scratch, source));
    run("git apply --whitespace=nowarn", diff, scratch);
    const contents = readFileSync(join(scratch, source), "latin1");
    rmSync(scratch, { recursive: true });
    assert.notEqual(contents, readFileSync(join(project, source), "latin1"));
    return contents;
}

async function copied(page, button) {
    await tabTo(page, button);
    await page.press("Enter");
    await page.until((wanted) => document.querySelector(wanted).textContent === "Copied", button);
    return page.paste();
}

pageTest("the keyboard copies a diff that git applies", "demo", async (page) => {
    assert.equal(applied(await copied(page, ".copy-diff")), applied(written("demo.diff")));
});

pageTest("it copies also where the browser has no clipboard API", "demo", async (page) => {
    await page.evaluate(() => {
        delete Navigator.prototype.clipboard;
    });
    await clickFinding(page, "needless wait");
    assert.doesNotMatch(applied(await copied(page, ".copy-diff")), /cudaDeviceSynchronize/);
});

pageTest("a diff that is selected and copied keeps its last line feed", "demo", async (page) => {
    await page.evaluate(() => document.querySelector(".patch pre").scrollIntoView({ block: "center" }));
    const [first, last] = [await page.box(".patch pre span"), await page.box(".patch pre span:last-child")];
    await page.drag({ x: first.x + 2, y: first.y + 8 }, { x: last.right - 20, y: last.y + 8 });
    await page.withControl(() => page.tab.keyboard.press("c"));
    assert.equal(applied(await page.paste()), applied(written("demo.diff")));
});

for (const [name, comment] of [["crlf", "// one\r\n"], ["latin1", "// caf\xe9\n"]]) {
    pageTest(`a diff that the clipboard would spoil is saved with its bytes (${name})`, name, async (page) => {
        await clickFinding(page, "needless wait");
        assert.deepEqual(await page.texts(".copy-diff"), []);
        assertContains(await page.text(".patch .notice"), "save the diff instead");
        await page.click(".save-diff");
        const { name: saved, bytes } = await browser.takeDownload();
        assert.match(saved, /^cuadvise-\w{6}\.diff$/);
        assertContains(applied(bytes, `${name}.cu`), `${comment}    }`);
    });
}

pageTest("the command has the report's flags, and prints the same diff", "demo", async (page) => {
    const command = await copied(page, ".patch .copy-command");
    assert.match(command, /^cuadvise suggest -i demo.db -p 'my build' --patch \w{6} -- '-DGREETING="it'\\''s me"' -Iexamples$/);
    assert.equal(run(`PATH="$PWD/bin:$PATH" ${command}`).replace(/^#.*\n/gm, ""), await page.text(".patch pre"));
});

pageTest("a hint's command can be copied", "thrust", async (page) => {
    assert.match(await copied(page, "#hints .copy-command"), /^cuadvise \w+ -i with_thrust.db$/);
});

pageTest("a finding's link leads to it and its first call", "demo", async (page) => {
    const [, id] = written("demo.txt").match(/\[sync.unnecessary (\w+)\]/);
    await clickFinding(page, "needless wait");
    const link = await copied(page, ".copy-link");
    assert.equal(link, `${urlOf("demo")}#finding=${id}`);
    await page.load(link, { width: 1366, height: 700 });
    assertContains(await page.text(SELECTED), "needless wait");
    assert.equal(await page.text("#call-number"), "cudaDeviceSynchronize 1 of 100 marked");
    assert.ok((await page.box("#details .site")).bottom < 700);
});

pageTest("a link leads to a finding that is folded away, or that the search hides", "thrust", async (page) => {
    await clickFinding(page, "repeated allocation");
    const id = await page.evaluate(() => [...document.querySelectorAll(".alike")].at(-1).dataset.ids);
    await page.choose("#kind", "copy.duplicate");
    await page.evaluate((fragment) => {
        location.hash = fragment;
    }, `#finding=${id}&kind=copy.duplicate`);
    await page.until((wanted) => document.getElementById(wanted) !== null, `finding-${id}`);
    const { top } = await page.box(`#finding-${id}`);
    assert.ok(top >= 0 && top < 900);
    assert.equal((await entriesOf(page)).length, 3);
});

pageTest("a link from another report says so, and spoils nothing", "demo", async (page) => {
    assert.match((await page.texts("#lost-link")).join(), /^This report has no finding <b>"\]\./);
    assertContains(await page.text(SELECTED), "duplicate copy");
    assert.equal(await page.text("#range"), "the whole run");
    assert.equal((await entriesOf(page)).length, 3);
}, { fragment: "#finding=%3Cb%3E%22]&view=1_x&call=recorded_99999999&kind=none&file=%00&scheme=pink" });

pageTest("a reload keeps the finding, the call, the zoom, the search and the scheme", "demo", async (page) => {
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const shown = async () => [await background(), await page.texts(`#findings li, ${SELECTED}, #timeline .row, #picked`)];
    assert.equal(await background(), "rgb(20, 23, 28)", "dark, as the system is");
    assert.equal(await page.evaluate(() => location.hash), "");
    await page.click("#with-collector");
    await clickFinding(page, "needless wait");
    await page.press("n", "n", "+", "/");
    await page.type("wait");
    await page.click("#theme");
    assert.equal(await background(), "rgb(255, 255, 255)");
    const before = await shown();
    await page.until(() => location.hash.includes("scheme=light"));
    await page.reload();
    assert.deepEqual(await shown(), before);
    assert.notEqual((await pixelsOf(page, "recorded", "mark")).length, 0);
    await page.press("0");
    await page.until(() => location.hash.includes("view=all"));
    await page.reload();
    assert.equal(await page.text("#range"), "the whole run");
});
