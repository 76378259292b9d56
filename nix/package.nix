# The mcp-box program, with its manual and shell completions. It uses the engine on the user's PATH.
{
  lib,
  stdenv,
  runCommand,
  cmake,
  ninja,
  pkg-config,
  zig,
  boost,
  c-ares,
  cli11,
  dtlSource,
  fmt,
  howard-hinnant-date,
  libuv,
  libyaml,
  nlohmann_json,
  openssl,
  re2,
  simdjson,
  sqlite,
  utf8proc,
  zlib,
}:
let
  dtl = runCommand "dtl" { } ''
    mkdir -p $out/include
    cp -r ${dtlSource}/dtl $out/include
  '';

  projectLine = lib.findFirst (lib.hasPrefix "project(") null (
    lib.splitString "\n" (builtins.readFile ../CMakeLists.txt)
  );

  # zig makes static Linux programs for both architectures on any system. It is not among the
  # inputs, where its setup hook would take over the build.
  initCompiler =
    architecture: processor:
    "-DMCP_BOX_INIT_COMPILER_${architecture}=${zig}/bin/zig c++ -target ${processor}-linux-musl";
in
stdenv.mkDerivation {
  pname = "mcp-box";
  version = builtins.head (builtins.match ".* VERSION ([0-9.]+).*" projectLine);
  src = lib.cleanSource ../.;

  # This keeps each of cmakeFlags whole, spaces included.
  __structuredAttrs = true;
  strictDeps = true;

  nativeBuildInputs = [ cmake ninja pkg-config ];
  buildInputs = [
    boost
    c-ares
    cli11
    dtl
    fmt
    howard-hinnant-date
    libuv
    libyaml
    nlohmann_json
    openssl
    re2
    simdjson
    sqlite
    utf8proc
    zlib
  ];

  cmakeFlags = [
    (initCompiler "amd64" "x86_64")
    (initCompiler "arm64" "aarch64")
  ];
  preConfigure = ''
    export ZIG_GLOBAL_CACHE_DIR=$TMPDIR/zig ZIG_LOCAL_CACHE_DIR=$TMPDIR/zig
  '';

  meta = {
    description = "Runs MCP servers in locked containers";
    license = lib.licenses.mit;
    mainProgram = "mcp-box";
    platforms = lib.platforms.linux ++ lib.platforms.darwin;
  };
}
