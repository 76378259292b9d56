// These test the commands that work on sandboxes from outside: doctor, prune and stop.

#include <fcntl.h>
#include <sys/file.h>

#include <thread>

#include "sandbox/manage/doctor.hpp"
#include "sandbox/manage/pruner.hpp"
#include "sandbox/manage/stop.hpp"
#include "sandbox/runtime/stop_request.hpp"
#include "tests/launcher/memory_backend.hpp"
#include "tests/temp_home.hpp"

namespace box::sandbox {
namespace {

// Makes the file, and locks it as a live sandbox does its log, until the result is closed.
Fd locked_file(const Path& path) {
  make_private_folder(path.parent_path());
  Fd file = open_file(path, O_RDWR | O_CREAT);
  REQUIRE(::flock(file.get(), LOCK_EX) == 0);
  return file;
}

// Returns the checks' names, with a "!" before each that failed.
std::string outcomes_of(const std::vector<Check>& checks) {
  return join(
      strings_of(checks, [](const Check& check) { return (check.passed ? "" : "!") + check.name; }),
      ", ");
}

TEST_CASE("doctor leaves out the checks that depend on a failed one") {
  const TempHome home;
  const auto engine = std::make_shared<launcher::MemoryBackend>();
  const auto doctor = [&] { return check_setup({}, engine->factory()); };
  engine->make_image(profiles::Server::named("shell"), {});
  // This engine can't make the probe image.
  CHECK(outcomes_of(doctor()) ==
        "settings, floor, state folder, engine, permissions, images, !box");
  CHECK_CONTAINS(doctor().at(5).detail, "built: shell;");

  permissions(home / "state", std::filesystem::perms::others_read,
              std::filesystem::perm_options::add);
  CHECK(outcomes_of(doctor()) == "settings, floor, !state folder, engine, permissions, images");
  CHECK_CONTAINS(doctor().at(2).detail, "chmod 700");
  engine->is_down = true;
  CHECK(outcomes_of(doctor()) == "settings, floor, !state folder, engine, !permissions");
  make_private_folder(home / "settings/mcp-box");
  rewrite_file(home / "settings/mcp-box/config.yaml", "engin: docker");
  CHECK(outcomes_of(doctor()) == "!settings, floor, !state folder");
}

TEST_CASE("each thing that is wrong inside a box fails its own check, as does a missing report") {
  const std::string report =
      "root=read-only\ncapabilities=0000\ncapabilities=0000\nno_new_privs=1\nroute=Iface\nroute="
      "lo\n"
      "uid=1000\nmemory=2048\npids=512\n";
  const auto failures_in = [](const std::string& text) {
    std::vector<Check> checks = check_boundary(text, {.uid = 1000, .memory = 2048, .pids = 512});
    std::erase_if(checks, [](const Check& check) { return check.passed; });
    return strings_of(checks, &Check::name);
  };
  CHECK(failures_in(report).empty());
  CHECK(failures_in("").size() == 7);
  for (const auto& [right, wrong, name] : {std::array{"read-only", "made", "root"},
                                           {"0000\nno", "0400\nno", "capabilities"},
                                           {"privs=1", "privs=0", "privileges"},
                                           {"=lo", "=eth0", "network"},
                                           {"=1000", "=0", "user"},
                                           {"=2048", "=max", "memory limit"},
                                           {"=512", "=513", "process limit"}})
    CHECK(failures_in(replace_all(report, right, wrong)) == Strings{name});
}

TEST_CASE("prune removes only what no live sandbox or running build needs") {
  const TempHome home;
  const Path state = home / "state";
  const Fd live = locked_file(state / "audit/live-1.jsonl");
  const Fd building = locked_file(state / "builds/running.lock");
  locked_file(state / "audit/old-1.jsonl");
  locked_file(state / "audit/recent-1.jsonl");
  rewrite_file(state / "builds/choices.json", "{}");
  for (const char* log : {"audit/live-1.jsonl", "audit/old-1.jsonl"})
    last_write_time(state / log, last_write_time(state / log) - std::chrono::hours(2));
  for (const char* folder :
       {"run/mcp-box-live-1", "run/mcp-box-old-1", "run/other", "builds/running", "builds/killed"})
    make_private_folder(state / folder);
  launcher::MemoryBackend engine;
  engine.containers = {"live-1", "old-1"};

  // The dry run comes first, so the real one finds the same only if that removed nothing.
  const Strings garbage{"log old-1", "container old-1", "folder /run/mcp-box-old-1",
                        "folder /builds/killed"};
  for (const auto& [dry_run, expected] :
       {std::pair{true, garbage}, {false, garbage}, {false, {}}}) {
    Strings reported;
    Pruner pruner(dry_run, [&](std::string_view kind, const std::string& name) {
      reported.push_back(std::string(kind) + " " + replace_all(name, state.native(), ""));
    });
    pruner.remove_logs(std::chrono::hours(1));
    pruner.remove_leftovers(engine);
    CHECK(reported == expected);
  }
}

TEST_CASE("prune keeps an image that is in use, and a current one unless all are to go") {
  const TempHome home;
  const std::string current = profiles::Server::named("shell").image;
  const std::string used = "localhost/mcp-box/shell:used";
  launcher::MemoryBackend engine;
  engine.image_ids = {{current, "1"}, {used, "2"}, {"localhost/mcp-box/shell:old", "3"}};
  engine.images_in_use = {used};
  engine.has_dangling_images = true;
  const auto prune = [&](bool dry_run, bool all) {
    Pruner(dry_run, [](std::string_view /*kind*/, const std::string& /*name*/) {
    }).remove_images(engine, all);
    return engine.images();
  };
  CHECK(prune(true, true).size() == 3);
  CHECK(engine.has_dangling_images);
  CHECK(prune(false, false) == Strings{current, used});
  CHECK(!engine.has_dangling_images);
  CHECK(prune(false, true) == Strings{used});
}

TEST_CASE("stop asks the live sandboxes that are named, or all, and waits until they have ended") {
  const TempHome home;
  const std::string id = audit::new_sandbox_id("live");
  Fd log = locked_file(home / "state/audit" / (id + ".jsonl"));
  locked_file(home / "state/audit/ended-1.jsonl");
  Strings stopped;
  const auto stop = [&](const Strings& names) {
    stop_sandboxes(names, [&](const std::string& ended) { stopped.push_back(ended); });
  };
  CHECK_CONTAINS(usage_error([&] { stop({"live", "unknown"}); }), "no sandbox 'unknown'");
  stop({"ended"});
  CHECK(stopped.empty());

  const Strings names = GENERATE(Strings(), Strings{"live", "live-"});
  const std::jthread sandbox([&] {
    Loop loop;
    Timer limit(loop, [&] { loop.stop(); });
    limit.start(Milliseconds(30'000));
    const StopListener listener(loop, id, [&] {
      log.close();
      loop.stop();
    });
    loop.run();
  });
  stop(names);
  CHECK(stopped == Strings{id});
}

}  // namespace
}  // namespace box::sandbox
