// Makes elements, and listens to them. Text enters the page as text nodes, never as markup.

export function byId(id) {
    return document.getElementById(id);
}

// The children are elements or strings. Those that are null or false are left out.
export function element(tag, className, ...children) {
    const made = document.createElement(tag);
    if (className) {
        made.className = className;
    }
    made.append(...children.filter(Boolean));
    return made;
}

// A sentence of the analysis, in which `this` is code.
export function prose(text) {
    const parts = text.split(/`([^`]+)`/);
    return fill(element("span"), parts.map((part, index) => (index % 2 === 1 ? element("code", null, part) : part)));
}

// A list that may be too long to pass as arguments.
export function fill(parent, children) {
    parent.replaceChildren();
    for (const child of children) {
        parent.append(child);
    }
    return parent;
}

// Listens for the keys of a table, unless they are part of one of the browser's shortcuts, or typed into a field.
export function onKeys(target, actions) {
    target.addEventListener("keydown", (event) => {
        const action = actions[event.key.length === 1 ? event.key.toLowerCase() : event.key];
        const isTyped = event.target.matches?.("input[type=search], select");
        if (action && !isTyped && !event.ctrlKey && !event.metaKey && !event.altKey) {
            event.preventDefault();
            action();
        }
    });
}
