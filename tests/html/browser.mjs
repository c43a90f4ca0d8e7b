// Drives headless Chromium or Firefox through Puppeteer. Input goes the way that a user's does.
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

const PROGRAMS = { chromium: ["chromium", "chromium-browser"], firefox: ["firefox-esr", "firefox"] };
const PATIENCE_MS = 60000;

// `name` is "chromium" or "firefox".
function findBrowser(name) {
    return process.env.PATH.split(delimiter)
        .flatMap((folder) => PROGRAMS[name].map((program) => join(folder, program)))
        .find(existsSync);
}

// The system's scheme is dark in both, as Firefox cannot change it while it runs.
function launchOptions(name, downloads) {
    if (name === "firefox") {
        const extraPrefsFirefox = {
            "layout.css.prefers-color-scheme.content-override": 0,
            "browser.download.folderList": 2,
            "browser.download.dir": downloads,
            "browser.download.alwaysOpenPanel": false,
        };
        return { browser: "firefox", extraPrefsFirefox };
    }
    const args = ["--disable-gpu", "--blink-settings=preferredColorScheme=0"];
    return {
        args: process.getuid() === 0 ? [...args, "--no-sandbox"] : args,
        pipe: true,
        downloadBehavior: { policy: "allow", downloadPath: downloads },
    };
}

class Page {
    constructor(tab) {
        this.tab = tab;
        this.problems = []; // exceptions, and all that reached the console
        this.requests = [];
        tab.on("pageerror", (error) => this.problems.push(`${error.stack ?? error}`));
        tab.on("console", (message) => this.problems.push(message.text()));
        tab.on("request", (request) => this.requests.push(request.url()));
    }

    // Runs a function in the page. Its arguments and its result are JSON.
    evaluate(action, ...values) {
        return this.tab.evaluate(action, ...values);
    }

    // Until a function in the page returns true.
    async until(isSo, ...values) {
        for (const end = Date.now() + PATIENCE_MS; !await this.evaluate(isSo, ...values); await pause(20)) {
            if (Date.now() > end) {
                throw new Error(`it never came to be that ${isSo} for ${values}`);
            }
        }
    }

    // Waits until what the last input asked for is drawn.
    settle() {
        return this.evaluate(() => new Promise((resolve) => {
            requestAnimationFrame(() => requestAnimationFrame(() => resolve()));
        }));
    }

    // Loads the page anew, even if only the part after "#" differs.
    async load(url, size = { width: 1400, height: 1000 }) {
        if (url.includes("#")) {
            await this.tab.goto("about:blank");
        }
        await this.tab.setViewport(size);
        this.problems = [];
        this.requests = [];
        await this.tab.goto(url);
        await this.settle();
    }

    async reload() {
        await this.tab.reload();
        await this.settle();
    }

    text(selector) {
        return this.evaluate((wanted) => document.querySelector(wanted).textContent, selector);
    }

    // Of those that the reader can see.
    texts(selector) {
        return this.evaluate((wanted) => [...document.querySelectorAll(wanted)]
            .filter((each) => each.checkVisibility())
            .map((each) => each.textContent), selector);
    }

    box(selector) {
        return this.evaluate((wanted) => document.querySelector(wanted).getBoundingClientRect().toJSON(), selector);
    }

    async hover({ x, y }) {
        await this.tab.mouse.move(x, y);
        await this.settle();
    }

    async drag(from, to) {
        await this.tab.mouse.move(from.x, from.y);
        await this.tab.mouse.down();
        await this.tab.mouse.move(to.x, to.y);
        await this.tab.mouse.up();
        await this.settle();
    }

    async clickAt({ x, y }) {
        await this.tab.mouse.click(x, y);
        await this.settle();
    }

    async click(selector) {
        await this.evaluate((wanted) => document.querySelector(wanted).scrollIntoView({ block: "nearest" }), selector);
        const box = await this.box(selector);
        await this.clickAt({ x: box.x + box.width / 2, y: box.y + box.height / 2 });
    }

    async withControl(action) {
        await this.tab.keyboard.down("Control");
        await action();
        await this.tab.keyboard.up("Control");
        await this.settle();
    }

    async wheelWithControl(point, deltaY) {
        await this.hover(point);
        await this.withControl(() => this.tab.mouse.wheel({ deltaY }));
    }

    async press(...keys) {
        for (const key of keys) {
            await this.tab.keyboard.press(key);
        }
        await this.settle();
    }

    async type(text) {
        await this.tab.keyboard.type(text);
        await this.settle();
    }

    async choose(menu, value) {
        await this.tab.select(menu, value);
        await this.settle();
    }

    // What Ctrl+V puts into a text field.
    async paste() {
        await this.evaluate(() => document.body.appendChild(document.createElement("textarea")).focus({ preventScroll: true }));
        await this.withControl(() => this.tab.keyboard.press("v"));
        await this.until(() => document.querySelector("textarea").value !== "");
        return this.evaluate(() => {
            const field = document.querySelector("textarea");
            field.remove();
            return field.value;
        });
    }
}

export class Browser {
    static async start(name) {
        const browser = new Browser();
        browser.downloads = mkdtempSync(join(tmpdir(), "cuadvise-downloads."));
        browser.driver = await puppeteer.launch({
            executablePath: findBrowser(name),
            timeout: PATIENCE_MS,
            ...launchOptions(name, browser.downloads),
        });
        const tab = await browser.driver.newPage(); // in Firefox's first tab, the address bar has the focus
        await tab.bringToFront();
        tab.setDefaultTimeout(PATIENCE_MS);
        browser.page = new Page(tab);
        return browser;
    }

    // In its one tab, since a new one takes longer than most tests.
    async open(path, { fragment = "", size } = {}) {
        await this.page.load(pathToFileURL(path).href + fragment, size);
        return this.page;
    }

    // The name and the bytes of the one file that the page has saved.
    async takeDownload() {
        for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await pause(20)) {
            const names = readdirSync(this.downloads);
            const path = join(this.downloads, names[0] ?? "");
            if (names.length === 1 && path.endsWith(".diff") && statSync(path).size > 0) {
                const bytes = readFileSync(path);
                rmSync(path);
                return { name: names[0], bytes };
            }
        }
        throw new Error("the page saved no diff");
    }

    async close() {
        await this.driver.close();
        rmSync(this.downloads, { recursive: true });
    }
}
