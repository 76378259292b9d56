#include "sandbox/runtime/lifecycle.hpp"

#include <array>
#include <map>
#include <random>

#include "tests/support.hpp"

namespace box::sandbox {
namespace {

using namespace std::chrono_literals;
using Happening = Lifecycle::Event::Kind;

constexpr std::array kStateNames{"asleep",    "backing_off", "starting", "retrying",
                                 "replaying", "serving",     "draining", "replacing",
                                 "idling",    "closing",     "stopping", "ended"};
constexpr std::array kEffectNames{"launch",
                                  "replay",
                                  "retry",
                                  "close_input",
                                  "expect_exit",
                                  "terminate",
                                  "fail_open_requests",
                                  "fail_held_requests",
                                  "refuse_all",
                                  "record_restart",
                                  "tell_user",
                                  "finish"};

struct Stimulus {
  Lifecycle::Event event;
  Lifecycle::Traffic traffic;
};

// Every kind of event, with each kind of traffic that makes a difference to it.
const std::map<std::string, Stimulus>& stimuli() {
  static const std::map<std::string, Stimulus> all{
      {"begin", {{Happening::begin}}},
      {"quiet", {{Happening::traffic}}},
      {"busy",
       {{Happening::traffic},
        {.server_is_busy = true, .client_waits = true, .client_is_done = true}}},
      {"needed", {{Happening::traffic}, {.needs_server = true, .client_waits = true}}},
      {"replayed", {{Happening::traffic}, {.has_replayed = true}}},
      {"closed", {{Happening::traffic}, {.server_has_closed = true}}},
      {"done", {{Happening::traffic}, {.client_is_done = true}}},
      {"timer", {{Happening::timer}}},
      {"started", {{Happening::container_started}}},
      {"stalled", {{Happening::container_stalled, "stuck"}}},
      {"exited", {{Happening::container_ended, "it crashed", 3}}},
      {"exited_done", {{Happening::container_ended, "killed", 143}, {.client_is_done = true}}},
      {"exited_probing",
       {{Happening::container_ended, "it crashed", 3}, {.awaits_discovery = true}}},
      {"unprotected", {{Happening::protection_lost}}},
      {"unprotected_busy", {{Happening::protection_lost}, {.server_is_busy = true}}},
      {"renew", {{Happening::renew, "of the client"}}},
      {"stop", {{Happening::stop, "a signal", 130}}},
      {"abort", {{Happening::abort}}},
  };
  return all;
}

class Machine {
 public:
  explicit Machine(const LifecycleOptions& options) : lifecycle(options) {}

  // Applies the named stimuli in turn. Returns the last state and effects, as "state: effect ...".
  std::string after(const std::string& names) {
    for (const std::string& name : split(names, ' ')) {
      if (name.empty()) continue;
      if (name == "timer" && lifecycle.deadline() != Instant::max()) time = lifecycle.deadline();
      effects = lifecycle.on(stimuli().at(name).event, stimuli().at(name).traffic, time);
    }
    std::string text = std::string(kStateNames.at(static_cast<size_t>(lifecycle.state()))) + ":";
    for (const auto& effect : effects)
      text += std::string(" ") + kEffectNames.at(static_cast<size_t>(effect.kind));
    return text;
  }

  Lifecycle lifecycle;
  Lifecycle::Effects effects;
  Instant time = Instant() + 1h;
};

struct Row {
  std::string state;
  std::string path;  // The stimuli that lead to it.
  proxy::Handling handling;
  std::map<std::string, std::string> outcomes;  // Any other stimulus changes nothing.
};

TEST_CASE(
    "the lifecycle of a lazy server that idles and restarts: every state against every event") {
  using enum proxy::Handling;
  const std::string stopping = "stopping: refuse_all terminate";
  const std::string finished = "ended: refuse_all finish";
  const std::string retry = "retrying: retry launch";
  const std::string crash = "asleep: record_restart fail_open_requests";
  const std::string early_crash = crash + " fail_held_requests";
  const std::string serving = "needed started replayed";
  const std::string next = "starting: fail_open_requests launch";
  // With no container, the container's events can't come. They are marked "-".
  const std::vector<Row> rows{
      {"asleep",
       "",
       cache,
       {{"needed", "starting: launch"},
        {"done", finished},
        {"stop", finished},
        {"renew", "asleep: fail_held_requests"},
        {"stalled", "-"},
        {"exited", "-"},
        {"exited_done", "-"},
        {"exited_probing", "-"}}},
      {"backing_off",
       serving + " exited needed",
       hold,
       {{"timer", "starting: launch"},
        {"stop", finished},
        {"renew", "backing_off: fail_held_requests"},
        {"stalled", "-"},
        {"exited", "-"},
        {"exited_done", "-"},
        {"exited_probing", "-"}}},
      {"starting",
       "needed",
       hold,
       {{"started", "replaying: replay"},
        {"stalled", "starting: fail_open_requests fail_held_requests terminate"},
        {"exited", early_crash},
        {"exited_done", finished},
        {"exited_probing", retry},
        {"renew", "starting: fail_held_requests"},
        {"stop", stopping}}},
      {"retrying",
       serving + " exited_probing",
       server,
       {{"started", "serving:"},
        {"stalled", "retrying: fail_open_requests terminate"},
        {"exited", crash},
        {"exited_done", finished},
        {"exited_probing", retry},
        {"renew", "retrying: fail_held_requests"},
        {"stop", stopping}}},
      {"replaying",
       "needed started",
       hold,
       {{"replayed", "serving:"},
        {"closed", "closing: close_input"},
        {"done", "closing: close_input"},
        {"timer", "idling: expect_exit close_input"},
        {"stalled", "closing: fail_open_requests fail_held_requests terminate"},
        {"exited", early_crash},
        {"exited_done", finished},
        {"exited_probing", retry},
        {"unprotected", "replacing: terminate"},
        {"unprotected_busy", "draining:"},
        {"renew", "replacing: fail_held_requests terminate"},
        {"stop", stopping}}},
      {"serving",
       serving,
       server,
       {{"closed", "closing: close_input"},
        {"done", "closing: close_input"},
        {"timer", "idling: expect_exit close_input"},
        {"stalled", "closing: fail_open_requests terminate"},
        {"exited", crash},
        {"exited_done", finished},
        {"exited_probing", retry},
        {"unprotected", "replacing: terminate"},
        {"unprotected_busy", "draining:"},
        {"renew", "replacing: fail_held_requests terminate"},
        {"stop", stopping}}},
      {"draining",
       serving + " unprotected_busy",
       hold,
       {{"quiet", "replacing: terminate"},
        {"needed", "replacing: terminate"},
        {"replayed", "replacing: terminate"},
        {"closed", "replacing: terminate"},
        {"done", "replacing: terminate"},
        {"timer", "replacing: terminate"},
        {"stalled", "draining: fail_open_requests terminate"},
        {"exited", crash},
        {"exited_done", finished},
        {"exited_probing", retry},
        {"renew", "draining: fail_held_requests"},
        {"stop", stopping}}},
      {"replacing",
       serving + " unprotected",
       hold,
       {{"stalled", "replacing: fail_open_requests terminate"},
        {"exited", next},
        {"exited_done", next},
        {"exited_probing", next},
        {"renew", "replacing: fail_held_requests"},
        {"stop", stopping}}},
      {"idling",
       serving + " timer",
       hold,
       {{"timer", "idling: terminate"},
        {"stalled", "idling: fail_open_requests terminate"},
        {"exited", "asleep: fail_open_requests"},
        {"exited_done", "asleep: fail_open_requests"},
        {"exited_probing", "asleep: fail_open_requests"},
        {"renew", "idling: fail_held_requests"},
        {"stop", stopping}}},
      {"closing",
       serving + " closed",
       hold,
       {{"timer", "closing: terminate"},
        {"stalled", "closing: fail_open_requests terminate"},
        {"exited", crash},
        {"exited_done", finished},
        {"exited_probing", retry},
        {"renew", "closing: fail_held_requests"},
        {"stop", stopping}}},
      {"stopping",
       serving + " stop",
       refuse,
       {{"exited", finished}, {"exited_done", finished}, {"exited_probing", finished}}},
      {"ended", "stop", refuse, {}},
  };
  REQUIRE(rows.size() == kStateNames.size());
  for (const Row& row : rows) {
    for (const auto& stimulus : stimuli()) {
      const std::string& name = stimulus.first;
      CAPTURE(row.state, name);
      Machine machine({.lazy = true, .idle = 5min, .restart = true});
      REQUIRE(machine.after(row.path).starts_with(row.state + ":"));
      CHECK(machine.lifecycle.handling() == row.handling);
      const std::string unlisted = name == "abort" ? "ended:" : row.state + ":";
      const std::string wanted = row.outcomes.contains(name) ? row.outcomes.at(name) : unlisted;
      if (wanted != "-") CHECK(machine.after(name) == wanted);
    }
  }
}

TEST_CASE("a server with no lifecycle options starts at once, and its end is the sandbox's") {
  Machine machine({});
  CHECK(machine.after("begin") == "starting: launch");
  SECTION("a crash keeps its status") {
    CHECK(machine.after("started replayed closed") == "closing: close_input");
    CHECK(machine.lifecycle.handling() == proxy::Handling::server);
    CHECK(machine.after("exited") == "ended: refuse_all finish");
    CHECK(machine.effects.back().status == 3);
  }
  SECTION("our own signal to a server with nothing to do is no failure") {
    CHECK(machine.after("started replayed done timer") == "closing: terminate");
    machine.after("exited_done");
    CHECK(machine.effects.back().status == 0);
  }
  SECTION("a stalled engine ends it") {
    CHECK(machine.after("started stalled") == "stopping: refuse_all terminate");
  }
  SECTION("it never idles") {
    machine.after("started replayed");
    CHECK(machine.lifecycle.deadline() == Instant::max());
  }
}

TEST_CASE("the pause doubles with each crash in a row, and the sixth is the last") {
  Machine machine({.lazy = true, .restart = true});
  machine.after("needed");
  for (const auto pause : {250ms, 500ms, 1000ms, 2000ms, 4000ms}) {
    machine.after("started replayed exited needed");
    CHECK(machine.lifecycle.deadline() == machine.time + pause);
    machine.after("timer");
  }
  machine.after("started replayed");
  SECTION("at once") {
    CHECK(machine.after("exited") == "ended: tell_user refuse_all finish");
    CHECK_CONTAINS(machine.effects.back().reason, "6 times in a row");
  }
  SECTION("after a healthy minute, the count starts anew") {
    machine.time += 61s;
    machine.after("exited");
    CHECK(machine.lifecycle.crashes() == 1);
  }
}

TEST_CASE("a server is idle only when its last call is old enough and nothing is open") {
  Machine machine({.idle = 5min});
  machine.after("begin started replayed");
  const Instant due = machine.lifecycle.deadline();
  CHECK(due == machine.time + 5min);
  CHECK(machine.lifecycle.on({Happening::timer}, {.last_call = due - 1min}, due).empty());
  CHECK(machine.lifecycle.deadline() == due + 4min);
  CHECK(machine.lifecycle.on({Happening::timer}, {.client_waits = true}, due + 4min).empty());
  CHECK(machine.lifecycle.deadline() == due + 9min);
}

TEST_CASE("whatever happens, there is one container at a time, and the sandbox ends without one") {
  using Does = Lifecycle::Effect::Kind;
  for (unsigned seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    Machine machine(
        {seed % 2 == 0, seed % 3 == 0 ? std::optional(5min) : std::nullopt, seed % 5 != 0});
    bool has_container = false;
    for (int step = 0; step < 60; ++step) {
      const std::string name =
          step == 0
              ? "begin"
              : std::next(stimuli().begin(), static_cast<long>(random() % stimuli().size()))->first;
      const bool exits = name.starts_with("exited");
      if (name == "abort" || (!has_container && (exits || name == "stalled"))) continue;
      has_container = has_container && !exits;
      machine.after(name);
      for (const auto& effect : machine.effects) {
        if (effect.kind == Does::launch) REQUIRE_FALSE(std::exchange(has_container, true));
        if (effect.kind == Does::terminate || effect.kind == Does::expect_exit)
          REQUIRE(has_container);
        if (effect.kind == Does::finish) REQUIRE_FALSE(has_container);
      }
    }
  }
}

}  // namespace
}  // namespace box::sandbox
