#pragma once

#include <string>

namespace box::config {

// Returns the text that schemas/project.json should have. That is the file as the build embedded
// it, with its options and limits taken anew from the code. The rest of the file is edited by hand.
std::string project_schema();

}  // namespace box::config
