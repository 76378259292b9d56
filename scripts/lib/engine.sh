# shellcheck shell=bash
# The container engine, a base image and the settings for builds. Source packages.sh first.

official_base=docker.io/library/debian:trixie-slim
stand_in_base=localhost/mcp-box-stand-in:trixie
docker_socket=/var/run/docker.sock
engine=docker
engine_log=/var/log/mcp-box-dockerd.log

# within SECONDS COMMAND...: macOS has no timeout program, and there the command has no limit.
within() {
  if command -v timeout >/dev/null; then timeout "$@"; else "${@:2}"; fi
}

engine_answers() { within 20 docker version >/dev/null 2>&1; }

engine_refuses_us() {
  [[ "$(within 20 docker version 2>&1)" == *"permission denied"* ]]
}

# Docker Desktop, a rootless engine, a remote one and snap's are the user's to start and to open up.
require_system_docker() {
  local endpoint
  endpoint=$(docker context inspect --format '{{.Endpoints.docker.Host}}')
  [[ $endpoint = "unix://$docker_socket" && $(type -P docker) != /snap/* ]] ||
    die "your Docker at $endpoint can't be used; see what 'docker version' says, and start it"
}

install_docker() {
  [ "$(type -P docker)" != /usr/bin/docker ] || dpkg-query --search /usr/bin/docker >/dev/null 2>&1 ||
    die "Debian's Docker could overwrite your /usr/bin/docker; start the engine that goes with yours"
  need_packages docker.io ca-certificates apparmor
}

need_docker_cli() {
  has_program docker || has_program dockerd || install_docker
  # Debian 13 packages the CLI apart.
  need_programs docker:docker-cli
}

start_engine() {
  require_system_docker
  has_program dockerd || install_docker
  if [ -d /run/systemd/system ]; then
    step "starting Docker through systemd"
    as_root systemctl start docker
  else
    step "starting dockerd by hand, with the firewall left alone; it logs to $engine_log"
    as_root sh -c "PATH=\$PATH:/usr/sbin setsid -f dockerd \
      --iptables=false --ip-forward=false --ip-masq=false </dev/null >$engine_log 2>&1"
  fi
  for _ in $(seq 120); do
    if engine_answers || engine_refuses_us; then return; fi
    sleep 0.5
  done
  [ ! -f $engine_log ] || as_root tail -n 30 $engine_log >&2
  die "the engine did not start"
}

# A Mac's engines each run a virtual machine, and some have a licence to accept, so the user chooses.
require_macos_docker() {
  has_program docker ||
    die "there is no container engine; install Docker Desktop, OrbStack, Colima or Podman, and start it"
  engine_answers || die "the engine does not answer; start it, and see what 'docker version' says"
}

ensure_docker() {
  if is_macos; then require_macos_docker; fi
  need_docker_cli
  engine_answers || engine_refuses_us || start_engine
  if engine_refuses_us; then
    require_system_docker
    step "letting $(id -un) use Docker, which is as good as root on this machine"
    need_programs setfacl:acl
    as_root usermod -aG docker "$(id -un)"
    # The group counts only from the next login.
    as_root setfacl -m "user:$(id -u):rw" $docker_socket
  fi
  engine_answers || die "the engine does not answer; see what 'docker version' says"
  step "using Docker $(docker version --format '{{.Server.Version}}')"
}

# mcp-box prefers Docker, so installing that would take a Podman user's servers off Podman.
ensure_engine() {
  if ! has_program docker && has_program podman; then
    engine=podman
    podman info >/dev/null || die "Podman does not work; see what 'podman info' says"
    step "using $(podman --version)"
  else
    ensure_docker
  fi
}

bridge_reaches_out() { ! pgrep -f 'dockerd .*--ip-masq=false' >/dev/null; }

has_image() { $engine image inspect "$1" >/dev/null 2>&1; }

# Sets $base.
ensure_base_image() {
  base=$official_base
  if has_image $base; then return; fi
  if ! has_image $stand_in_base; then
    step "pulling $base"
    if within 120 $engine pull --quiet $base >/dev/null; then return; fi
    if is_macos; then die "it can't be pulled; see what '$engine pull $base' says"; fi
    step "it can't be pulled; making $stand_in_base from Debian's packages instead"
    need_programs mmdebstrap
    need_packages debian-archive-keyring
    local archive=build/stand-in.tar
    as_root mmdebstrap --quiet --variant=apt --format=tar trixie - >$archive
    $engine import $archive $stand_in_base >/dev/null
    rm $archive
  fi
  base=$stand_in_base
}

# The tests use the copy in build/. The user's own file is written only if there is none.
write_build_settings() {
  local ours=build/settings/mcp-box/config.yaml
  local users="${XDG_CONFIG_HOME:-$HOME/.config}/mcp-box/config.yaml"
  mkdir -p "$(dirname "$ours")"
  {
    echo "# Written by scripts/setup."
    echo "build:"
    [ "$base" = "$official_base" ] || echo "  base: $base"
    bridge_reaches_out || echo "  network: host"
    [ ! -f "${SSL_CERT_FILE:-}" ] || echo "  ca-cert: '$SSL_CERT_FILE'"
  } >"$ours"
  if [ ! -e "$users" ] && [ ! -L "$users" ] && grep -q '^  ' "$ours"; then
    step "saving what builds need on this machine in $users"
    mkdir -p "$(dirname "$users")"
    install -m 600 "$ours" "$users"
  fi
}
