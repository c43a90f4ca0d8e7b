// .ci/run installs these, and names their folder in NODE_PATH.
const { configs } = require("@eslint/js");
const globals = require("globals");

module.exports = [
    configs.recommended,
    { rules: { curly: "error", eqeqeq: "error", "prefer-const": "error" } },
    { files: ["report/html/page/*.js"], languageOptions: { globals: globals.browser } },
    // These run in Node, and pass some of their functions to a page.
    { files: ["**/*.mjs", "eslint.config.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
