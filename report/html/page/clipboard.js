// Buttons that copy a text.
import { byId, element } from "./dom.js";

// During a "copy" event, it takes the place of the selection.
export function copyInstead(event, text) {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
}

// A page that comes by plain HTTP, as from a cluster's login node, has no navigator.clipboard.
async function copyText(text) {
    try {
        await navigator.clipboard.writeText(text);
        return true;
    } catch {
        const supply = (event) => {
            copyInstead(event, text);
            event.stopPropagation();
        };
        addEventListener("copy", supply, true);
        const isCopied = document.execCommand("copy");
        removeEventListener("copy", supply, true);
        return isCopied;
    }
}

// `what` names the text, as in "diff".
export function copyButton(what, text) {
    const label = `Copy ${what}`;
    const button = element("button", `copy-${what}`, label);
    button.type = "button";
    button.addEventListener("click", async () => {
        const outcome = await copyText(text) ? "Copied" : "The browser refused to copy";
        button.style.minWidth = `${button.offsetWidth}px`;
        button.textContent = outcome;
        byId("announcement").textContent = outcome;
    });
    for (const leaving of ["blur", "pointerleave"]) {
        button.addEventListener(leaving, () => {
            button.textContent = label;
            byId("announcement").textContent = "";
        });
    }
    return button;
}

export function commandView(command) {
    return element("span", "command", element("code", null, command), " ", copyButton("command", command));
}
