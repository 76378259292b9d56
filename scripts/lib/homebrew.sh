# shellcheck shell=bash
# Packages on macOS. packages.sh sources this there, and these functions take the place of its own.
# They must run on bash 3.2, which takes an empty array for an unset variable.

library_packages=(
  boost c-ares cli11 fmt howard-hinnant-date libuv libyaml nlohmann-json openssl@3 re2 simdjson utf8proc
)

# A terminal's PATH may lack Homebrew, and Docker Desktop's programs.
PATH=$PATH:/opt/homebrew/bin:/usr/local/bin:$HOME/.docker/bin:/Applications/Docker.app/Contents/Resources/bin

need_packages() {
  local package missing=()
  for package; do
    has_program brew || die "this needs Homebrew, for $package; install that from https://brew.sh"
    brew list --formula --versions "$package" >/dev/null 2>&1 || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  step "installing ${missing[*]}"
  # Homebrew would also remove the older versions of other packages.
  HOMEBREW_NO_INSTALL_CLEANUP=1 brew install --quiet --formula "${missing[@]}" >/dev/null
}

# Homebrew has no formula for this library, which is only headers.
need_dtl() {
  local folder=build/dtl wanted=7013ac4429f078556cbc4be0d456c9abb57c00c4916f097760793ddaeeb87d69
  if [ ! -d $folder ]; then
    step "fetching dtl into $folder"
    git -c advice.detachedHead=false clone --quiet --depth 1 --branch v1.21 https://github.com/cubicdaiya/dtl.git $folder
  fi
  [ "$(cat $folder/dtl/{Diff,Diff3,Lcs,Sequence,Ses,dtl,functors,variables}.hpp | shasum -a 256)" = "$wanted  -" ] ||
    die "$folder does not hold dtl 1.21; remove it, and run this again"
  export CMAKE_INCLUDE_PATH=$PWD/$folder
}

need_build_packages() {
  xcode-select --print-path >/dev/null 2>&1 || die "this needs Apple's compiler; run: xcode-select --install"
  # Zig compiles the init, which is a Linux program.
  need_programs cmake ninja pkg-config:pkgconf zig
  need_packages "${library_packages[@]}"
  need_dtl
}

need_other_init_compiler() { need_programs zig; }

# bundle_libraries FILE FOLDER PREFIX: copies what FILE links to into FOLDER, save the system's own
# libraries, and has FILE load each by PREFIX and its name. It then does the same for those.
bundle_libraries() {
  local file=$1 folder=$2 prefix=$3 library name source
  for library in $(otool -L "$file" | awk '/^\t/ { print $1 }'); do
    name=${library##*/}
    case $library in /usr/lib/* | /System/* | */"${file##*/}") continue ;; esac
    install_name_tool -change "$library" "$prefix/$name" "$file"
    [ ! -e "$folder/$name" ] || continue
    case $library in
      /*) source=$library ;;
      *) source=$(brew --prefix)/lib/$name ;;
    esac
    install -m 644 "$source" "$folder/$name"
    install_name_tool -id "@rpath/$name" "$folder/$name"
    bundle_libraries "$folder/$name" "$folder" @loader_path
  done
  # Apple's processors run nothing that was changed after it was signed.
  codesign --force --sign - "$file"
}

# copy_licences FOLDER
copy_licences() {
  local package
  mkdir -p "$1/dtl"
  cp build/dtl/COPYING "$1/dtl"
  for package in "${library_packages[@]}" abseil; do
    mkdir -p "$1/$package"
    find "$(brew --prefix "$package")/" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' \) \
      -exec cp {} "$1/$package" \;
  done
}

# Homebrew's libraries change their names with each upgrade, so the tarball carries its own.
make_macos_tarball() {
  local name tree
  name=$(build/mcp-box --version | tr ' ' -)-macos-$(uname -m)
  tree=build/packages/$name
  rm -rf "$tree"
  cmake --install build --prefix "$PWD/$tree" --strip >/dev/null
  mkdir -p "$tree/lib/mcp-box"
  bundle_libraries "$tree/bin/mcp-box" "$tree/lib/mcp-box" @executable_path/../lib/mcp-box
  copy_licences "$tree/share/doc/mcp-box/licences"
  "$tree/bin/mcp-box" --version
  COPYFILE_DISABLE=1 tar -czf "$tree.tar.gz" -C build/packages "$name"
  rm -r "$tree"
}
