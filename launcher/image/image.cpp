#include "launcher/image/image.hpp"

#include "base/error.hpp"
#include "base/json/edit.hpp"
#include "base/json/scanner.hpp"
#include "base/text/digest.hpp"
#include "base/text/excerpt.hpp"
#include "launcher/docker/diagnosis.hpp"

namespace box::launcher {
namespace {

// Lock files hold the result, so what goes into it must never change.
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

}  // namespace

Command inspect_command(const Engine& engine, const std::string& reference) {
  return engine.command({"image", "inspect", reference});
}

std::optional<Image> read_inspection(const Captured& answer) {
  if (answer.status != 0 && says_image_is_missing(answer)) return std::nullopt;
  if (answer.status != 0) throw Failure(explain_engine_failure(answer));
  const json::View image = (*json::parse(answer.out).items()).value;
  if (image["Id"].text().empty()) {
    throw Failure("the engine's description of the image has no id: " + last_lines(answer.out));
  }
  const std::string id = image["Id"].text();
  Strings digests = image["RepoDigests"].texts();
  for (std::string& digest : digests) digest.erase(0, digest.find('@') + 1);
  Strings volumes;
  for (const json::Item& volume : image["Config"]["Volumes"].items())
    volumes.push_back(volume.key.text());
  return Image{.id = whole_image_id(id),
               .digests = digests,
               .version = image["Config"]["Labels"]["mcp-box.version"].text(),
               .architecture = image["Architecture"].text(),
               .working_folder = image["Config"]["WorkingDir"].text(),
               .entrypoint = image["Config"]["Entrypoint"].texts(),
               .command = image["Config"]["Cmd"].texts(),
               .volumes = volumes,
               .content_digest = content_digest_of(image)};
}

std::optional<Image> find_image(const Engine& engine, const std::string& reference) {
  return read_inspection(capture(inspect_command(engine, reference), kQueryLimit));
}

void look_up_ids(const std::string& engine, std::map<std::string, std::string>& ids) {
  constexpr Milliseconds kLimit{3000};
  Strings arguments{"image", "inspect"};
  for (const auto& [reference, id] : ids) arguments.push_back(reference);
  Captured answer;
  try {
    answer = capture(Engine::find(engine).command(arguments), kLimit);
  } catch (const Failure&) {
    return;  // The launch will say what is wrong.
  }
  Strings found;
  for (const json::Item& image : json::parse(answer.out).items())
    found.push_back(whole_image_id(image.value["Id"].text()));
  size_t at = 0;
  for (auto& [reference, id] : ids) {
    if (found.size() == ids.size()) {
      id = found[at++];
    } else if (ids.size() > 1 && says_image_is_missing(answer)) {
      // The answer does not say which is which.
      std::map<std::string, std::string> one{{reference, ""}};
      look_up_ids(engine, one);
      id = one[reference];
    }
  }
}

}  // namespace box::launcher
