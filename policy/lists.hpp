#pragma once

#include "base/text/yaml.hpp"

// These read the lists of a policy file. A slip in one is often valid YAML that would protect
// nothing, so it is read as it was meant, or refused with a UsageError that names the file and the
// line.
namespace box::policy {

// Refuses a key with nothing after it, which is more likely a slip than an empty list.
Strings list_in(const yaml::Node& node);

// A value without quotes is read as a tool flag's is, so `a, b` names two tools. A value in quotes
// is one pattern, which may have spaces.
Strings tool_patterns_in(const yaml::Node& node);

// Refuses a rule in which several values were written as one, as in `argument: path, paths`.
void refuse_slips_in_rule(const yaml::Node& rule);

}  // namespace box::policy
