#pragma once

#include <string>

namespace box::config {

// Returns the text of schemas/project.json, with one key for each option of `run`.
std::string project_schema();

}  // namespace box::config
