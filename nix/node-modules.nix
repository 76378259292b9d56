# Lays out node_modules as a package-lock.json describes it. It runs no install scripts.
{ pkgs, lockFile, npm }:
let
  inherit (pkgs) lib;

  download = import ./locked-download.nix { inherit pkgs; };
  # The entry with the empty path is the project itself.
  modules = builtins.removeAttrs (lib.importJSON lockFile).packages [ "" ];

  unpack =
    path: module:
    let
      name = module.name or (lib.last (lib.splitString "node_modules/" path));
      tarball = download {
        name = "${name}-${module.version}.tgz";
        hash = module.integrity;
        client = npm;
        command = "npm pack --loglevel=error --no-update-notifier ${name}@${module.version}";
      };
    in
    assert lib.assertMsg (!(module.hasInstallScript or false)) "${name} needs its install script";
    ''
      mkdir -p $out/${path}
      tar --extract --file ${tarball} --strip-components 1 --delay-directory-restore --directory $out/${path}
      chmod -R u+rwX $out/${path}
    '';
in
pkgs.runCommand "node-modules" { } (lib.concatStrings (lib.mapAttrsToList unpack modules))
