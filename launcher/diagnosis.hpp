#pragma once

#include <string>
#include <string_view>

#include "base/child.hpp"
#include "launcher/engine_facts.hpp"
#include "launcher/spec.hpp"

namespace box::launcher {

// Cause and cure for an engine command that failed.
std::string explain_engine_failure(const Captured& answer);

bool says_image_is_missing(const Captured& answer);

// How a container ended, given the last of its stderr.
std::string explain_exit(const Spec& spec, const EngineFacts& engine, int status,
                         std::string_view last_words);

// The last few lines of some output, as one line.
std::string last_lines(std::string_view output);

}  // namespace box::launcher
