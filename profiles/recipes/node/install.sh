# shellcheck shell=bash
# Fills /opt/server from package-lock.json, or from the package named in ./package.
install_with_npm() {
  npm "$@" --prefix /opt/server --userconfig /host/npmrc --ignore-scripts --engine-strict \
    --no-audit --no-fund --no-update-notifier --loglevel error 2>/tmp/errors && return
  cat /tmp/errors
  if grep -q EBADENGINE /tmp/errors; then
    fail "it needs another Node than $(node -v). Build it on a base that has that, as in" \
      "--base node:24-trixie-slim"
  fi
  fail "npm could not install it; check its name and version. npm said: $(head -n 2 /tmp/errors | tr '\n' ' ')"
}

if [ -f package-lock.json ]; then
  cp package.json package-lock.json /opt/server
  install_with_npm ci
else
  install_with_npm install "$(cat package)"
fi
# These hold the mirror's address and credentials, and the packages' own scripts come next.
rm -rf /host/npmrc /tmp/errors "$HOME/.npm" /opt/server/package-lock.json /opt/server/node_modules/.package-lock.json
if [ -f package ]; then
  npm rebuild --prefix /opt/server --no-update-notifier --loglevel error ||
    fail "an install script failed. If it needs a compiler, build on a --base that has one"
  node find_program.js "$(cat bin)"
fi
