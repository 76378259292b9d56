#include "cli/answer_file.hpp"

#include "base/console.hpp"
#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/json_scanner.hpp"
#include "base/paths.hpp"

namespace box::cli {
namespace {

constexpr size_t kMaxAnswers = 1000;

// All that a server can see of how it was started, save the values of secrets.
std::string digest_of(const Plan& plan, bool bridged) {
  const launcher::Spec& spec = plan.spec;
  Words variables;
  for (const launcher::Variable& variable : spec.variables)
    variables.push_back(variable.secret ? "" : variable.name + "=" + variable.value);
  for (const config::Secret& secret : plan.secrets) variables.push_back(secret.argument());
  return sha256_hex(json::Object()
                        .text("image", spec.server.image)
                        .texts("args", spec.args)
                        .texts("env", variables)
                        .raw("mounts", launcher::describe(spec.mounts))
                        .texts("hide", plan.policy.workspace.hide)
                        .object("network", plan.policy.network.describe())
                        .flag("bridged", bridged)
                        .members());
}

}  // namespace

AnswerFile::AnswerFile(const Plan& plan, bool bridged)
    : path_(state_folder() / "answers" /
            (plan.key() + "-" + digest_of(plan, bridged).substr(0, 32) + ".json")) {}

bool AnswerFile::exists() const {
  std::error_code ignored;
  return std::filesystem::exists(path_, ignored);
}

void AnswerFile::use_image(const std::string& id) {
  if (std::exchange(image_, id) != id) load();
}

void AnswerFile::load() {
  answers_.clear();
  std::string text;
  try {
    text = read_file(path_).value_or("");
  } catch (const Error& error) {
    say(std::string("warning: ") + error.what());
  }
  const json::View stored = json::parse(text);
  if (stored["v"].count() != 1U || !stored["image"].equals(image_)) return;
  for (const auto& [key, answer] : stored["answers"].items()) {
    if (answer["result"] || answer["error"]) answers_[key.text()] = answer.raw();
  }
}

std::optional<std::string> AnswerFile::find(const std::string& key) {
  const auto found = answers_.find(key);
  return found != answers_.end() ? std::optional(found->second) : std::nullopt;
}

void AnswerFile::keep(const std::string& key, const std::string& answer) {
  if (find(key) == answer) return;
  load();  // Another sandbox may have added to it.
  if (answers_.size() >= kMaxAnswers) answers_.clear();
  answers_[key] = answer;
  json::Object answers;
  for (const auto& [name, kept] : answers_) answers.raw(name, kept);
  const std::string text =
      json::Object().number("v", 1).text("image", image_).object("answers", answers).str();
  if (text.size() >= kMaxUserFileBytes) answers_.clear();
  try {
    make_private_folder(path_.parent_path());
    replace_file(path_, answers_.empty() ? "{}" : text);
  } catch (const Error& error) {
    say(std::string("warning: the server's lists are not remembered: ") + error.what());
  }
}

}  // namespace box::cli
