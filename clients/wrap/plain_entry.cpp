#include "clients/wrap/plain_entry.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "clients/wrap/env_file.hpp"

namespace box::clients {
namespace {

[[noreturn]] void refuse_shell_line(std::string_view part) {
  throw UsageError(fmt::format(
      "its shell line does more than start one program ({}); move the line into a script, and "
      "name that as the command",
      part));
}

// Splits a shell's line into the commands between && or ;, and each of those into words.
class ShellLine {
 public:
  ShellLine(std::string_view line, const Variables& env, const ClientVariables& variables)
      : line_(line), env_(env), variables_(variables) {}

  std::vector<Strings> commands() {
    char quote = 0;
    while (at_ < line_.size()) {
      const char c = line_[at_];
      if (quote == 0 && read_separator()) continue;
      if (c == '$' && quote != '\'') {
        add(read_variable());
        continue;
      }
      ++at_;
      if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
        quote = c == quote ? '\0' : c;
        add("");
      } else if (c == '\\' && at_ < line_.size() &&
                 (quote == 0 || (quote == '"' && contains("\"\\$`", line_.substr(at_, 1))))) {
        add(line_.substr(at_++, 1));
      } else if ((quote != '\'' && c == '`') || (quote == 0 && contains("|&<>()*", {&c, 1}))) {
        refuse_shell_line({&c, 1});
      } else {
        add(c == '~' && quote == 0 && !in_word_ ? variables_.with_home("~") : std::string(1, c));
      }
    }
    if (quote != 0) refuse_shell_line("a quote is not closed");
    std::erase(commands_, Strings());
    return commands_;
  }

 private:
  bool skip(std::string_view text) {
    if (!line_.substr(at_).starts_with(text)) return false;
    at_ += text.size();
    return true;
  }

  bool read_separator() {
    if (skip("&&") || skip(";") || skip("\n")) {
      commands_.emplace_back();
    } else if (!skip(" ") && !skip("\t") && (in_word_ || !skip("2>/dev/null"))) {
      return false;
    }
    in_word_ = false;
    return true;
  }

  std::string read_variable() {
    if (skip("$(pwd)")) return ".";
    const size_t start = at_++;
    const bool has_braces = skip("{");
    const size_t first = at_;
    while (at_ < line_.size() &&
           (has_braces ? line_[at_] != '}' : is_made_of(line_.substr(at_, 1), "_")))
      ++at_;
    const std::string name(line_.substr(first, at_ - first));
    if (name.empty() || (has_braces && !skip("}"))) refuse_shell_line(line_.substr(start, 2));
    std::string typed(line_.substr(start, at_ - start));
    if (const auto given = env_.find(name); given != env_.end()) return given->second;
    if (name == "HOME") return variables_.with_home("~");
    if (name == "PWD") return ".";
    if (!is_made_of(name, "_") || ClientVariables::Reference{.name = name}.means_project() ||
        name == "userHome") {
      if (variables_.find(typed)) return typed;
    } else if (const auto reference = variables_.reference_to(name)) {
      return *reference;
    }
    throw UsageError(
        fmt::format("only its shell knows {}; set that in the entry's env, and wrap again", typed));
  }

  void add(std::string_view text) {
    if (!std::exchange(in_word_, true)) commands_.back().emplace_back();
    commands_.back().back() += text;
  }

  std::string_view line_;
  const Variables& env_;
  const ClientVariables& variables_;
  size_t at_ = 0;
  bool in_word_ = false;
  std::vector<Strings> commands_{1};
};

// Moves the leading KEY=VALUE words into `env`.
void take_assignments(Strings& words, Variables& env) {
  while (!words.empty() && contains(words[0], "=") && is_made_of(cut(words[0], '=').first, "_")) {
    const auto [name, value] = cut(words[0], '=');
    if (env.try_emplace(std::string(name), value).first->second != value)
      throw UsageError(fmt::format("its env and its command both set {}; keep one", name));
    words.erase(words.begin());
  }
}

void read_shell_line(PlainEntry& plain, const std::string& line, const ClientVariables& variables) {
  std::vector<Strings> commands = ShellLine(line, plain.env, variables).commands();
  if (commands.empty()) throw UsageError("it has no command");
  plain.words = commands.back();
  plain.was_one_line = true;
  commands.pop_back();
  for (Strings& words : commands) {
    if (words[0] == "export") words.erase(words.begin());
    take_assignments(words, plain.env);
    if (words.empty()) continue;
    if (words.size() == 2 && words[0] == "cd" && plain.folder.empty()) {
      plain.folder = words[1];
      plain.changes_folder = true;
    } else if (words.size() == 2 && has({".", "source"}, words[0]) &&
               words[1].ends_with("/bin/activate") && !contains(plain.words[0], "/")) {
      plain.words[0] = Path(words[1]).parent_path() / plain.words[0];
    } else {
      refuse_shell_line(words[0]);
    }
  }
  take_assignments(plain.words, plain.env);
}

// Returns false if the words begin with no prefix.
bool remove_prefix(PlainEntry& plain, const ClientVariables& variables) {
  Strings& words = plain.words;
  if (words.empty()) throw UsageError("it has no command");
  const std::string program = replace_all(lower(Path(words[0]).filename().native()), ".exe", "");
  if (program == "env" || program == "exec") {
    words.erase(words.begin());
    take_assignments(words, plain.env);
    if (!words.empty() && words[0].starts_with('-'))
      throw UsageError(fmt::format("its option {} of {} has no equal in a box", words[0], program));
  } else if (program == "cmd") {
    words.erase(words.begin(), std::find_if(words.begin() + 1, words.end(), [](const auto& word) {
                  return !has({"/c", "/k", "/d", "/s", "/q"}, lower(word));
                }));
    if (words.size() == 1) read_shell_line(plain, std::string(words[0]), variables);
  } else if (has({"sh", "bash", "zsh", "dash"}, program) && words.size() > 2 &&
             has({"-c", "-lc", "-ic", "-ec", "-ilc", "-lic"}, words[words.size() - 2]) &&
             words[1].starts_with('-')) {
    read_shell_line(plain, std::string(words.back()), variables);
  } else {
    return false;
  }
  return true;
}

void add_env_file(PlainEntry& plain, const std::string& typed, const ClientVariables& variables) {
  const Path real = variables.project() / variables.expand(variables.with_home(typed)).value_or("");
  const bool is_known = real.is_absolute() && real.has_filename();
  for (const auto& [name, value] :
       EnvFile::read(typed, is_known ? real : Path(), EnvFile::Reader::dotenv).values) {
    if (plain.env.try_emplace(name, value).second) plain.names_in_env_file.push_back(name);
  }
}

}  // namespace

PlainEntry PlainEntry::of(const ClientEntry& entry, const ClientVariables& variables) {
  PlainEntry plain{.words = {entry.command}, .env = entry.env, .folder = entry.folder};
  // Claude Code lists a project's own entries under its folder, which the entry did not ask for.
  if (entry.key_path.size() > 1 && entry.key_path[1] == entry.folder) plain.folder.clear();
  // Some clients take a whole line as the command.
  if (entry.args.empty() && entry.command.find_first_of("\"'\\") == std::string::npos &&
      !exists(status_of(variables.project() / entry.command))) {
    plain.words = split(trim(entry.command), ' ');
    std::erase(plain.words, "");
  }
  append(plain.words, entry.args);
  if (!entry.env_file.empty()) add_env_file(plain, entry.env_file, variables);
  while (remove_prefix(plain, variables)) {
  }
  return plain;
}

}  // namespace box::clients
