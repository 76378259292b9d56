# shellcheck shell=bash
# Runs Debian 13's Docker 26 and Podman 5 beside the machine's own engines, without installing
# them. Each keeps all of its state in $scratch. Source packages.sh first.

unpacked=$PWD/build/current-engines
bridge=mcp-box-$$

unpack_current_engines() {
  [ ! -e "$unpacked/complete" ] || return 0
  step "unpacking Debian 13's Docker and Podman into $unpacked"
  need_programs mmdebstrap patchelf
  need_packages debian-archive-keyring
  rm -rf "$unpacked"
  mkdir -p "$unpacked/bin"
  local root=$unpacked/root program
  as_root mmdebstrap --quiet --variant=extract --format=tar \
    --include=docker.io,docker-cli,docker-buildx,podman,crun trixie - >"$unpacked/root.tar"
  mkdir "$root"
  tar --extract --file "$unpacked/root.tar" --directory "$root" --exclude ./dev --exclude ./usr/share
  rm "$unpacked/root.tar"
  # These need Debian 13's C library, so they are pointed at the unpacked one.
  local loader
  loader=$(find "$root/usr/lib" -type f -name 'ld-linux*')
  for program in bin/podman bin/conmon bin/crun lib/podman/netavark; do
    patchelf --set-interpreter "$loader" --force-rpath --set-rpath "${loader%/*}" "$root/usr/$program"
  done
  ln -s "$root"/usr/{sbin/dockerd,bin/docker,bin/containerd,bin/containerd-shim-runc-v2} "$unpacked/bin"
  touch "$unpacked/complete"
}

# start_daemon NAME ARGUMENT...: runs an unpacked daemon as root, and notes its process id.
start_daemon() {
  # shellcheck disable=SC2016
  as_root env PATH="$unpacked/bin:$PATH:/usr/sbin" setsid -f sh -c 'echo $$ >"$0.id"; exec "$@" >"$0.log" 2>&1' \
    "${scratch:?}/$1" "$@" </dev/null
}

stop_daemon() {
  [ -s "$scratch/$1.id" ] || return 0
  local id
  id=$(cat "$scratch/$1.id")
  as_root kill "$id" 2>/dev/null || return 0
  timeout 60 tail --pid="$id" --sleep-interval=0.2 --follow /dev/null || as_root kill -KILL "$id"
}

wait_for_docker() {
  for _ in $(seq 120); do
    if docker version >/dev/null 2>&1; then return; fi
    sleep 0.5
  done
  tail -n 30 "$scratch"/*.log >&2
  die "Docker 26 did not start"
}

# Makes `docker` mean Docker 26, with BuildKit and the containerd image store.
start_docker_26() {
  # With "bridge": "none" it would delete the docker0 of the machine's own engine.
  as_root ip link add "$bridge" type bridge
  cat >"$scratch/containerd.toml" <<END
version = 2
root = "$scratch/containerd/root"
state = "$scratch/containerd/state"
disabled_plugins = ["io.containerd.grpc.v1.cri", "io.containerd.internal.v1.opt"]
grpc.address = "$scratch/containerd.sock"
END
  cat >"$scratch/daemon.json" <<END
{"hosts": ["unix://$scratch/docker.sock"], "group": "$(id -gn)", "pidfile": "$scratch/dockerd.pid",
 "data-root": "$scratch/docker/data", "exec-root": "$scratch/docker/exec",
 "containerd": "$scratch/containerd.sock", "features": {"containerd-snapshotter": true},
 "bridge": "$bridge", "iptables": false, "ip-forward": false, "ip-masq": false}
END
  start_daemon containerd --config "$scratch/containerd.toml"
  start_daemon dockerd --config-file "$scratch/daemon.json"
  mkdir -p "$scratch/cli/cli-plugins"
  ln -s "$unpacked/root/usr/libexec/docker/cli-plugins/docker-buildx" "$scratch/cli/cli-plugins"
  unset DOCKER_CONTEXT DOCKER_BUILDKIT BUILDX_BUILDER
  export PATH=$unpacked/bin:$PATH DOCKER_HOST=unix://$scratch/docker.sock DOCKER_CONFIG=$scratch/cli
  wait_for_docker
}

# Starts another Docker 26, with userns-remap, and names its socket in MCP_BOX_REMAPPED_ENGINE. It has
# mounts and a network of its own, so that the machine's ids and bridges stay as they are.
start_remapped_docker() {
  echo daemon:500000:65536 >"$scratch/ids"
  cat >"$scratch/remapped.json" <<END
{"hosts": ["unix://$scratch/remapped.sock"], "group": "$(id -gn)", "pidfile": "$scratch/remapped.pid",
 "data-root": "$scratch/remapped/data", "exec-root": "$scratch/remapped/exec",
 "userns-remap": "daemon", "bridge": "none", "iptables": false, "ip-forward": false, "ip-masq": false}
END
  cat >"$scratch/remapped-dockerd" <<END
#!/bin/sh
exec unshare --mount --net sh -ec '
  mount --bind "$scratch/ids" /etc/subuid; mount --bind "$scratch/ids" /etc/subgid
  mkdir -p /run/containerd; mount -t tmpfs none /run/containerd
  exec dockerd --config-file "$scratch/remapped.json"'
END
  chmod 755 "$scratch/remapped-dockerd"
  PATH=$scratch:$PATH start_daemon remapped-dockerd
  export MCP_BOX_REMAPPED_ENGINE=unix://$scratch/remapped.sock
  DOCKER_HOST=$MCP_BOX_REMAPPED_ENGINE wait_for_docker
}

# Makes `podman` mean Podman 5. It has no daemon, so a wrapper keeps it to its own state.
set_up_podman_5() {
  local usr=$unpacked/root/usr own=$scratch/podman
  mkdir -p "$own/bin"
  cat >"$own/containers.conf" <<END
[engine]
conmon_path = ["$usr/bin/conmon"]
helper_binaries_dir = ["$usr/lib/podman", "/usr/libexec/podman", "/usr/bin"]
events_logger = "none"
lock_type = "file"
tmp_dir = "$own/tmp"
runtimes.crun = ["$usr/bin/crun"]
[network]
network_config_dir = "$own/networks"
END
  cat >"$own/storage.conf" <<END
[storage]
driver = "overlay"
graphroot = "$own/data"
runroot = "$own/run"
END
  cat >"$own/bin/podman" <<END
#!/bin/sh
export CONTAINERS_CONF="$own/containers.conf" CONTAINERS_STORAGE_CONF="$own/storage.conf"
export PODMAN_IGNORE_CGROUPSV1_WARNING=1
exec "$usr/bin/podman" "\$@"
END
  chmod 755 "$own/bin/podman"
  export PATH=$own/bin:$PATH
}

remove_current_engines() {
  [ ! -x "$scratch/podman/bin/podman" ] || "$scratch/podman/bin/podman" rm --all --force >/dev/null || true
  # A network's bridge would outlive the engine that made it.
  docker --host "unix://$scratch/docker.sock" network prune --force >/dev/null 2>&1 || true
  stop_daemon remapped-dockerd
  stop_daemon dockerd
  stop_daemon containerd
  as_root ip link delete "$bridge" 2>/dev/null || true
  findmnt --list --noheadings --output TARGET | { grep "^$scratch/" || true; } | sort --reverse |
    while read -r mount; do as_root umount "$mount"; done
  as_root rm -rf --one-file-system "$scratch"
}
