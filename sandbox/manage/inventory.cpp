#include "sandbox/manage/inventory.hpp"

#include <algorithm>
#include <map>

#include "audit/events.hpp"
#include "audit/read/log_file.hpp"
#include "audit/read/record.hpp"
#include "audit/store.hpp"
#include "base/os/paths.hpp"
#include "config/package_record.hpp"
#include "history/store.hpp"

namespace box::sandbox {
namespace {

struct ImageUse {
  std::string time;
  std::string server;
};

// Returns the last use of each image's id. It reads only each log's first launch and last record.
std::map<std::string, ImageUse> last_uses() {
  const audit::Store store(state_folder());
  std::map<std::string, ImageUse> uses;
  audit::Record record;
  for (const std::string& id : store.ids()) {
    ImageUse use;
    std::string image;
    for (audit::LogFile log(store.path_of(id)); image.empty() && log.advance();) {
      const bool is_launch = log.event() == audit::event::kLaunch;
      if ((!is_launch && log.line_number() > 1) || !record.read(log.line())) continue;
      (is_launch ? image : use.server) = record[is_launch ? "image" : "server"].text();
      use.time = log.time();
    }
    const json::PaddedString last(audit::last_line(store.path_of(id)));
    if (record.read(last.view())) use.time = record["time"].text();
    if (store.is_live(id)) use.time = format_timestamp(wall_time());
    if (!image.empty() && use.time > uses[image].time) uses[image] = use;
  }
  return uses;
}

// A server fills its own folders, so this follows no link, and passes over what it can't read.
uint64_t bytes_in(const Path& top) {
  namespace fs = std::filesystem;
  uint64_t bytes = 0;
  for (std::vector<Path> folders{top}; !folders.empty();) {
    std::error_code error;
    fs::directory_iterator entry(folders.back(), error);
    for (folders.pop_back(); !error && entry != fs::directory_iterator(); entry.increment(error)) {
      std::error_code gone;
      const fs::file_status status = entry->symlink_status(gone);
      if (is_directory(status)) folders.push_back(entry->path());
      const uint64_t size = is_regular_file(status) ? entry->file_size(gone) : 0;
      bytes += gone ? 0 : size;
    }
  }
  return bytes;
}

}  // namespace

std::vector<BuiltImage> built_images(launcher::Backend& backend) {
  std::map<std::string, ImageUse> uses = last_uses();
  std::map<std::string, std::string> servers;
  for (const std::string& name : profiles::built_in_names())
    servers[profiles::Server::named(name).image] = name;
  for (const config::PackageRecord& package : config::PackageRecord::all())
    servers[package.image] = package.server;
  std::vector<BuiltImage> images;
  for (const std::string& name : backend.images()) {
    const auto image = backend.find_image(name);
    if (!image) continue;
    const ImageUse& use = uses[image->id];
    images.push_back({name, servers.contains(name) ? servers[name] : use.server, image->version,
                      image->size, parse_timestamp(use.time)});
  }
  std::ranges::sort(images, {}, &BuiltImage::name);
  return images;
}

std::vector<DiskUse> disk_use() {
  std::vector<DiskUse> all{{"logs", audit::Store(state_folder()).folder()},
                           {"data", state_folder() / "data"},
                           {"history", history::Store::folder()},
                           {"workspaces", data_folder() / "workspaces"}};
  for (DiskUse& use : all) use.bytes = bytes_in(use.folder);
  return all;
}

}  // namespace box::sandbox
