#pragma once

#include <string>

#include "audit/read/filter.hpp"
#include "audit/store.hpp"
#include "cli/subcommand.hpp"

// The parts of `mcp-box logs`, each in logs_<part>.cpp.
namespace box::cli {

struct LogChoice {
  audit::Store store;
  std::string typed;  // Empty for all.
  Strings paths;
};

// Throws a UsageError.
audit::Filter filter_from(const config::Options& options);

int show_lines(const LogChoice& logs, const config::Options& options);
int show_summary(const LogChoice& logs, const config::Options& options);
int write_html(const LogChoice& logs, const config::Options& options);
int verify_logs(const LogChoice& logs, const config::Options& options);

}  // namespace box::cli
