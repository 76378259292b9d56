#pragma once

#include <optional>
#include <string>

#include "base/os/files.hpp"
#include "base/text/text.hpp"

namespace box::clients {

// Knows how a client fills in the variables in an entry, such as ${userHome} or ${TOKEN:-}.
class ClientVariables {
 public:
  static constexpr const char* kInvented = "made-up-by-wrap-0000";

  // Holds one use of a variable in a text.
  struct Reference {
    bool means_home() const;
    bool means_project() const;

    size_t begin = 0;
    size_t end = 0;
    std::string name;
    std::optional<std::string> fallback;
    bool may_be_empty = false;  // If the variable is not set, the client puts an empty text there.
  };

  // `file` is the client's file. `project` is the entry's project, or empty if that is not known.
  // With `is_shared`, other people use the file too.
  ClientVariables(const Path& file, Path project, bool is_shared);

  // Returns the first reference at or after `from`.
  std::optional<Reference> find(std::string_view text, size_t from = 0) const;
  // Returns the text as the client would fill it in, or nothing if only the client can.
  std::optional<std::string> expand(std::string_view text) const;
  // Does the same, but makes up each value that only the client has, and lists it in `unknown`.
  std::string expand_or_invent(std::string_view text, Strings& unknown) const;

  // Returns the reference to an environment variable, or nothing if the client fills in none.
  std::optional<std::string> reference_to(const std::string& name) const;
  // Replaces a leading ~, or a $HOME that the client won't fill in, with what does mean the home
  // folder in this file.
  std::string with_home(const std::string& path) const;

  const Path& project() const { return project_; }
  bool is_shared() const { return is_shared_; }

 private:
  std::optional<std::string> value_of(const Reference& reference) const;

  Path project_;
  bool is_shared_;
  bool expands_ = true;
  bool expands_bare_names_ = false;  // The client takes $NAME as well as ${NAME}.
  std::string_view opening_;         // This and a name and "}" refer to a variable. It may be "".
};

}  // namespace box::clients
