#include "launcher/docker/server_setup.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/os/time_zone.hpp"
#include "launcher/init/protocol.hpp"
#include "launcher/mounts/certificates.hpp"
#include "launcher/secret_arguments.hpp"

namespace box::launcher {
namespace {

constexpr size_t kMaxVariableLine = 65'000;

const char* user_name(const Placement& placement) {
  return placement.uid == 0 ? "root" : "mcp-box";
}

std::vector<Variable> variables_of(const Spec& spec, const Placement& placement) {
  std::vector<Variable> all;
  if (!placement.has_image_user)
    all = {{"HOME", spec.home}, {"USER", user_name(placement)}, {"LOGNAME", user_name(placement)}};
  if (!spec.time_zone.empty()) all.push_back({"TZ", spec.time_zone});
  for (const auto& [name, file] : spec.server.home_files)
    all.push_back({name, spec.home + "/" + file});
  if (spec.certificates && (placement.has_init() || placement.mounts_from_folder)) {
    const Path file =
        placement.mounts_from_folder ? Path("/etc") / kCertificatesFile : init::kCertificates;
    for (const std::string& name : certificate_variables()) all.push_back({name, file});
  }
  all.insert(all.end(), spec.variables.begin(), spec.variables.end());
  return all;
}

// What goes before ARGS, by the rules of `docker run`.
Strings leading_words(const Spec& spec, const Image& image) {
  if (!spec.command.empty() || (spec.exec && !spec.args.empty())) return {};
  Strings words = image.entrypoint;
  if (words == Strings{""}) words.clear();
  if (spec.args.empty()) append(words, image.command);
  if (words.empty() && spec.args.empty()) {
    throw UsageError(
        fmt::format("the image {} has no command; give one after --", spec.server.image));
  }
  return words;
}

}  // namespace

std::string init_entries(const Spec& spec, const Placement& placement) {
  std::string entries;
  const auto add = [&](init::Tag tag, const std::string& text) {
    entries.append(1, static_cast<char>(tag)).append(cut(text, '\0').first).append(1, '\0');
  };
  for (const Variable& variable : variables_of(spec, placement)) {
    add(init::Tag::variable, variable.name + "=" + variable.value);
  }
  for (const std::string& word : leading_words(spec, placement.image)) add(init::Tag::word, word);
  if (!secrets_named_in(spec.args).empty()) {
    for (const std::string& argument : arguments_with_secrets(spec))
      add(init::Tag::argument, argument);
  }
  for (const std::string& folder : placement.writable) add(init::Tag::copy, folder);
  if (spec.certificates && !placement.mounts_from_folder)
    add(init::Tag::certificates, *spec.certificates);
  if (placement.has_image_user) add(init::Tag::other_user, "");
  if (spec.server.undumpable) add(init::Tag::undumpable, "");
  if (spec.reserved) add(init::Tag::reserved, "");
  for (const std::string& path : spec.reserved.value_or(Strings())) add(init::Tag::reserved, path);
  if (placement.has_gate(spec)) add(init::Tag::gate, "");
  for (const uint16_t port : spec.gate_ports) add(init::Tag::port, std::to_string(port));
  return entries;
}

std::string variables_file(const Spec& spec, const Placement& placement) {
  std::string file;
  for (const Variable& variable : variables_of(spec, placement)) {
    const std::string line = variable.name + "=" + variable.value;
    if (line.find_first_of("\r\n") != std::string::npos || !is_valid_utf8(line) ||
        line.size() > kMaxVariableLine) {
      throw UsageError(
          fmt::format("{} can't be passed whole without the init, as the engine takes one line of "
                      "UTF-8 under 64 KiB. Use --transport auto, or encode the value",
                      variable.name));
    }
    file += line + "\n";
  }
  return file;
}

Path zone_file(const Spec& spec) {
  Path file = Path(kZoneFolder) / spec.time_zone;
  const bool is_name = is_made_of(spec.time_zone, "/_+-") && !spec.time_zone.starts_with('/');
  return is_name && is_regular_file(status_of(file)) && spec.mount_holding(file) == nullptr
             ? file
             : Path();
}

profiles::Files etc_files(const Spec& spec, const Placement& placement) {
  // Only one user ever runs here, so nothing is lost with the image's own.
  std::string users = fmt::format("{}:x:{}:{}::{}:/bin/sh\n", user_name(placement), placement.uid,
                                  placement.gid, spec.home);
  if (placement.uid != 0) users += "root:x:0:0::/root:/bin/sh\n";
  std::string groups = "root:x:0:\n";
  if (placement.gid != 0) groups += fmt::format("mcp-box:x:{}:\n", placement.gid);
  profiles::Files files{{"passwd", users + "nobody:x:65534:65534::/nonexistent:/bin/false\n"},
                        {"group", groups + "nogroup:x:65534:\n"}};
  if (placement.has_image_user) files.clear();
  if (placement.has_gate(spec)) files["resolv.conf"] = "nameserver 127.0.0.1\n";
  if (spec.certificates && placement.mounts_from_folder)
    files[kCertificatesFile] = *spec.certificates;
  std::erase_if(files, [&](const auto& file) { return spec.mounts_at("/etc/" + file.first); });
  return files;
}

}  // namespace box::launcher
