// Keeps what the reader has chosen in the address, after its "#", so that a reload or a link brings it back.

// Browsers refuse a page that changes its address several times a second.
const LEAST_PAUSE_MS = 400;

export function fragmentOf(state) {
    const parameters = `${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;
    return parameters && `#${parameters}`;
}

export function addressOf(state) {
    return location.href.replace(/#.*/s, "") + fragmentOf(state);
}

export function readAddress() {
    return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

// Returns a function to call after each change. `readState` gives strings by name; empty ones are left out.
export function keepInAddress(readState) {
    let isPausing = false;
    const write = () => {
        isPausing = fragmentOf(readState()) !== location.hash;
        if (isPausing) {
            history.replaceState(null, "", addressOf(readState()));
            setTimeout(write, LEAST_PAUSE_MS);
        }
    };
    return () => isPausing || write();
}
