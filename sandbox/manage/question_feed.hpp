#pragma once

#include <list>
#include <optional>
#include <set>

#include "base/loop/line_socket.hpp"
#include "proxy/protocol/elicitation.hpp"

namespace box::sandbox {

// Holds a question that waits in a live sandbox.
struct OpenQuestion {
  bool operator==(const OpenQuestion&) const = default;

  std::string sandbox;
  uint64_t number = 0;
  proxy::Topic topic = proxy::Topic::call;
  std::string text;
};

// Gathers the open questions of every live sandbox, for `mcp-box approve`. While it exists, those
// sandboxes hold what they would otherwise refuse for want of anyone to ask.
class QuestionFeed {
 public:
  // With `watches`, sandboxes that start later are heard too; a UsageError is thrown if another
  // process does that already. `on_change` comes from the loop, at least once.
  QuestionFeed(Loop& loop, bool watches, Callback on_change);

  // Returns true once each sandbox has said what is open in it, or has been given up on.
  bool is_complete() const;
  // Returns the questions that have not been answered, each sandbox's oldest first.
  std::vector<OpenQuestion> open() const;
  void answer(const OpenQuestion& question, proxy::Answer answer);

 private:
  struct Source {
    std::optional<LineSocket> socket;
    std::optional<std::vector<OpenQuestion>> questions;  // This has no value until it has spoken.
  };

  Source& add(Fd connection);

  Loop& loop_;
  Callback on_change_;
  Fd listener_;
  std::optional<FdWatch> watch_;
  std::list<Source> sources_;
  std::set<std::pair<std::string, uint64_t>> answered_;
  Timer patience_;
};

}  // namespace box::sandbox
