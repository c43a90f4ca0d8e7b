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

// A list that may be too long to pass as arguments.
export function fill(parent, children) {
    parent.replaceChildren();
    for (const child of children) {
        parent.append(child);
    }
    return parent;
}

// Listens for the keys of a table, unless they are part of one of the browser's shortcuts.
export function onKeys(target, actions) {
    target.addEventListener("keydown", (event) => {
        const action = actions[event.key.length === 1 ? event.key.toLowerCase() : event.key];
        if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
            event.preventDefault();
            action();
        }
    });
}
