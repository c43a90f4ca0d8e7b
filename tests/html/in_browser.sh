#!/usr/bin/env bash
# Has page_test.mjs use the pages that write_pages.sh wrote, if all is there that it needs.
# Usage: in_browser.sh chromium|firefox FOLDER
set -euo pipefail
browser=$1
here=$(dirname "$0")

skip() {
    echo "Skipped: this test needs $1."
    exit 77
}

command -v node >/dev/null || skip "node on the PATH"
command -v "$browser" "$browser-esr" "$browser-browser" >/dev/null || skip "$browser on the PATH"
[[ -d $here/node_modules/puppeteer-core ]] || skip "Puppeteer: run \`npm install --prefix tests/html\`"
exec node "$here/page_test.mjs" "$@"
