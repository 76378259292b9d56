#pragma once

#include <array>
#include <span>
#include <string>

#include "config/options.hpp"

namespace box::config {

// The options of `run`, which are also the keys of a project file. The parser, help, the man page,
// completions, the project schema and project trust all read this table.
//
// To add an option, add a row and read it in sandbox/plan, as in `options.one(kRun.memory)`. Then
// run `mcp-box __reference schema > schemas/project.json`.
class RunOptions {
  using Kind = Option::Kind;
  using Trust = Option::Trust;

  static constexpr Option::Use kOnce = Option::Use::once;
  static constexpr Option::Use kRepeated = Option::Use::repeated;
  // No value gives a server more than the defaults do.
  static constexpr Trust kSafe{Trust::Needed::no};
  // A check in sandbox/plan/project_trust.cpp looks at the value. With no check, it needs trust.
  static constexpr Trust kByValue{Trust::Needed::by_value};
  static constexpr Trust risky(std::string_view risk, std::string_view except = "") {
    return {Trust::Needed::yes, risk, except};
  }

  constexpr Option row(Option option, Trust trust, Kind kind = Kind::text,
                       std::string_view choices = "") {
    option.trust = trust;
    option.kind = kind;
    option.choices = choices;
    return rows_.at(count_++) = option;
  }

  std::array<Option, 64> rows_{};
  size_t count_ = 0;

 public:
  // Returns the rows in the order in which help lists them.
  constexpr std::span<const Option> all() const { return {rows_.data(), count_}; }

  Option workspace =
      row({"workspace", "DIR", "mount DIR at /workspace, making it if missing", kOnce, 'w'},
          kByValue, Kind::path);
  Option workspace_from_client =
      row({"workspace-from-client", "", "the workspace is the project that the client has open"},
          risky("mounts whichever folder your client has open"));
  Option workspace_mode =
      row({"workspace-mode", "ro|rw", "whether the workspace can be written (default rw)"}, kSafe,
          Kind::choice, "rw ro");
  Option workdir = row({"workdir", "DIR", "the folder in the box where the server starts"}, kSafe);
  Option writable =
      row({"writable", "PATH", "make a folder of the image a scratch copy that can be written",
           kRepeated},
          kSafe);
  Option user = row({"user", "host|image", "run as you (the default), or as the image's own user"},
                    risky("runs the server as the image's user, who may be root", "host"),
                    Kind::choice, "host image");
  Option mount = row(
      {"mount", "SRC:DST[:rw]", "mount a further file or folder, read-only unless rw", kRepeated},
      kByValue, Kind::mount);
  Option data = row({"data", "", "give the server a HOME that lasts, at /data"}, kSafe);
  Option track = row(
      {"track", "", "keep the workspace's history, for 'mcp-box diff' and 'mcp-box undo'"}, kSafe);
  Option hide =
      row({"hide", "PATH", "mask a file or folder in the workspace, or all that match a pattern",
           kRepeated},
          kSafe);
  Option git = row({"git", "ro|rw", "whether the workspace's .git can be written (default ro)"},
                   risky("lets the server write .git, from which your git runs commands", "ro"),
                   Kind::choice, "ro rw");
  Option unsafe_mount =
      row({"unsafe-mount", "", "allow a mount that exposes your home, keys or the engine"},
          risky("lifts the guard on your home folder and keys"));
  Option network =
      row({"network", "MODE",
           "none, allowlist, ask (you decide), public (any public host) or bridge (unchecked)",
           kOnce, 'n'},
          kByValue, Kind::choice, "none allowlist ask public bridge");
  Option allow_host = row({"allow-host", "HOST[:PORT]",
                           "let the server reach this name, *.domain, IP or localhost", kRepeated},
                          kByValue);
  Option add_host =
      row({"add-host", "NAME:IP", "fix a name's address, which may be a private one", kRepeated},
          kByValue);
  Option allow_private = row({"allow-private", "", "let allowed hosts be on a private network"},
                             risky("lets the server reach private addresses"));
  Option publish =
      row({"publish", "[HOST_PORT:]PORT", "offer a port of the box on your loopback", kRepeated},
          risky("takes a port of your machine for the server: {}"));
  Option env = row({"env", "KEY[=VALUE]", "set a variable, or pass yours on", kRepeated, 'e'},
                   kByValue, Kind::variable);
  Option secret =
      row({"secret", "KEY[=SOURCE]",
           "a variable that is never shown, from env:NAME, file:PATH or cmd:COMMAND", kRepeated},
          kByValue, Kind::secret);
  Option optional_secret =
      row({"optional-secret", "KEY[=SOURCE]", "a secret that may be missing or empty", kRepeated},
          kByValue, Kind::secret);
  Option header = row({"header", "'NAME: VALUE'",
                       "send this to an https:// server; it may hold {secret:KEY}", kRepeated},
                      kSafe);
  Option secret_for =
      row({"secret-for", "KEY=HOST[:PORT]",
           "keep a secret out of the box, and put it into requests to this host", kRepeated},
          kByValue);
  Option secret_in = row({"secret-in", "KEY=query|body[:FIELD]",
                          "also put such a secret there, not only in headers", kRepeated},
                         kSafe);
  Option policy = row({"policy", "NAME|FILE",
                       "apply a policy, on top of dev and under the other options", kRepeated, 'p'},
                      kByValue, Kind::policy);
  Option ask_tool =
      row({"ask-tool", "GLOB", "ask you before each call to these tools", kRepeated}, kSafe);
  Option allow_tool = row({"allow-tool", "GLOB", "offer only the tools that match", kRepeated},
                          kSafe, Kind::allow_list);
  Option deny_tool = row(
      {"deny-tool", "GLOB", "hide and refuse the tools that match; deny wins", kRepeated}, kSafe);
  Option memory = row({"memory", "SIZE", "memory limit, or none (default 2g)"}, kByValue);
  Option cpus = row({"cpus", "N", "limit in cores, or none (default none)"}, kSafe);
  Option pids =
      row({"pids", "N", "limit on processes and threads, or none (default 512)"}, kByValue);
  Option max_message =
      row({"max-message", "SIZE", "refuse larger messages (default 64m)"}, kByValue);
  Option audit_sync = row(
      {"audit-sync", "WHEN", "second (the default), or always to sync each call's record first"},
      kSafe, Kind::choice, "second always");
  Option audit_arguments =
      row({"audit-arguments", "HOW", "masked (the default), full, or none to keep only hashes"},
          kByValue, Kind::choice, "masked full none");
  Option audit_results = row({"audit-results", "WHICH",
                              "keep the masked text of results: none (the default), errors or all"},
                             kSafe, Kind::choice, "none errors all");
  Option name = row({"name", "LABEL", "the name in ids and logs"}, kSafe);
  Option bin = row({"bin", "NAME", "which of a package's programs to run"}, kSafe);
  Option node = row({"node", "VERSION", "the Node version in an npx:// server's image"}, kSafe);
  Option python =
      row({"python", "VERSION", "the Python version in a uvx:// server's image"}, kSafe);
  Option with =
      row({"with", "REQUIREMENT", "also install this beside the package", kRepeated}, kSafe);
  Option apt =
      row({"apt", "PACKAGE", "also install this Debian package in the image", kRepeated}, kSafe);
  Option base = row({"base", "IMAGE", "build the server's image on this Debian image"},
                    risky("runs the install, which has your registry credentials, in {}"));
  Option digest =
      row({"digest", "SHA256", "refuse any image but the one with this id or digest"}, kSafe);
  // These two need trust because every project shares an image, as does a plain `run shell`.
  Option registry =
      row({"registry", "HOST/PATH", "pull a missing image from here before building it"},
          risky("takes your images from {}"));
  Option ca_cert = row({"ca-cert", "FILE", "also trust these PEM certificates"},
                       risky("makes the builds of your images trust {}"), Kind::path);
  Option engine =
      row({"engine", "NAME", "docker, podman, or the path of either"},
          risky("runs the program {}", "docker podman"), Kind::program, "docker podman");
  Option transport = row(
      {"transport", "KIND", "auto, direct (passed pipes), shared (one stream) or attach (no init)"},
      risky("runs without the init, which guards protected names", "auto direct shared"),
      Kind::choice, "auto direct attach shared");
  Option lazy =
      row({"lazy", "", "start the server on its first call, once its lists are known"}, kSafe);
  Option idle = row(
      {"idle", "DURATION", "stop the server after this long unused, until it is needed"}, kSafe);
  Option restart =
      row({"restart", "", "after a crash, start the server again on its next call"}, kSafe);
  Option exec = row({"exec", "", "ARGS are a plain command, not an MCP server"}, kSafe);
  Option dry_run = row({"dry-run", "", "print the engine's command and stop"}, kSafe);
};

inline constexpr RunOptions kRun;

// Returns the option of `run` whose name was read from a file. The caller has checked the name.
inline const Option& run_option(std::string_view name) {
  return find_named(kRun.all(), name, "run has no option");
}

// These choose a project file, so they are not among its keys.
constexpr Option file_option(std::string_view help) {
  return {"file", "FILE", help, Option::Use::once, 'f', Option::Kind::path};
}
inline constexpr Option kFileOption = file_option("take the server from this project file");
inline constexpr Option kDefaultFileOption =
    file_option("the project file (default ./mcp-box.yaml)");
inline constexpr Option kTrustOption{
    "trust", "", "let the project file reach past its folder and loosen defaults"};

}  // namespace box::config
