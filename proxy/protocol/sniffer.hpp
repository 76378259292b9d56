#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace box::proxy {

// What could be made out of a message that can't be parsed.
struct Envelope {
  std::string id;  // As spelled; empty if it has none that a reply could carry.
  std::string method;
  std::string name;  // From its params.
  bool says_jsonrpc = false;
  bool has_outcome = false;  // `result` or `error`.

  bool has_other_keys = false;  // It has a key that no JSON-RPC message has.

  bool is_reply() const { return has_outcome && method.empty(); }
};

// Finds the envelopes in a line that is too large, too deep or malformed, in bounded memory, so
// that whoever waits for an answer gets an error. Nothing is ever allowed on its word.
class Sniffer {
 public:
  void feed(std::string_view bytes);
  std::vector<Envelope> finish();

 private:
  void on_syntax(char c);
  void end_member();
  void end_envelope();
  void keep(char c);

  std::vector<Envelope> found_;
  Envelope current_;
  size_t depth_ = 0;  // Within the envelope; 0 between envelopes.
  bool in_string_ = false;
  bool escaped_ = false;
  std::string token_;
  std::string key_;
  std::string inner_key_;
};

std::vector<Envelope> sniff(std::string_view line);

}  // namespace box::proxy
