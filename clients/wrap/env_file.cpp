#include "clients/wrap/env_file.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace box::clients {

EnvFile EnvFile::read(const std::string& typed, const Path& real, Reader reader) {
  const auto text = real.empty() ? std::nullopt : read_file(real);
  if (!text)
    throw UsageError(fmt::format("its file of variables {} can't be found from here", typed));
  EnvFile file;
  for (const std::string& whole : split(without_byte_order_mark(*text), '\n')) {
    std::string_view line = trim(whole);
    if (line.empty() || line.starts_with('#')) continue;
    if (reader == Reader::dotenv && line.starts_with("export ")) line.remove_prefix(7);
    const std::string name(trim(cut(line, '=').first));
    std::string_view value = cut(line, '=').second;
    if (name.empty() || !is_made_of(name, "_"))
      throw UsageError(fmt::format("its file {} has a line that is not KEY=VALUE", typed));
    if (reader == Reader::dotenv) {
      value = trim(value);
      value = value.find_first_of("\"'") == 0 ? cut(value.substr(1), value[0]).first
                                              : trim(value.substr(0, value.find(" #")));
    }
    if (contains(line, "=")) {
      file.values[name] = value;
    } else {
      file.passed.push_back(name);
    }
  }
  return file;
}

}  // namespace box::clients
