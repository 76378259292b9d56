# shellcheck shell=bash
# Applies the user's npm safeguards from /host/safeguards, and then runs a package's recipe. This is
# no part of the recipe, so a lock holds for people whose settings differ.
set -eu

refuse() {
  echo "install: $*" >&2
  exit 1
}

npm_config() { HOME=/tmp command npm config "$@" --no-update-notifier; }

if [ -f /host/project-conflict ] && [ "$(npm_config get registry)" != "$(cat /host/project-registry)/" ]; then
  refuse "$(cat /host/project-conflict). To use your own registry, run 'mcp-box build' in another folder"
fi

# Prints the moment that a `before` or a `min-release-age` stands for. Older npms have only `before`.
cutoff() {
  node -e 'const [key, value] = process.argv.slice(1);
    console.log(new Date(key === "before" ? value : Date.now() - value * 864e5).toISOString())' \
    -- "$1" "$2" 2>/dev/null
}

# npm reads this file for the install and for the packages' scripts, after /host/npmrc is gone.
settings=/opt/server/.npmrc
earliest=
while IFS='=' read -r key value; do
  case $key in
    before | min-release-age)
      moment=$(cutoff "$key" "$value") ||
        refuse "your npm setting $key=$value is not a date or a number of days; correct it"
      [[ -n $earliest && $earliest < $moment ]] || earliest=$moment
      ;;
    ignore-scripts)
      echo "$key=$value" >>$settings
      export NODE_OPTIONS=--require=/host/no_scripts.js
      ;;
    # An npm that does not know an exception is only stricter for that.
    *'[]') echo "$key=$value" >>$settings ;;
    *)
      npm_config list --long | grep -q "^$key = " ||
        refuse "npm $(command npm --version) can't honour your setting $key=$value." \
          "Build it with a --base that has a newer npm"
      grep -qs "^$key=none" $settings || echo "$key=$value" >>$settings
      ;;
  esac
done </host/safeguards

# npm 9 fails on a `before` from a file, so it goes on the command line.
run_npm() { command npm "$@" ${earliest:+"--before=$earliest"}; }

# The recipe fails on any package that asks for another Node, where npx only warns. A dependency
# often asks for more than the server needs, so only the server's own package is held to its word.
npm() {
  [ "$1" = install ] || {
    run_npm "$@"
    return
  }
  run_npm "$@" --no-engine-strict --loglevel warn 2>/tmp/npm-said || {
    grep -vi '^npm warn' /tmp/npm-said >&2
    return 1
  }
  local own others
  own=$(node -p 'Object.keys(require("/opt/server/package.json").dependencies)[0]')
  ! grep -F -A 2 "EBADENGINE   package: '$own@" /tmp/npm-said >&2 || return 1
  others=$(sed -n "s/.*EBADENGINE   package: '\(.*\)',/\1/p" /tmp/npm-said | tr '\n' ' ')
  [ -z "$others" ] ||
    echo "install: warning: these dependencies ask for another Node than $(node -v): ${others% }." \
      "If the server fails, build it with --base node:24-trixie-slim"
}

# shellcheck source=/dev/null
. /host/recipe/frame.sh
