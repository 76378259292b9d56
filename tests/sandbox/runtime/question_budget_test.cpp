#include "sandbox/runtime/question_budget.hpp"

#include "tests/support.hpp"

namespace box::sandbox {
namespace {

TEST_CASE("one call causes only a few questions") {
  QuestionBudget budget;
  for (size_t count = 0; count < QuestionBudget::kMostForOneCall; ++count)
    CHECK(budget.spend({7}, {}));
  CHECK(!budget.spend({7}, {}));
  CHECK(budget.spend({7, 8}, {}));
  CHECK(!budget.spend({7}, {}));
}

TEST_CASE("questions that get no yes bring a pause, and are not repeated at once") {
  QuestionBudget budget;
  const Instant start;
  for (uint64_t call = 1; call <= QuestionBudget::kMostUnwelcome; ++call) {
    CHECK(budget.spend({call}, start));
    budget.note_unwelcome({"a.test", 443}, {call}, start);
  }
  const Instant later = start + QuestionBudget::kMemory;
  CHECK(!budget.spend({99}, start));
  CHECK(budget.spend({99}, later));
  CHECK(budget.was_just_asked({"a.test", 443}, {1}, later));
  CHECK(budget.was_just_asked({"a.test", 443}, {}, start));
  CHECK(!budget.was_just_asked({"a.test", 443}, {}, later));
  CHECK(!budget.was_just_asked({"a.test", 443}, {99}, start));
  CHECK(!budget.was_just_asked({"b.test", 443}, {1}, start));
}

}  // namespace
}  // namespace box::sandbox
