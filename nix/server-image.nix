# Makes a built-in server's image, as an archive. It names no user and has no writable folder,
# because mcp-box chooses the user and mounts the home, the workspace and the temporary folders.
{ pkgs }:
name:
{ entrypoint, tools, variables ? { } }:
let
  inherit (pkgs) lib;

  # mcp-box prune removes images with this prefix, and untagged ones with the label mcp-box.image.
  imageName = "localhost/mcp-box/nix-${name}";

  # These stand in for what every Debian image has. procps has a kill and an uptime too.
  baseTools = with pkgs; [ bashInteractive (lib.hiPrio coreutils) diffutils findutils gawk gnugrep gnused gnutar gzip which ];

  programs = pkgs.buildEnv {
    name = "mcp-box-${name}-programs";
    paths = baseTools ++ tools;
    pathsToLink = [ "/bin" ];
  };

  baseVariables = {
    LANG = "C.UTF-8";
    PATH = "/bin";
    # NIX_SSL_CERT_FILE stays unset, as it would win over the SSL_CERT_FILE that --ca-cert sets.
    SSL_CERT_FILE = "/etc/ssl/certs/ca-certificates.crt";
    # mcp-box mounts the user's time zone here.
    TZDIR = "/usr/share/zoneinfo";
  };
in
pkgs.dockerTools.buildLayeredImage {
  name = imageName;
  contents = [ programs pkgs.dockerTools.caCertificates ];
  extraCommands = ''
    mkdir -p usr lib lib64
    ln -s ../bin usr/bin
    # Programs that were built for other distributions look for the loader in one of these.
    ln -s ${pkgs.stdenv.cc.bintools.dynamicLinker} lib/
    ln -s ${pkgs.stdenv.cc.bintools.dynamicLinker} lib64/
    # These are plain files, since mcp-box mounts its own over them.
    echo 'root:x:0:0::/root:/bin/sh' >etc/passwd
    echo 'root:x:0:' >etc/group
    echo 'hosts: files dns' >etc/nsswitch.conf
  '';
  config = {
    Entrypoint = entrypoint;
    Env = lib.mapAttrsToList (key: value: "${key}=${value}") (baseVariables // variables);
    Labels = {
      "mcp-box.image" = imageName;
      # mcp-box won't take this image for a package of the same name, or for an entry with --apt.
      "mcp-box.built-in" = name;
    };
  };
}
