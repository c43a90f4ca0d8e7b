// The search field and the two menus above the list of findings.
import { byId, onKeys } from "./dom.js";

const FIELDS = ["search", "kind", "file"];

function searchedText({ id, kind, title, place, api, libraryCall, callers, files }) {
    return [id, kind, title, place, api, libraryCall, callers, ...files].join("\n").toLowerCase();
}

function addChoices(menu, values) {
    for (const value of [...new Set(values)].sort()) {
        menu.add(new Option(value, value));
    }
}

export class FindingSearch {
    // `onChange` is called when the user has changed it, and `onEnter` when they ask for what it found.
    constructor(groups, onChange, onEnter) {
        const findings = groups.flatMap((group) => group.findings);
        addChoices(byId("kind"), findings.map((finding) => finding.kind));
        addChoices(byId("file"), findings.flatMap((finding) => finding.files));
        byId("finding-search").hidden = findings.length === 0;
        byId("finding-search").addEventListener("input", onChange);
        byId("search").addEventListener("keydown", (event) => event.key === "Enter" && onEnter());
        onKeys(document, { "/": () => byId("search").focus() });
    }

    // The three values, by their field's name. An empty one lets everything through.
    get state() {
        return Object.fromEntries(FIELDS.map((name) => [name, byId(name).value]));
    }

    set state(values) {
        for (const name of FIELDS) {
            byId(name).value = values[name] ?? "";
            if (byId(name).selectedIndex === -1) {
                byId(name).selectedIndex = 0;
            }
        }
    }

    // A test for a finding: it has to have every word.
    matcher() {
        const { search, kind, file } = this.state;
        const words = search.toLowerCase().split(/\s+/).filter(Boolean);
        return (finding) => (!kind || finding.kind === kind) && (!file || finding.files.includes(file)) &&
            words.every((word) => searchedText(finding).includes(word));
    }
}
