# shellcheck shell=bash
# Runs other people's programs in a network namespace that has only loopback.

# The engine stays within reach, because its socket is a file.
with_only_loopback() {
  local enter=(unshare --net) drop_capabilities=()
  if [ "$(id -u)" != 0 ]; then
    # The user keeps their own id, which mcp-box gives to the container. They need capabilities
    # only to bring loopback up, and to let a mock listen on port 443 there.
    enter+=(--map-current-user --keep-caps)
    drop_capabilities=(setpriv --inh-caps=-all --ambient-caps=-all)
  fi
  "${enter[@]}" true ||
    die "can't make a network namespace; allow unprivileged user namespaces, or run this as root"
  "${enter[@]}" sh -ec 'ip link set lo up; echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start || true; exec "$@"' \
    - "${drop_capabilities[@]}" "$@"
}
