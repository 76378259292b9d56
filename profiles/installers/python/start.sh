# shellcheck shell=bash
# Runs a package's recipe, with pip behind first_index.py if the user's indexes need that. This is
# no part of the recipe, so a lock holds for people whose settings differ.

pip() {
  if [ "$1" = install ] && [ -f /host/indexes.json ]; then
    /opt/server/bin/python3 /host/first_index.py "$@"
  else
    command pip "$@"
  fi
}

# shellcheck source=/dev/null
. /host/recipe/frame.sh
