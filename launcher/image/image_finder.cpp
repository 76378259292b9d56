#include "launcher/image/image_finder.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>

#include "base/os/console.hpp"

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/os/system.hpp"
#include "base/text/excerpt.hpp"
#include "base/text/terminal.hpp"
#include "launcher/backend.hpp"

namespace box::launcher {
namespace {

constexpr Milliseconds kProgressInterval{200};
constexpr size_t kProgressChunk = 8192;

}  // namespace

ImageFinder::ImageFinder(Loop& loop, const Engine& engine, const Spec& spec, OnFound on_found,
                         OnFailed on_failed)
    : loop_(loop),
      engine_(engine),
      spec_(spec),
      on_found_(std::move(on_found)),
      on_failed_(std::move(on_failed)),
      progress_timer_(loop, [this] {
        show_progress();
        progress_timer_.start(kProgressInterval);
      }) {
  inspect();
}

void ImageFinder::inspect() {
  inspection_.emplace(loop_, inspect_command(engine_, spec_.server.image), kQueryLimit,
                      [this](const Captured& answer) { on_inspected(answer); });
}

void ImageFinder::on_inspected(const Captured& answer) {
  std::optional<Image> image;
  try {
    image = read_inspection(answer);
    if (!image && builder_)
      throw Failure("the image " + spec_.server.image +
                    " was removed once made, or its source has changed; start the server again");
    if (!image) start_build();
  } catch (const Error& error) {
    on_failed_(error.what());
    return;
  }
  if (image) on_found_(*image);
}

void ImageFinder::start_build() {
  say(fmt::format(
      "the image for {} is missing, so this start will be slow. If your client gives up, the work "
      "goes on; start the server again in a few minutes",
      spec_.server.typed));
  // A file with no name, not a pipe: the builder can go on writing when we are gone.
  progress_ = nameless_file(state_folder());
  const Fd dependencies = nameless_file(state_folder());
  write_all(dependencies.get(), spec_.server.options.dependencies);
  ::lseek(dependencies.get(), 0, SEEK_SET);
  Command command{{running_executable(), kMissingImageCommand, spec_.server.typed, "--engine",
                   engine_.program()}};
  append(command.words, spec_.build_options);
  builder_.emplace(
      loop_, command, std::vector{dependencies.get(), Child::kNothing, progress_.get()},
      [this](int status) { on_built(status); }, Child::Session::own);
  progress_timer_.start(kProgressInterval);
}

void ImageFinder::show_progress() {
  std::array<char, kProgressChunk> chunk{};
  for (ssize_t count = 0;
       (count = ::pread(progress_.get(), chunk.data(), chunk.size(), progress_shown_)) > 0;) {
    progress_shown_ += count;
    const std::string text = printable_lines({chunk.data(), static_cast<size_t>(count)});
    write_stderr(text);
    last_progress_ += text;
    if (last_progress_.size() > kProgressChunk)
      last_progress_.erase(0, last_progress_.size() - kProgressChunk);
  }
}

void ImageFinder::on_built(int status) {
  progress_timer_.stop();
  show_progress();
  if (status == 0) {
    inspect();
  } else {
    // Its last message is its error.
    const size_t last = last_progress_.rfind("mcp-box: ");
    on_failed_(last_lines(
        last == std::string::npos ? last_progress_ : cut(last_progress_.substr(last), ' ').second));
  }
}

}  // namespace box::launcher
