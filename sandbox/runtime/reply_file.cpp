#include "sandbox/runtime/reply_file.hpp"

#include "base/error.hpp"
#include "base/json/scanner.hpp"
#include "base/os/console.hpp"
#include "base/os/paths.hpp"
#include "base/text/digest.hpp"

#include <memory>
#include <utility>

namespace box::sandbox {
namespace {

constexpr size_t kMaxEntries = 1000;

// Hashes all that a server can see of how it was started, except the values of secrets.
std::string digest_of(const Plan& plan, const launcher::Spec& spec, bool bridged) {
  Strings variables;
  for (const launcher::Variable& variable : spec.variables)
    variables.push_back(variable.secret ? "" : variable.name + "=" + variable.value);
  for (const config::Secret& secret : plan.secrets) variables.push_back(secret.argument());
  return sha256_hex(json::Object()
                        .text("image", spec.server.image)
                        .texts("command", spec.command)
                        .texts("args", spec.args)
                        .text("workdir", spec.workdir)
                        .text("zone", spec.time_zone)
                        .texts("env", variables)
                        .raw("mounts", launcher::describe(spec.mounts))
                        .texts("hide", plan.policy.workspace.hide)
                        .object("network", plan.policy.network.describe())
                        .flag("bridged", bridged)
                        .members());
}

struct StoredEntries {
  std::string image;
  std::map<std::string, std::string> entries;
};

StoredEntries read_entries(const Path& path) {
  const std::string text = read_file(path).value_or("");
  const json::View file = json::parse(text);
  if (file["v"].count() != 1U) return {};
  StoredEntries stored{file["image"].text()};
  for (const auto& [key, entry] : file["answers"].items()) {
    if (entry["result"] || entry["error"]) stored.entries[key.text()] = entry.raw();
  }
  return stored;
}

// Another sandbox may have added to the file, so it is read again.
void add_entries(const Path& path, const StoredEntries& news) {
  StoredEntries stored = read_entries(path);
  if (stored.image != news.image || stored.entries.size() >= kMaxEntries) stored.entries.clear();
  for (const auto& [key, entry] : news.entries) stored.entries[key] = entry;
  json::Object entries;
  for (const auto& [key, entry] : stored.entries) {
    if (!entry.empty()) entries.raw(key, entry);
  }
  const std::string text =
      json::Object().number("v", 1).text("image", news.image).object("answers", entries).str();
  make_private_folder(path.parent_path());
  replace_file(path, text.size() < kMaxUserFileBytes ? text : "{}");
}

}  // namespace

ReplyFile::ReplyFile(Loop& loop, const Plan& plan, const launcher::Spec& spec, bool bridged)
    : loop_(loop),
      path_(state_folder() / "answers" /
            (plan.key() + "-" + digest_of(plan, spec, bridged).substr(0, 32) + ".json")) {
  try {
    StoredEntries stored = read_entries(path_);
    stored_image_ = std::move(stored.image);
    entries_ = std::move(stored.entries);
  } catch (const Error& error) {
    say(std::string("warning: ") + error.what());
  }
}

ReplyFile::~ReplyFile() {
  saving_.reset();
  save();
}

void ReplyFile::use_image(const std::string& id) {
  knows_image_ = !id.empty();
  if (id.empty() || std::exchange(stored_image_, id) == id) return;
  entries_.clear();
  unsaved_.clear();
}

std::optional<std::string> ReplyFile::find(const std::string& key) {
  const auto found = knows_image_ ? entries_.find(key) : entries_.end();
  return found != entries_.end() ? std::optional(found->second) : std::nullopt;
}

void ReplyFile::keep(const std::string& key, const std::string& entry) {
  const std::string_view kept = entry.size() < kMaxUserFileBytes ? entry : std::string_view();
  if (find(key).value_or("") == kept) return;
  if ((bytes_ += kept.size()) > kMaxUserFileBytes || entries_.size() >= kMaxEntries) {
    entries_.clear();
    for (auto& unsaved : unsaved_) unsaved.second = std::string();
    bytes_ = kept.size();
  }
  unsaved_[key] = entries_[key] = kept;
  if (kept.empty()) entries_.erase(key);
  save();
}

void ReplyFile::save() {
  if (saving_ || unsaved_.empty()) return;
  const auto problem = std::make_shared<std::string>();
  const Callback work =
      [path = path_, news = StoredEntries{stored_image_, std::exchange(unsaved_, {})}, problem] {
        try {
          add_entries(path, news);
        } catch (const std::exception& error) {
          *problem = problem_of(error);
        }
      };
  saving_.emplace(loop_, work, [this, problem] {
    if (!problem->empty()) say("warning: the server's lists are not remembered: " + *problem);
    saving_.reset();
    save();
  });
}

}  // namespace box::sandbox
