#include "sandbox/manage/question_feed.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "audit/store.hpp"
#include "base/error.hpp"
#include "base/json/tree.hpp"
#include "base/os/paths.hpp"
#include "base/os/system.hpp"
#include "sandbox/runtime/control_port.hpp"

namespace box::sandbox {
namespace {

constexpr Milliseconds kSandboxPatience{3000};

std::vector<OpenQuestion> questions_in(const std::string& line) {
  const json::Tree report = json::parse_tree(line);
  std::vector<OpenQuestion> questions;
  for (const json::Tree& each : json::at(report, "/questions")) {
    questions.push_back({json::text_at(report, "/sandbox"), each.at("number"),
                         each.at("is_host") == true ? proxy::Topic::host : proxy::Topic::call,
                         json::text_at(each, "/text")});
  }
  return questions;
}

}  // namespace

QuestionFeed::QuestionFeed(Loop& loop, bool watches, Callback on_change)
    : loop_(loop), on_change_(std::move(on_change)), patience_(loop, on_change_) {
  if (watches) {
    if (connect_by_name(watcher_socket_name()))
      throw UsageError("another 'mcp-box approve --watch' is running; answer there, or end it");
    listener_ = listen_by_name(watcher_socket_name());
    watch_.emplace(loop, listener_.get(), [this] {
      Fd connection = accept_connection(listener_.get());
      if (connection && peer_is_us(connection.get())) add(std::move(connection));
    });
    watch_->wait(FdWatch::For::reading);
  }
  for (const std::string& id : audit::Store(state_folder()).ids()) {
    if (Fd connection = connect_to_sandbox(id))
      add(std::move(connection)).socket->send(R"({"do":"watch"})");
  }
  patience_.start(sources_.empty() ? Milliseconds(0) : kSandboxPatience);
}

QuestionFeed::Source& QuestionFeed::add(Fd connection) {
  const auto source = sources_.emplace(sources_.end());
  const auto on_line = [this, source](const std::string& line) {
    source->questions = questions_in(line);
    on_change_();
  };
  const Callback on_end = [this, source] {
    sources_.erase(source);
    on_change_();
  };
  source->socket.emplace(loop_, std::move(connection), LineSocket::Events{on_line, on_end});
  return *source;
}

bool QuestionFeed::is_complete() const {
  return !patience_.running() || std::ranges::all_of(sources_, [](const Source& each) {
    return each.questions.has_value();
  });
}

std::vector<OpenQuestion> QuestionFeed::open() const {
  std::vector<OpenQuestion> all;
  for (const Source& source : sources_) {
    for (const OpenQuestion& question : source.questions.value_or(std::vector<OpenQuestion>())) {
      if (!answered_.contains({question.sandbox, question.number})) all.push_back(question);
    }
  }
  return all;
}

void QuestionFeed::answer(const OpenQuestion& question, proxy::Answer answer) {
  answered_.emplace(question.sandbox, question.number);
  for (Source& source : sources_) {
    if (!source.questions || std::ranges::count(*source.questions, question) == 0) continue;
    source.socket->send(
        json::serialize({{"do", "answer"}, {"number", question.number}, {"answer", answer}}));
    // Its reply shows that it has the answer, and brings any questions that did not fit before.
    source.questions.reset();
    patience_.start(kSandboxPatience);
  }
}

}  // namespace box::sandbox
