// Frames and messages. A line that starts with "<" is the server's. Whatever reaches the server is
// read again by nlohmann/json, as the most careless of servers would read it.

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>
#include <set>

#include "proxy/conversation/conversation.hpp"
#include "tests/fuzz/support.hpp"

namespace box::fuzz {
namespace {

using Json = nlohmann::json;
using proxy::Side;

constexpr size_t kMaxMessage = 1024;

// In any case, and up to a NUL.
std::string careless(const std::string& text) {
  return lower(trim(replace_all(replace_all(text.c_str(), "ſ", "s"), "K", "k")));
}

// Discarded for the few valid lines that nlohmann/json can't hold.
Json read_again(std::string_view line, bool& repeats_key) {
  std::vector<std::set<std::string>> keys;
  const auto watch = [&](int /*depth*/, Json::parse_event_t event, Json& value) {
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key && !keys.back().insert(value.get<std::string>()).second)
      repeats_key = true;
    return true;
  };
  try {
    return Json::parse(line, watch);
  } catch (const Json::exception& error) {
    require(contains(error.what(), "surrogate") || contains(error.what(), "number overflow"),
            "what is passed on is JSON");
    return Json::value_t::discarded;
  }
}

// Each member that could be taken for this one.
std::vector<Json> readings(const Json& object, std::string_view key) {
  std::vector<Json> found;
  for (auto at = object.begin(); object.is_object() && at != object.end(); ++at) {
    if (lower(replace_all(replace_all(at.key().c_str(), "ſ", "s"), "K", "k")) == key)
      found.push_back(at.value());
  }
  return found;
}

bool is_denied(const Json& name) {
  return name.is_string() && name.get<std::string>().starts_with("danger");
}

class Witness final : public proxy::Actions {
 public:
  void forward(Side to, std::string_view line, const proxy::Message* /*parsed*/) override {
    bool repeats_key = false;
    const Json message = read_again(line, repeats_key);
    require(message.is_discarded() || message.is_object(), "a line is one message");
    to == Side::server ? check_request(message, repeats_key) : check_reply(message);
  }
  void send(Side /*to*/, std::string_view line) override {
    bool repeats_key = false;
    read_again(line, repeats_key);
  }
  void set_aside(std::string_view /*line*/) override {}
  void note(std::string_view /*text*/) override {}

  CheckedLog log;

 private:
  void check_request(const Json& message, bool repeats_key) {
    require(!repeats_key, "the server gets no repeated key");
    const auto methods = readings(message, "method");
    require(methods.size() <= 1, "a request has one method");
    if (methods.empty() || !methods[0].is_string() || careless(methods[0]) != "tools/call") return;
    require(++calls_ <= log.written_calls, "no record, no call");
    const auto params = readings(message, "params");
    const auto names = params.size() == 1 ? readings(params[0], "name") : std::vector<Json>();
    require(names.size() == 1 && names[0].is_string() && !is_denied(names[0]),
            "the server gets only what the policy saw");
  }

  static void check_reply(const Json& message) {
    for (const Json& result : readings(message, "result")) {
      for (const Json& tools : readings(result, "tools")) {
        for (const Json& tool : tools.is_array() ? tools : Json::array()) {
          const auto names = readings(tool, "name");
          require(std::none_of(names.begin(), names.end(), is_denied), "no list passes unfiltered");
        }
      }
    }
  }

  size_t calls_ = 0;
};

}  // namespace

void run(std::string_view input) {
  policy::Policy policy;
  policy.tools.deny({"danger*"});
  policy.tools.ask({"ask"});
  Masker masker;
  masker.add("KEY", "hunter2");
  Witness witness;
  audit::Journal journal(witness.log, masker);
  proxy::Questions questions;
  proxy::Conversation conversation({policy, kMaxMessage, masker, journal, questions}, witness);
  conversation.set_handling(proxy::Handling::server, {});
  std::array framers{proxy::Framer(kMaxMessage), proxy::Framer(kMaxMessage)};
  const size_t piece = 1 + input.size() % 97;
  while (!input.empty()) {
    const bool from_server = input.starts_with('<');
    std::string_view line = input.substr(0, std::min(input.find('\n'), input.size() - 1) + 1);
    input.remove_prefix(line.size());
    line.remove_prefix(from_server ? 1 : 0);
    proxy::Framer& framer = framers[from_server ? 1 : 0];
    for (size_t count = 0; (count = std::min(piece, line.size())) > 0; line.remove_prefix(count)) {
      std::memcpy(framer.space().data(), line.data(), count);
      framer.filled(count);
      if (input.empty() && count == line.size()) framer.finish();
      while (const auto frame = framer.next())
        from_server ? conversation.from_server(*frame, {}) : conversation.from_client(*frame, {});
      conversation.commit({});
    }
  }
  conversation.refuse_all("it has ended", {});
  conversation.commit({});
  require(!conversation.busy(), "no request hangs");
}

}  // namespace box::fuzz
