#pragma once

#include "sandbox/plan/plan.hpp"
#include "sandbox/plan/project_servers.hpp"
#include "tests/temp_home.hpp"

namespace box::sandbox {

using TextPairs = std::vector<std::pair<std::string, std::string>>;

// Gives a test a home and a project's folder to plan in. In every text, "$P" stands for that folder
// and "$T" for the temporary one that holds both.
class TempProject {
 public:
  TempProject() { make_private_folder(path); }

  std::string expanded(std::string_view text) const {
    return replace_all(replace_all(text, "$P", path.native()), "$T", home.path().native());
  }

  std::string shortened(std::string_view text) const {
    return replace_all(replace_all(text, path.native(), "$P"), home.path().native(), "$T");
  }

  void write(const Path& name, std::string_view text) const {
    make_private_folder((path / name).parent_path());
    rewrite_file(path / name, expanded(text));
  }

  // Reads "SERVER --option VALUE -- ARGS", in which no word has a space.
  config::Invocation invocation(std::string_view line) const {
    const Strings words = split(expanded(line), ' ');
    config::Invocation given{.operands = {words.at(0)}};
    for (auto word = words.begin() + 1; word != words.end(); ++word) {
      if (*word == "--") {
        given.args.assign(word + 1, words.end());
        break;
      }
      const config::Option& option = config::run_option(word->substr(2));
      option.is_switch() ? given.options.add(option) : given.options.add(option, *++word);
    }
    return given;
  }

  Plan plan(std::string_view line) const { return Plan::from(invocation(line)); }

  // Returns why the line can't be planned, or "" if it can.
  std::string error(const std::string& line) const {
    return shortened(usage_error([&] { plan(line); }));
  }

  // Writes the project file, and returns a command line that names it.
  config::Invocation with_file(std::string_view text, bool trusted = false) const {
    write("mcp-box.yaml", text);
    config::Invocation given;
    given.options.add(config::kFileOption, path / "mcp-box.yaml");
    if (trusted) given.options.add(config::kTrustOption);
    return given;
  }

  config::Invocation first_server(std::string_view text, bool trusted = false) const {
    return project_servers(with_file(text, trusted), {}).at(0);
  }

  TempHome home;
  const Path path = home / "project";
};

}  // namespace box::sandbox
