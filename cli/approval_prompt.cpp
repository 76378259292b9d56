#include "cli/approval_prompt.hpp"

#include <fmt/format.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>

#include "base/os/console.hpp"
#include "base/text/terminal.hpp"
#include "cli/pin_changes.hpp"
#include "sandbox/manage/pin_search.hpp"
#include "sandbox/manage/question_feed.hpp"

namespace box::cli {
namespace {

using proxy::Answer;
using proxy::Topic;

constexpr Milliseconds kPinsTick{1000};

// Returns nothing for a word that is no answer to this kind of question.
std::optional<Answer> answer_for(Topic topic, const std::string& word) {
  const bool is_host = topic == Topic::host;
  if (has({"y", "yes"}, word)) return is_host ? Answer::for_run : Answer::once;
  if (has({"r", "run"}, word)) return Answer::for_run;
  if (has({"a", "always"}, word)) return is_host ? Answer::always : Answer::for_run;
  if (word == "never") return is_host ? Answer::never : Answer::no;
  return has({"", "n", "no"}, word) ? std::optional(Answer::no) : std::nullopt;
}

class ApprovalPrompt {
 public:
  ApprovalPrompt(Loop& loop, bool watches, bool accepts_all)
      : loop_(loop),
        watches_(watches),
        accepts_all_(accepts_all),
        feed_(loop, watches, [this] { go_on(); }),
        input_(loop, Fd::duplicate(STDIN_FILENO), [this](std::string_view chunk) { take(chunk); }),
        pins_tick_(loop, [this] { go_on(); }) {
    input_.pause(true);
  }

  int run() {
    if (watches_) say("watching for questions; end this with Ctrl-C");
    loop_.run();
    say(shown_ == 0 ? "nothing waits for approval"
                    : fmt::format("accepted {} of {}", accepted_, shown_));
    return accepted_ == shown_ ? 0 : 1;
  }

 private:
  void take(std::string_view chunk) {
    typed_ += chunk;
    input_ended_ = chunk.empty();
    if (input_ended_ && !typed_.empty() && !typed_.ends_with('\n')) typed_ += '\n';
    go_on();
  }

  bool is_asking() const { return question_ || change_; }

  void go_on() {
    if (question_ && feed_.is_complete() && std::ranges::count(feed_.open(), *question_) == 0) {
      print("\nThat no longer waits.\n");
      question_.reset();
      --shown_;
    }
    while ((is_asking() || show_next()) && (accepts_all_ || contains(typed_, "\n"))) {
      const std::string word = accepts_all_ ? "y" : lower(trim(cut(typed_, '\n').first));
      typed_ = cut(typed_, '\n').second;
      if (accepts_all_ || ::isatty(STDIN_FILENO) == 0) print(printable(word) + "\n");
      settle(word);
    }
    input_.pause(!is_asking());
    if (is_asking() && input_ended_) print("\n");
    if (is_asking() ? input_ended_ : !watches_ && feed_.is_complete()) loop_.stop();
    if (watches_) pins_tick_.start(kPinsTick);
  }

  // Returns false if nothing waits.
  bool show_next() {
    if (const auto open = feed_.open(); !open.empty()) {
      question_ = open.front();
      print(fmt::format("\nIn {}:\n{}\n", printable(question_->sandbox),
                        printable_lines(question_->text)));
    } else if (change_ = feed_.is_complete() ? changes_.next() : std::nullopt; change_) {
      print("\n" + describe_pin_changes(change_->file.owner(), change_->pins));
    } else {
      return false;
    }
    ++shown_;
    // What was typed before the user could read this question must not answer it.
    if (::isatty(STDIN_FILENO) != 0 && !accepts_all_) {
      ::tcflush(STDIN_FILENO, TCIFLUSH);
      typed_.clear();
    }
    print_choices();
    return true;
  }

  void print_choices() const {
    print(change_                           ? "\nAccept this? [y/N] "
          : question_->topic == Topic::host ? "Allow? y (this run), a (always), never, or N: "
                                            : "Allow? y (once), r (the rest of this run), or N: ");
  }

  void settle(const std::string& word) {
    const auto answer = answer_for(question_ ? question_->topic : Topic::call, word);
    if (!answer) return print_choices();
    if (question_) feed_.answer(*question_, *answer);
    if (change_ && is_yes(*answer)) sandbox::approve_pins(change_->file, change_->pins.pending);
    if (is_yes(*answer)) ++accepted_;
    question_.reset();
    change_.reset();
  }

  Loop& loop_;
  bool watches_;
  bool accepts_all_;
  sandbox::QuestionFeed feed_;
  sandbox::PinChanges changes_{[](const std::string& problem) { say("warning: " + problem); }};
  ChunkReader input_;
  Timer pins_tick_;
  std::string typed_;
  bool input_ended_ = false;
  // At most one of these two has a value: it is what the user is being asked.
  std::optional<sandbox::OpenQuestion> question_;
  std::optional<sandbox::PinChanges::Change> change_;
  size_t shown_ = 0;
  size_t accepted_ = 0;
};

}  // namespace

int prompt_for_approvals(bool watches, bool accepts_all) {
  const StdioModeRestorer restorer;
  Loop loop;
  return ApprovalPrompt(loop, watches, accepts_all).run();
}

}  // namespace box::cli
