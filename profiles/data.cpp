#include "profiles/data.hpp"

namespace box::profiles {

Files files_under(std::string_view folder) {
  Files files;
  for (const EmbeddedFile& file : profile_files()) {
    if (file.path.starts_with(folder)) files.emplace(file.path.substr(folder.size()), file.bytes);
  }
  return files;
}

std::string take_file(Files& files, const std::string& path) {
  auto file = files.extract(path);
  return file ? std::move(file.mapped()) : "";
}

}  // namespace box::profiles
