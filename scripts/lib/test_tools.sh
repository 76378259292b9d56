# shellcheck shell=bash
# What the tests and linters need, for scripts/setup --dev. Source packages.sh first.

# Ubuntu's chromium-browser may be a stub that only asks for a snap, so each browser is tried.
# Chrome comes first because a snap can't read the tests' files in /tmp.
link_browser() {
  local name
  for name in google-chrome google-chrome-stable chromium chromium-browser; do
    "$name" --version >/dev/null 2>&1 || continue
    mkdir -p "${test_programs:?}"
    ln -sf "$(type -P "$name")" "$test_programs/chromium"
    return 0
  done
  return 1
}

need_browser() {
  if link_browser; then return; fi
  need_packages chromium fonts-dejavu-core
  link_browser || die "no browser starts; put chromium or google-chrome on PATH, and run this again"
}

# The tests start rsyslogd by themselves, so one that we install is not left running as a service.
need_rsyslog() {
  if has_program rsyslogd; then return; fi
  need_packages rsyslog
  [ ! -d /run/systemd/system ] || as_root systemctl disable --quiet --now rsyslog
}

# The same holds for PostgreSQL, whose programs Debian keeps off PATH.
need_postgresql() {
  if compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; then return; fi
  need_packages postgresql
  [ ! -d /run/systemd/system ] || as_root systemctl disable --quiet --now postgresql
}

need_fuzzer_runtime() {
  [ -n "$(find "$(clang -print-resource-dir)/" -name 'libclang_rt.fuzzer*' 2>/dev/null)" ] ||
    need_packages "libclang-rt-$(clang -dumpversion | cut -d. -f1)-dev"
}

need_test_packages() {
  need_packages catch2
  need_programs clang clang-format clang-tidy shellcheck dpkg-shlibdeps:dpkg-dev file man:man-db zsh fish \
    git socat nix:nix-bin jq time node:nodejs go:golang-go ip:iproute2
  # Docker CE brings a runc of its own, and Debian's would take its place.
  need_programs podman catatonit runc newuidmap:uidmap fuse-overlayfs slirp4netns
  need_programs npm
  python3 -c 'import ensurepip' 2>/dev/null || need_packages python3-venv
  need_fuzzer_runtime
  need_browser
  need_rsyslog
  need_postgresql
  # busybox-static conflicts with Debian's usual busybox, and docker-registry starts a service.
  unpack_program busybox busybox-static
  has_program docker-registry || unpack_program docker-registry docker-registry
}

install_test_libraries() {
  if ! cmp -s tests/requirements.txt build/venv/installed; then
    step "installing the Python SDK, pytest and linters into build/venv"
    python3 -m venv --clear build/venv
    build/venv/bin/pip install --quiet --requirement tests/requirements.txt
    cp tests/requirements.txt build/venv/installed
  fi
  local client=tests/e2e/typescript
  if ! cmp -s $client/package-lock.json $client/node_modules/.installed; then
    step "installing the TypeScript SDK into $client"
    (cd $client && npm ci --silent --ignore-scripts && cp package-lock.json node_modules/.installed)
  fi
}
