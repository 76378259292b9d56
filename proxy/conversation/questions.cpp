#include "proxy/conversation/questions.hpp"

namespace box::proxy {

uint64_t Questions::add(Question question) {
  questions_[++last_number_] = std::move(question);
  hooks_.on_change();
  return last_number_;
}

void Questions::remove(uint64_t number) {
  if (questions_.erase(number) > 0) hooks_.on_change();
}

bool Questions::is_open(uint64_t number) const {
  const auto found = questions_.find(number);
  return found != questions_.end() && !found->second.answer;
}

void Questions::answer(uint64_t number, Answer answer) {
  if (!is_open(number)) return;
  questions_[number].answer = answer;
  hooks_.on_change();
}

void Questions::answer_in_terminal(uint64_t number, Answer answer) {
  if (is_open(number)) questions_[number].was_answered_in_terminal = true;
  this->answer(number, answer);
}

void Questions::answer_in_client(uint64_t number, Answer answer) {
  if (!is_open(number)) return;
  if (is_decision(answer) || !has_terminal()) return this->answer(number, answer);
  questions_[number].is_with_client = false;
  hooks_.on_change();
}

void Questions::lose_terminal() {
  for (const auto& [number, question] : questions_) {
    if (!question.is_with_client) answer(number, Answer::cancelled);
  }
}

}  // namespace box::proxy
