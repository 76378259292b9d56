#include "launcher/image/image.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/json/edit.hpp"
#include "base/json/scanner.hpp"
#include "base/json/tree.hpp"
#include "base/text/digest.hpp"
#include "base/text/excerpt.hpp"
#include "launcher/docker/diagnosis.hpp"

namespace box::launcher {
namespace {

// Lock files hold the result, so neither what goes into it nor its spelling may ever change. That
// is why this reads a View, and not a tree.
std::string content_digest_of(json::View image) {
  if (image["RootFS"]["Layers"].texts().empty()) return "";
  std::string listing;
  const auto add = [&](json::View object, const char* key) {
    const json::View value = object[key];
    // Engines differ in whether they leave an unset field out, or show it as null or as empty.
    const std::string text = value ? json::canonical(value) : "null";
    if (!has(Strings{"null", "\"\"", "[]", "{}"}, text))
      listing += std::string(key) + "=" + text + "\n";
  };
  add(image, "Os");
  add(image, "Architecture");
  add(image["RootFS"], "Layers");
  for (const char* key :
       {"User", "Env", "Entrypoint", "Cmd", "WorkingDir", "Volumes", "Labels", "StopSignal"})
    add(image["Config"], key);
  return "content:sha256:" + sha256_hex(listing);
}

// The image's /etc/passwd can't be read from outside, so this goes by the usual places.
std::string home_of_user(const json::Tree& image) {
  for (const std::string& variable : json::texts_at(image, "/Config/Env")) {
    if (variable.starts_with("HOME=/")) return std::string(cut(variable, '=').second);
  }
  const std::string user(cut(json::text_at(image, "/Config/User"), ':').first);
  if (has({"", "0", "root"}, user)) return "/root";
  return user.find_first_not_of("0123456789") == std::string::npos ? "" : "/home/" + user;
}

}  // namespace

Command inspect_command(const Engine& engine, const std::string& reference) {
  return engine.command({"image", "inspect", reference});
}

std::optional<Image> read_inspection(const Captured& answer) {
  if (answer.status != 0 && says_image_is_missing(answer)) return std::nullopt;
  const json::Tree images = json::parse_tree(output_of(answer));
  const json::Tree& image = json::at(images, "/0");
  const std::string id = json::text_at(image, "/Id");
  if (id.empty())
    throw Failure("the engine's description of the image has no id: " + last_lines(answer.out));
  Strings digests = json::texts_at(image, "/RepoDigests");
  for (std::string& digest : digests) digest.erase(0, digest.find('@') + 1);
  Strings volumes;
  for (const auto& volume : json::at(image, "/Config/Volumes").items())
    volumes.push_back(volume.key());
  const json::View as_written = (*json::parse(answer.out).items()).value;
  return Image{.id = whole_image_id(id),
               .digests = digests,
               .version = json::text_at(image, "/Config/Labels/mcp-box.version"),
               .architecture = json::text_at(image, "/Architecture"),
               .working_folder = json::text_at(image, "/Config/WorkingDir"),
               .user = json::text_at(image, "/Config/User"),
               .home = home_of_user(image),
               .entrypoint = json::texts_at(image, "/Config/Entrypoint"),
               .command = json::texts_at(image, "/Config/Cmd"),
               .volumes = volumes,
               .content_digest = content_digest_of(as_written),
               .size = as_written["Size"].count().value_or(0)};
}

std::optional<Image> find_image(const Engine& engine, const std::string& reference) {
  return read_inspection(capture(inspect_command(engine, reference), kQueryLimit));
}

}  // namespace box::launcher
