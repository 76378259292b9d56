# shellcheck shell=bash
# The container engine and a base image, for scripts/setup.

official_base=docker.io/library/debian:trixie-slim
stand_in_base=localhost/mcp-box-stand-in:trixie
engine_log=/var/log/mcp-box-dockerd.log

engine_answers() { timeout 20 docker version >/dev/null 2>&1; }

engine_refuses_us() {
  [[ "$(timeout 20 docker version 2>&1)" == *"permission denied"* ]]
}

start_engine() {
  [ -z "${DOCKER_HOST:-}" ] || die "no engine answers at DOCKER_HOST; start it, or unset that"
  PATH=$PATH:/usr/sbin command -v dockerd >/dev/null ||
    need_packages docker.io ca-certificates apparmor
  # Debian 13 packages the CLI apart.
  command -v docker >/dev/null || need_packages docker-cli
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

ensure_engine() {
  engine_answers || engine_refuses_us || start_engine
  if engine_refuses_us; then
    step "letting $(id -un) use Docker, which is as good as root on this machine"
    need_packages acl
    as_root usermod -aG docker "$(id -un)"
    # The group counts only from the next login.
    as_root setfacl -m "user:$(id -u):rw" /var/run/docker.sock
  fi
  engine_answers || die "the engine does not answer; see what 'docker version' says"
  step "using Docker $(docker version --format '{{.Server.Version}}')"
}

bridge_reaches_out() { ! pgrep -f 'dockerd .*--ip-masq=false' >/dev/null; }

has_image() { docker image inspect "$1" >/dev/null 2>&1; }

# Sets $base.
ensure_base_image() {
  base=$official_base
  if has_image $base; then return; fi
  if ! has_image $stand_in_base; then
    step "pulling $base"
    if timeout 120 docker pull --quiet $base >/dev/null; then return; fi
    step "it can't be pulled; making $stand_in_base from Debian's packages instead"
    need_packages mmdebstrap debian-archive-keyring
    local archive=build/stand-in.tar
    as_root mmdebstrap --quiet --variant=apt --format=tar trixie - >$archive
    docker import $archive $stand_in_base >/dev/null
    rm $archive
  fi
  base=$stand_in_base
}
