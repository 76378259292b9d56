# Downloads one file with a package manager, and checks it against a lock file's hash. Our lock
# files have no URLs, so that they work with any mirror, and nixpkgs' own fetchers need one.
{ pkgs }:
{ name, hash, client, command }:
pkgs.runCommand (pkgs.lib.strings.sanitizeDerivationName name)
  {
    nativeBuildInputs = [ client pkgs.cacert ];
    impureEnvVars = pkgs.lib.fetchers.proxyImpureEnvVars ++ [ "NPM_CONFIG_REGISTRY" "PIP_INDEX_URL" ];
    outputHashMode = "flat";
    outputHash = hash;
  }
  ''
    export HOME=$TMPDIR
    mkdir download
    cd download
    ${command}
    mv ./* $out
  ''
