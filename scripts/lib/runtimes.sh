# shellcheck shell=bash
# Stand-ins for the official images of Node, Python and uv. Source packages.sh and engine.sh first.

# mcp-box takes an image under this name in place of the official one.
runtime_prefix=localhost/mcp-box-runtime

default_runtimes() { echo "node:$(<profiles/recipes/node/version) uv:$(<profiles/recipes/python/uv-version)"; }

# Each fill_* function lays a folder out as the official image is, as far as mcp-box copies from it.

# The environment has a folder of its own, so that its libraries don't hide Debian's.
fill_from_conda_forge() {
  local root=$1 package=$2 final_prefix=$3 program
  micromamba create --quiet --yes --no-rc --override-channels --channel conda-forge \
    --prefix "$root/usr/local/conda" --relocate-prefix "$final_prefix/conda" "$package" >/dev/null ||
    return
  mkdir "$root/usr/local/bin"
  for program in "${@:4}"; do ln -s "../conda/bin/$program" "$root/usr/local/bin/"; done
}

fill_node() { fill_from_conda_forge "$1" "nodejs=$2" /opt/node node npm npx; }

fill_python() { fill_from_conda_forge "$1" "python=$2" /usr/local python3 "python$2"; }

fill_uv() {
  python3 -m pip --version >/dev/null 2>&1 || need_packages python3-pip
  python3 -m pip install --quiet --disable-pip-version-check --root-user-action=ignore \
    --only-binary :all: --target "$1/wheel" "uv==$2.*" &&
    mv "$1/wheel/bin/uv" "$1/uv" && rm -r "$1/wheel"
}

# make_stand_in node|python|uv VERSION
make_stand_in() {
  local image=$runtime_prefix/$1:$2 root status=0
  if has_image "$image"; then return; fi
  if [ "$1" != uv ] && ! has_program micromamba; then
    step "there is no micromamba to make $image with, so builds will lack $1 $2"
    return 1
  fi
  step "making $image"
  root=$(mktemp -d)
  "fill_$1" "$root" "$2" &&
    tar --create --directory "$root" --owner 0 --group 0 --mode a+rX . |
    "${engine:?}" import - "$image" >/dev/null || status=$?
  rm -rf "$root"
  return $status
}

# Where images can be pulled, mcp-box pulls the official ones when it needs them. Without a stand-in
# it falls back on Debian's Node, and on uv from the package index.
ensure_runtime_images() {
  [ "${base:?}" != "${official_base:?}" ] || return 0
  local runtime
  for runtime in $(default_runtimes) "$@"; do
    make_stand_in "${runtime%:*}" "${runtime#*:}" || step "going on without $runtime"
  done
}
