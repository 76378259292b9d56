#pragma once

#include "clients/files/client_entry.hpp"

namespace box::clients {

// Holds the variables in a file of KEY=VALUE lines.
struct EnvFile {
  // Docker takes each value as it is. A client's dotenv reader drops quotes and `export`.
  enum class Reader { docker, dotenv };

  // `typed` is how the entry names the file, and `real` is where it is, or empty if that is not
  // known. Throws a UsageError if the file is missing or malformed.
  static EnvFile read(const std::string& typed, const Path& real, Reader reader);

  Variables values;
  Strings passed;  // These names have no value, so they come from the environment.
};

}  // namespace box::clients
