#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "proxy/protocol/elicitation.hpp"

namespace box::proxy {

inline constexpr std::chrono::minutes kApprovalLife{5};

// Holds one thing that the user is being asked.
struct Question {
  Topic topic = Topic::call;
  std::string text;
  bool is_with_client = false;  // If this is false, only a terminal can answer.
  std::optional<Answer> answer;
  bool was_answered_in_terminal = false;
};

// The questions of one sandbox. Each may be answered in the client or in a terminal, and the first
// answer counts. Whoever added a question looks for its answer after a change, and removes it.
class Questions {
 public:
  struct Hooks {
    // Returns true if `mcp-box approve` is there to answer.
    std::function<bool()> has_terminal = [] { return false; };
    // This must not use the questions before it returns.
    std::function<void()> on_change = [] {};
  };

  Questions() = default;
  explicit Questions(Hooks hooks) : hooks_(std::move(hooks)) {}

  bool has_terminal() const { return hooks_.has_terminal(); }
  // Returns the question's number, which is never 0 and never used again.
  uint64_t add(Question question);
  // Does nothing if there is no such question.
  void remove(uint64_t number);
  const std::map<uint64_t, Question>& all() const { return questions_; }
  bool is_open(uint64_t number) const;

  // These do nothing unless the question is open.
  void answer(uint64_t number, Answer answer);
  void answer_in_terminal(uint64_t number, Answer answer);
  // If the client gave no yes or no, the question stays open for a terminal that is there.
  void answer_in_client(uint64_t number, Answer answer);
  // Ends the questions that were left to a terminal, as the last one has gone.
  void lose_terminal();

 private:
  Hooks hooks_;
  std::map<uint64_t, Question> questions_;
  uint64_t last_number_ = 0;
};

}  // namespace box::proxy
