// What the page's tests share. The browser's name and the folder that write_pages.sh filled are the arguments.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { Browser } from "./browser.mjs";

export const SELECTED = "#findings [aria-selected=true]";
export const folder = process.argv[3];
export const browser = await Browser.start(process.argv[2]);
after(() => browser.close());

// The demo's times change whenever it is recorded again. The page has to agree with the other reports.
export function written(name) {
    return readFileSync(join(folder, name), "utf8");
}

export function urlOf(name) {
    return pathToFileURL(join(folder, `${name}.html`)).href;
}

// Whatever a test does, the page must log nothing and ask for nothing.
export function pageTest(title, name, steps, view) {
    test(title, async () => {
        const page = await browser.open(join(folder, `${name}.html`), view);
        await steps(page);
        assert.deepEqual(page.problems, []);
        assert.deepEqual(page.requests.filter((url) => !url.startsWith(urlOf(name)) && !/^(data|blob):/.test(url)), []);
    });
}

export async function tabTo(page, selector) {
    const mostStops = 40;
    for (let stop = 0; !await page.evaluate((wanted) => document.activeElement.matches(wanted), selector); stop++) {
        assert.ok(stop < mostStops, `Tab does not reach ${selector}`);
        await page.tab.keyboard.press("Tab");
    }
}

export function assertContains(text, part) {
    assert.ok(text.includes(part), `"${part}" is not in: ${text}`);
}

// Where a panel has pixels in one of the style sheet's colours, as points of the window from left to right.
export function pixelsOf(page, panel, color) {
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
        return JSON.stringify(points.sort((one, other) => one.x - other.x)); // far faster than as objects
    }, `#${panel} canvas`, `--${color}`).then(JSON.parse);
}

export function widthOf(points) {
    return points.at(-1).x - points[0].x;
}

export function focusedId(page) {
    return page.evaluate(() => document.activeElement.id);
}

export function entriesOf(page) {
    return page.texts("#findings li");
}

export async function clickFinding(page, text) {
    await page.click(`#group-${(await entriesOf(page)).findIndex((entry) => entry.includes(text))}`);
}

// The element's text holds just these times, in whole milliseconds.
export async function assertTimes(page, selector, ...timesNs) {
    const text = await page.text(selector);
    const shownNs = text.match(/\d+(?= ms)/g).map((ms) => ms * 1e6);
    assert.equal(shownNs.length, timesNs.length, text);
    shownNs.forEach((ns, index) => assert.ok(Math.abs(ns - timesNs[index]) < 1e6, `${text}, not ${timesNs}`));
}
