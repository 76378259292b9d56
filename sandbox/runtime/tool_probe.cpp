#include "sandbox/runtime/tool_probe.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/json/edit.hpp"
#include "base/os/console.hpp"
#include "config/project.hpp"
#include "proxy/protocol/definitions.hpp"
#include "proxy/protocol/limits.hpp"
#include "proxy/protocol/pager.hpp"
#include "sandbox/runtime/line_queue.hpp"
#include "sandbox/runtime/server_session.hpp"
#include "sandbox/runtime/stop_signals.hpp"

#include <algorithm>
#include "proxy/protocol/builders.hpp"
#include "proxy/protocol/handshake.hpp"

namespace box::sandbox {
namespace {

using proxy::Generation;

constexpr std::string_view kAllCapabilities =
    R"({"elicitation":{"form":{},"url":{}},"roots":{"listChanged":true},"sampling":{"context":{},"tools":{}},)"
    R"("tasks":{"cancel":{},"list":{},"requests":{"elicitation":{"create":{}},"sampling":{"createMessage":{}}}}})";
constexpr Milliseconds kLimit{120'000};
// This is for a generation that the server need not speak, since it has answered in another.
constexpr Milliseconds kOtherGenerationLimit{20'000};
// Some servers add tools just after the handshake.
constexpr Milliseconds kSettling{200};
// A client waits no longer than this for a server to start.
constexpr Milliseconds kListingLimit{60'000};
constexpr size_t kMaxRounds = 100;

// A client that makes the handshake, lists the definitions until they stop changing, and leaves.
class ToolProbe final : private proxy::ClientPort {
 public:
  ToolProbe(Loop& loop, Sandbox& sandbox, Generation generation, std::string_view capabilities)
      : loop_(loop),
        masker_(sandbox.masker()),
        generation_(generation),
        meta_(generation == Generation::modern ? proxy::modern_meta(json::View(capabilities), {})
                                               : ""),
        session_(loop, sandbox, *this,
                 {.on_change = [this] { deliver(); },
                  .on_ended =
                      [this, &sandbox](const launcher::Ending& ending) {
                        sandbox.stop(ending);
                        if (!done_) problem_ = ending.reason;
                        loop_.stop();
                      }}),
        settling_(loop, [this] { list(); }),
        limit_(loop,
               [this] { session_.stop(kFailureStatus, "it did not list its tools in time"); }),
        signals_(watch_stop_signals(loop, [this](int status, const std::string& why) {
          interruption_.emplace(status, why);
          session_.stop(status, why);
        })) {
    if (generation == Generation::modern) {
      ask("server/discover", proxy::Pager(meta_).params());
    } else {
      queue_.push(proxy::own_message(
          json::View("0"), "initialize",
          proxy::initialize_params(proxy::kLastLegacyRevision, json::View(capabilities), {})));
    }
  }

  // Returns nothing if the handshake or a list failed; problem() then says why.
  std::optional<policy::Offer> run(Milliseconds limit) {
    limit_.start(limit);
    ServerSession::begin_all({&session_});
    loop_.run();
    if (interruption_) throw Error(*interruption_);
    return problem_.empty() ? std::optional(offer_) : std::nullopt;
  }

  const std::string& problem() const { return problem_; }
  bool was_refused() const { return done_ && !offer_.instructions; }
  void list_only_tools() { lists_only_tools_ = true; }

 private:
  void send(std::string_view line, bool /*own*/, const proxy::Message* /*parsed*/) override {
    const json::View message(trim(line));
    const std::string method = message["method"].text();
    if (done_) return;
    if (method.empty()) {
      offer_.instructions ? take_page(message) : take_handshake(message);
    } else if (message["id"]) {
      queue_.push(
          method == "ping" || method == "roots/list"
              ? proxy::result_reply(message["id"], method == "ping" ? "{}" : R"({"roots":[]})")
              : proxy::error_reply(message["id"], proxy::ErrorCode::unknown_method,
                                   "only lists are asked for"));
    } else if (method.ends_with("/list_changed")) {
      changed_ = true;
    }
  }
  void end_turn(bool /*pause*/) override {}
  bool congested() const override { return false; }
  bool input_ended() const override { return false; }

  void take_handshake(json::View reply) {
    const json::View result = reply["result"];
    if (!result[generation_ == Generation::modern ? "supportedVersions" : "protocolVersion"]) {
      finish(reply["error"] ? reply["error"]["message"].text()
                            : "its handshake names no protocol revision");
      return;
    }
    offer_.instructions = masker_.in_text(result["instructions"].text());
    for (const policy::Kind kind : policy::kKinds)
      is_declared_[kind] =
          static_cast<bool>(result["capabilities"][proxy::list_kind(kind).capability]);
    if (generation_ == Generation::legacy)
      queue_.push(proxy::own_message({}, "notifications/initialized", "{}"));
    settling_.start(kSettling);
  }

  void list() {
    changed_ = false;
    offer_.definitions = {};
    begin_list(policy::kKinds.begin());
    deliver();
  }

  void begin_list(const policy::Kind* kind) {
    kind_ = kind;
    pager_ = proxy::Pager(meta_);
    ask(proxy::list_kind(*kind_).method, pager_.params());
  }

  void take_page(json::View reply) {
    const proxy::ListKind& list = proxy::list_kind(*kind_);
    const std::string_view noun = noun_of(*kind_);
    const json::View result = reply["result"];
    if (!result && !proxy::has_code(reply["error"], proxy::ErrorCode::unknown_method)) {
      const std::string problem =
          fmt::format("its {}s could not be listed: {}", noun,
                      masker_.for_terminal(reply["error"]["message"].text()));
      if (*kind_ == policy::Kind::tool) {
        finish(problem);
        return;
      }
      say("warning: the lock will allow none, as " + problem);
    }
    // A lock is shared, so it holds each definition with its secrets masked, as the pins do.
    for (const json::Item& item : result[list.key].items()) {
      if (item.value.raw().size() > proxy::kMaxDefinitionBytes) continue;
      const auto name = proxy::definition_name(list, item.value);
      const auto masked = masker_.in_json(item.value.raw());
      std::string definition = json::canonical(masked ? json::View(*masked) : item.value);
      if (name && proxy::nesting_depth(definition) <= proxy::kMaxDefinitionDepth)
        offer_.definitions[*kind_][masker_.in_text(*name)] = std::move(definition);
    }
    const proxy::Pager::Next after = pager_.take(result);
    if (after == proxy::Pager::Next::too_many_pages ||
        offer_.definitions[*kind_].size() > proxy::kMaxDefinitions) {
      finish(fmt::format("its {}s are past the limit of {} pages or {} in all", noun,
                         proxy::kMaxOwnPages, proxy::kMaxDefinitions));
    } else if (after == proxy::Pager::Next::page) {
      ask(list.method, pager_.params());
    } else if (const policy::Kind* next = next_kind(); next != policy::kKinds.end()) {
      begin_list(next);
    } else if (changed_ && ++rounds_ > kMaxRounds) {
      finish("its lists keep changing");
    } else if (changed_) {
      settling_.start(kSettling);
    } else {
      finish("");
    }
  }

  // Some servers never answer a request that they did not declare.
  const policy::Kind* next_kind() const {
    return std::find_if(kind_ + 1, policy::kKinds.end(), [this](policy::Kind kind) {
      return is_declared_[kind] && !lists_only_tools_;
    });
  }

  void ask(std::string_view method, const std::string& params) {
    queue_.push(proxy::own_message(json::View(std::to_string(++asked_)), method, params));
  }

  void finish(std::string problem) {
    done_ = true;
    problem_ = std::move(problem);
  }

  void deliver() {
    if (done_) session_.dismiss();
    queue_.deliver_to(session_);
  }

  Loop& loop_;
  const Masker& masker_;
  Generation generation_;
  std::string meta_;
  ServerSession session_;
  LineQueue queue_;
  policy::ByKind<bool> is_declared_;
  const policy::Kind* kind_ = nullptr;  // What is being listed.
  size_t asked_ = 0;
  proxy::Pager pager_;
  size_t rounds_ = 0;
  bool lists_only_tools_ = false;
  bool changed_ = false;
  bool done_ = false;
  policy::Offer offer_;
  std::string problem_;
  std::optional<Error> interruption_;
  Timer settling_;
  Timer limit_;
  std::vector<SignalWatch> signals_;
};

}  // namespace

std::map<std::string, policy::Offer> probe_offers(const config::Invocation& server,
                                                  const launcher::BackendFactory& backends) {
  std::map<std::string, policy::Offer> offers;
  std::string problem;
  for (const Generation generation : {Generation::legacy, Generation::modern}) {
    for (const bool capable : {false, true}) {
      Loop loop;
      Sandbox sandbox(loop, Plan::from(server, Plan::Purpose::list_tools), backends);
      ToolProbe probe(loop, sandbox, generation, capable ? kAllCapabilities : "{}");
      const auto offer = probe.run(offers.empty() || capable ? kLimit : kOtherGenerationLimit);
      if (problem.empty() || capable) problem = probe.problem();
      if (!offer && !capable) break;
      if (!offer)
        throw Failure(fmt::format("{} can't be locked: {}", server.origin->name, problem));
      const std::string_view revision =
          generation == Generation::legacy ? proxy::kLastLegacyRevision : proxy::kModernRevision;
      offers[fmt::format("{}, {} capabilities", revision, capable ? "all" : "no")] = *offer;
    }
  }
  if (offers.empty())
    throw Failure(fmt::format("{} can't be locked: {}", server.origin->name, problem));
  return offers;
}

ToolListing list_tools(Loop& loop, Sandbox& sandbox, Generation generation) {
  ToolProbe probe(loop, sandbox, generation, "{}");
  probe.list_only_tools();
  if (auto offer = probe.run(kListingLimit))
    return {.count = offer->definitions[policy::Kind::tool].size(), .offer = *offer};
  return {std::nullopt, sandbox.masker().in_text(probe.problem()), probe.was_refused()};
}

}  // namespace box::sandbox
