# Unpacks the wheels of a locked requirements.txt into one folder, for PYTHONPATH. That file has
# the hashes of every platform's wheels, so `wheelsFile` says which of them are for this one.
{ pkgs, python, requirementsFile, wheelsFile }:
let
  inherit (pkgs) lib;

  download = import ./locked-download.nix { inherit pkgs; };
  linesOf = file: lib.splitString "\n" (lib.fileContents file);
  matchesIn = file: pattern: lib.remove null (map (builtins.match pattern) (linesOf file));

  lockedPackages = matchesIn requirementsFile "[^ #]+==.*";
  lockedHashes = lib.concatLists (matchesIn requirementsFile " *--hash=sha256:([0-9a-f]+).*");

  # A wheel's name is PACKAGE-VERSION-PYTHON-ABI-PLATFORMS.whl.
  wheels = map (match: rec {
    sha256 = builtins.head match;
    file = lib.last match;
    parts = lib.splitString "-" (lib.removeSuffix ".whl" file);
    requirement = "${builtins.head parts}==${builtins.elemAt parts 1}";
    platform = builtins.head (lib.splitString "." (lib.last parts));
  }) (matchesIn wheelsFile "([0-9a-f]+)  (.+)");

  isCurrent =
    builtins.length wheels == builtins.length lockedPackages
    && lib.all (wheel: builtins.elem wheel.sha256 lockedHashes) wheels;

  unpack =
    wheel:
    let
      archive = download {
        name = wheel.file;
        hash = "sha256:${wheel.sha256}";
        client = python.pkgs.pip;
        command = ''
          pip download --quiet --no-deps --only-binary :all: --platform ${wheel.platform} \
            --requirement <(echo '${wheel.requirement} --hash=sha256:${wheel.sha256}')
        '';
      };
    in
    "${python.interpreter} -m zipfile --extract ${archive} $out\n";
in
assert lib.assertMsg isCurrent "${baseNameOf wheelsFile} is out of date; run scripts/list-nix-wheels";
pkgs.stdenv.mkDerivation {
  name = "python-packages";
  dontUnpack = true;
  # Stripping can break the libraries that a wheel brings along.
  dontStrip = true;
  nativeBuildInputs = [ pkgs.autoPatchelfHook ];
  buildInputs = [ (lib.getLib pkgs.stdenv.cc.cc) pkgs.zlib ];
  installPhase = ''
    ${lib.concatMapStrings unpack wheels}
    # The root is read-only, so the bytecode is made now.
    ${python.interpreter} -m compileall -q --invalidation-mode unchecked-hash $out
  '';
}
