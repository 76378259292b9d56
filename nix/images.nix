# The built-in servers' images. Each holds what profiles/servers/NAME/steps.dockerfile gives it.
{ pkgs }:
let
  inherit (pkgs) lib;

  serverImage = import ./server-image.nix { inherit pkgs; };
  runtimeVersion = runtime: lib.fileContents (../profiles/recipes + "/${runtime}/version");
  python = pkgs."python${lib.replaceStrings [ "." ] [ "" ] (runtimeVersion "python")}";
  node = pkgs."nodejs-slim_${runtimeVersion "node"}";
  servers = ../profiles/servers;

  # One of our own servers, which need only the standard library. sqlite links to a file of shell's.
  ownServer =
    name:
    let
      files = pkgs.runCommand "mcp-box-${name}-server" { } ''
        mkdir $out
        cp --dereference ${servers}/${name}/*.{py,json} $out
        ${python.interpreter} -m compileall -q --invalidation-mode unchecked-hash $out
      '';
    in
    [ python.interpreter "-BEs" "${files}/${name}_server.py" ];

  # The root is read-only, so pip installs into $HOME. The pip command of nixpkgs would refuse to.
  pythonWithPip = python.buildEnv.override {
    extraLibs = [ python.pkgs.pip ];
    permitUserSite = true;
  };
  pipCommand = name: lib.hiPrio (pkgs.writeShellScriptBin name ''exec python3 -m pip "$@"'');

  filesystemModules = import ./node-modules.nix {
    inherit pkgs;
    lockFile = servers + "/filesystem/package-lock.json";
    npm = pkgs."nodejs_${runtimeVersion "node"}";
  };

  remoteModules = import ./node-modules.nix {
    inherit pkgs;
    lockFile = servers + "/remote/package-lock.json";
    npm = pkgs."nodejs_${runtimeVersion "node"}";
  };
  connector = pkgs.runCommand "mcp-box-remote-server" { } ''
    mkdir $out
    cp ${servers}/remote/*.mjs $out
    ln -s ${remoteModules}/node_modules $out/
  '';
  connectorCommand = name: pkgs.writeShellScriptBin name ''exec ${node}/bin/node ${connector}/main.mjs ${name} "$@"'';

  fetchPackages = import ./python-packages.nix {
    inherit pkgs python;
    requirementsFile = servers + "/fetch/requirements.txt";
    wheelsFile = ./fetch-wheels + "/${pkgs.stdenv.hostPlatform.system}.sha256";
  };
in
builtins.mapAttrs serverImage {
  fetch = {
    # -P keeps the workspace's files from being imported.
    entrypoint = [ python.interpreter "-BPs" "-m" "mcp_server_fetch" ];
    tools = [ pkgs.curl ];
    variables.PYTHONPATH = "${fetchPackages}";
  };

  filesystem = {
    entrypoint = [
      "${node}/bin/node"
      "${filesystemModules}/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"
    ];
    tools = with pkgs; [ fd gitMinimal ripgrep ];
  };

  remote = {
    entrypoint = [ "${node}/bin/node" "${connector}/main.mjs" ];
    tools = map connectorCommand [ "log-in" "log-out" ];
  };

  shell = {
    entrypoint = ownServer "shell";
    tools =
      (with pkgs; [ curl fd file gitMinimal gnumake gnupatch jq procps ripgrep sqlite tree unzip wget xz zip ])
      ++ [ pythonWithPip (pipCommand "pip") (pipCommand "pip3") ];
    variables = {
      PATH = "/home/mcp-box/.local/bin:/data/.local/bin:/bin";
      TMPDIR = "/var/tmp";
      PIP_BREAK_SYSTEM_PACKAGES = "1";
      PIP_DISABLE_PIP_VERSION_CHECK = "1";
      PIP_ROOT_USER_ACTION = "ignore";
      PYTHONDONTWRITEBYTECODE = "1";
      # Wheels with native code expect the system to have these.
      LD_LIBRARY_PATH = lib.makeLibraryPath [ pkgs.stdenv.cc.cc pkgs.zlib ];
    };
  };

  sqlite = {
    entrypoint = ownServer "sqlite";
    tools = [ pkgs.sqlite ];
  };
}
