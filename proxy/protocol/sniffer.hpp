#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace box::proxy {

// The id, method and name that could be made out in a message that can't be parsed.
struct Envelope {
  std::string id;  // This is serialized, or empty if there is none that a reply could carry.
  std::string method;
  std::string name;  // This is a member of `params`.
  bool says_jsonrpc = false;
  bool has_outcome = false;     // It has a `result` or an `error`.
  bool has_other_keys = false;  // It has a key that no JSON-RPC message has.

  bool is_reply() const { return has_outcome && method.empty(); }
};

// Finds the envelopes in a line that is too large, too deep or malformed, in bounded memory, so
// that whoever waits for a reply gets an error. What it finds is never a ground to allow anything.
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
  size_t depth_ = 0;  // This is 0 between envelopes.
  bool in_string_ = false;
  bool escaped_ = false;
  std::string token_;
  std::string key_;
  std::string inner_key_;
};

std::vector<Envelope> sniff(std::string_view line);

}  // namespace box::proxy
