{
  description = "Runs MCP servers in locked containers";

  inputs = {
    nixpkgs.url = "github:NixOS/nixpkgs/nixos-unstable";
    # nixpkgs has no package of this header-only library.
    dtl = {
      url = "github:cubicdaiya/dtl/v1.21";
      flake = false;
    };
  };

  outputs =
    { self, nixpkgs, dtl }:
    let
      # Each system that mcp-box runs on, and the system of its containers.
      containerSystems = {
        x86_64-linux = "x86_64-linux";
        aarch64-linux = "aarch64-linux";
        aarch64-darwin = "aarch64-linux";
      };
      forEachSystem = outputsOf: builtins.mapAttrs outputsOf containerSystems;
    in
    {
      # `mcp-box build NAME --nix FLAKE` builds FLAKE#NAME, so the images have the servers' names.
      packages = forEachSystem (
        system: containerSystem:
        import ./nix/images.nix { pkgs = nixpkgs.legacyPackages.${containerSystem}; }
        // {
          default = nixpkgs.legacyPackages.${system}.callPackage ./nix/package.nix { dtlSource = dtl; };
        }
      );

      devShells = forEachSystem (
        system: _:
        let
          pkgs = nixpkgs.legacyPackages.${system};
          mcp-box = self.packages.${system}.default;
        in
        {
          default = pkgs.mkShell {
            inputsFrom = [ mcp-box ];
            # The init and the benchmarks are linked statically. The shared glibc comes first, so that
            # other programs are not.
            buildInputs =
              [ pkgs.catch2_3 ]
              ++ pkgs.lib.optionals pkgs.stdenv.hostPlatform.isLinux [ pkgs.glibc.out pkgs.glibc.static ];
            packages = with pkgs; [ clang-tools gitMinimal jq python3 ruff shellcheck ];
            # cmake/Init.cmake looks for zig on PATH.
            shellHook = ''export PATH="$PATH:${pkgs.zig}/bin"'';
          };
        }
      );
    };
}
