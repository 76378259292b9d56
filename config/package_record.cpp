#include "config/package_record.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/json/tree.hpp"
#include "base/os/paths.hpp"
#include "base/text/digest.hpp"
#include "config/run_options.hpp"

namespace box::config {
namespace {

Path package_records_folder() {
  return state_folder() / "builds";
}

constexpr std::string_view kPackageRecordEnding = ".image";

Path record_file_for(const std::string& image) {
  return package_records_folder() / sha256_hex(image).substr(0, 32).append(kPackageRecordEnding);
}

}  // namespace

std::vector<PackageRecord> PackageRecord::all() {
  std::vector<PackageRecord> records;
  std::error_code none_yet;
  for (const auto& entry :
       std::filesystem::directory_iterator(package_records_folder(), none_yet)) {
    if (entry.path().extension() != kPackageRecordEnding) continue;
    const json::Tree stored = json::parse_tree(read_file(entry.path()).value_or(""));
    if (json::at(stored, "/v") != 1) continue;
    PackageRecord& record = records.emplace_back(
        PackageRecord{json::text_at(stored, "/image"), json::text_at(stored, "/server")});
    for (const Option& option : kRun.all()) {
      for (const std::string& value :
           json::texts_at(stored, "/options/" + std::string(option.name)))
        record.options.add(option, value);
    }
  }
  std::ranges::sort(records, {},
                    [](const PackageRecord& each) { return each.server + each.image; });
  return records;
}

void PackageRecord::save() const {
  json::OrderedTree stored{{"v", 1}, {"image", image}, {"server", server}};
  for (const Options::Given& given : options.given())
    stored["options"][std::string(given.option.name)].push_back(given.option.anchored(given.value));
  make_private_folder(package_records_folder());
  replace_file(record_file_for(image), json::serialize(stored) + "\n");
}

bool PackageRecord::is_saved() const {
  return exists(status_of(record_file_for(image)));
}

}  // namespace box::config
