# shellcheck shell=bash
# Messages, root and Debian packages, for scripts/setup and scripts/package.

step() { echo "setup: $*" >&2; }

die() {
  step "$*"
  exit 1
}

as_root() {
  if [ "$(id -u)" = 0 ]; then
    "$@"
  else
    command -v sudo >/dev/null || die "'$*' needs root, and there is no sudo; run it as root"
    sudo "$@"
  fi
}

is_installed() { [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]; }

# The tests start these by themselves, so one that we install is not left running as a service.
need_programs_of_services() {
  local service
  for service; do
    if is_installed "$service"; then continue; fi
    need_packages "$service"
    [ ! -d /run/systemd/system ] || as_root systemctl disable --quiet --now "$service"
  done
}

need_build_packages() {
  need_packages g++ cmake ninja-build pkg-config libcli11-dev libfmt-dev libre2-dev libsimdjson-dev \
    libssl-dev libuv1-dev libyaml-dev libyaml-cpp-dev nlohmann-json3-dev
}

need_packages() {
  command -v apt-get >/dev/null ||
    die "this is for Debian and Ubuntu; docs/contributing.md says how to build elsewhere"
  local package missing=()
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  step "installing ${missing[*]}"
  if [ -z "${package_lists_are_fresh:-}" ]; then
    as_root apt-get update -qq || step "some package lists could not be updated; going on"
    package_lists_are_fresh=yes
  fi
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq -o Dpkg::Use-Pty=0 --no-install-recommends "${missing[@]}" >/dev/null
}
