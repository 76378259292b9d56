#include "sandbox/runtime/answer_file.hpp"

#include "base/error.hpp"
#include "base/json/scanner.hpp"
#include "base/os/console.hpp"
#include "base/os/paths.hpp"
#include "base/text/digest.hpp"

#include <memory>
#include <utility>

namespace box::sandbox {
namespace {

constexpr size_t kMaxAnswers = 1000;

// All that a server can see of how it was started, save the values of secrets.
std::string digest_of(const Plan& plan, bool bridged) {
  const launcher::Spec& spec = plan.spec;
  Strings variables;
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

struct StoredAnswers {
  std::string image;
  std::map<std::string, std::string> answers;
};

StoredAnswers read_answers(const Path& path) {
  const std::string text = read_file(path).value_or("");
  const json::View file = json::parse(text);
  if (file["v"].count() != 1U) return {};
  StoredAnswers stored{file["image"].text()};
  for (const auto& [key, answer] : file["answers"].items()) {
    if (answer["result"] || answer["error"]) stored.answers[key.text()] = answer.raw();
  }
  return stored;
}

// Another sandbox may have added to the file, so it is read again.
void add_answers(const Path& path, const StoredAnswers& news) {
  StoredAnswers stored = read_answers(path);
  if (stored.image != news.image || stored.answers.size() >= kMaxAnswers) stored.answers.clear();
  for (const auto& [key, answer] : news.answers) stored.answers[key] = answer;
  json::Object answers;
  for (const auto& [key, answer] : stored.answers) {
    if (!answer.empty()) answers.raw(key, answer);
  }
  const std::string text =
      json::Object().number("v", 1).text("image", news.image).object("answers", answers).str();
  make_private_folder(path.parent_path());
  replace_file(path, text.size() < kMaxUserFileBytes ? text : "{}");
}

}  // namespace

AnswerFile::AnswerFile(Loop& loop, const Plan& plan, bool bridged)
    : loop_(loop),
      path_(state_folder() / "answers" /
            (plan.key() + "-" + digest_of(plan, bridged).substr(0, 32) + ".json")) {
  try {
    StoredAnswers stored = read_answers(path_);
    stored_image_ = std::move(stored.image);
    answers_ = std::move(stored.answers);
  } catch (const Error& error) {
    say(std::string("warning: ") + error.what());
  }
}

AnswerFile::~AnswerFile() {
  saving_.reset();
  save();
}

void AnswerFile::use_image(const std::string& id) {
  knows_image_ = !id.empty();
  if (id.empty() || std::exchange(stored_image_, id) == id) return;
  answers_.clear();
  unsaved_.clear();
}

std::optional<std::string> AnswerFile::find(const std::string& key) {
  const auto found = knows_image_ ? answers_.find(key) : answers_.end();
  return found != answers_.end() ? std::optional(found->second) : std::nullopt;
}

void AnswerFile::keep(const std::string& key, const std::string& answer) {
  const std::string_view kept = answer.size() < kMaxUserFileBytes ? answer : std::string_view();
  if (find(key).value_or("") == kept) return;
  if ((bytes_ += kept.size()) > kMaxUserFileBytes || answers_.size() >= kMaxAnswers) {
    answers_.clear();
    for (auto& unsaved : unsaved_) unsaved.second = std::string();
    bytes_ = kept.size();
  }
  unsaved_[key] = answers_[key] = kept;
  if (kept.empty()) answers_.erase(key);
  save();
}

void AnswerFile::save() {
  if (saving_ || unsaved_.empty()) return;
  const auto problem = std::make_shared<std::string>();
  const Callback work =
      [path = path_, news = StoredAnswers{stored_image_, std::exchange(unsaved_, {})}, problem] {
        try {
          add_answers(path, news);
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
