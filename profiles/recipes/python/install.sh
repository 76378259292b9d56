# shellcheck shell=bash
# Fills /opt/server from requirements.txt, or from the package named in ./package.
export PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_INPUT=1
python3 -m venv /opt/server
if [ -f requirements.txt ]; then
  pip install --quiet --no-compile --require-hashes --requirement requirements.txt
elif pip install --quiet --no-compile --prefer-binary -- "$(cat package)" 2>/tmp/errors; then
  /opt/server/bin/python3 find_program.py "$(cat package)" "$(cat bin)"
else
  cat /tmp/errors
  if grep -qiE 'requires.python|different python' /tmp/errors; then
    fail "it needs another Python than $(python3 -V). Build it on a base that has that, as in" \
      "--base python:3.14-slim-trixie"
  fi
  fail "pip could not install it; check its name and version. pip said: $(tail -n 1 /tmp/errors)"
fi
pip uninstall --quiet --yes pip
# The root is read-only at run time, so Python could never cache what it compiles. Some packages
# ship files that are not meant to compile.
python3 -m compileall -qq -f -j 0 --invalidation-mode unchecked-hash /opt/server/lib || true
