#include "audit/write/writer.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <atomic>

#include "audit/events.hpp"
#include "base/error.hpp"
#include "base/os/system.hpp"
#include "base/text/digest.hpp"

namespace box::audit {
namespace {

constexpr Milliseconds kSyncDelay{500};
constexpr size_t kMaxUnwrittenBytes = size_t{16} << 20;

}  // namespace

struct Writer::File {
  Fd fd;
  // Lasting: after a failed sync, what was written before may be gone.
  std::atomic<int> sync_error = 0;

  void sync() {
    if (!sync_to_disk(fd.get())) sync_error = errno;
    check_still_there();
  }

  // Writes to a removed file succeed, and are lost.
  void check_still_there() {
    if (is_unlinked(fd.get())) sync_error = ENOENT;
  }
};

Writer::Writer(Loop& loop, Path path, std::string sandbox, bool sync_calls)
    : loop_(loop),
      path_(std::move(path)),
      sandbox_(std::move(sandbox)),
      sync_calls_(sync_calls),
      file_(std::make_shared<File>()),

      sync_timer_(loop, [this] { sync_in_background(); }) {
  head_.fill('0');
  make_private_folder(path_.parent_path());
  file_->fd = open_file(path_, O_WRONLY | O_CREAT | O_EXCL | O_APPEND);
  if (::flock(file_->fd.get(), LOCK_EX) != 0) fail_with_errno("lock " + path_.string());
  // The file's name must last too.
  if (sync_calls) sync_to_disk(open_file(path_.parent_path(), O_RDONLY).get());
}

Writer::~Writer() {
  flush();
  ::flock(file_->fd.get(), LOCK_UN);
  // Other sandboxes may share the loop, and must not wait for this one's disk.
  const Job last_sync(
      loop_, [file = std::move(file_)] { file->sync(); }, [] {});
}

uint64_t Writer::append(std::string_view event, std::string_view members) {
  if (unwritten_.size() > kMaxUnwrittenBytes && flush()) {
    ++dropped_;
    return next_seq_;
  }
  if (stamp_.empty()) {
    stamp_.append(R"(,"time":")").append(format_timestamp(wall_time()));
    stamp_.append(R"(","sandbox":")").append(sandbox_).append(R"(","event":")");
  }
  owes_sync_ = owes_sync_ || (sync_calls_ && event == event::kCall);
  owes_check_ =
      owes_check_ || event == event::kCall || event == event::kEgress || event == event::kHttp;
  const size_t start = unwritten_.size();
  (unwritten_ += R"({"v":)").append_number(kFormatVersion);
  (unwritten_ += R"(,"seq":)").append_number(next_seq_);
  (((unwritten_ += stamp_) += event) += R"(",)") += members;
  ((unwritten_ += R"(,"prev":")") += head()) += R"("})";
  head_ = sha256(unwritten_.view().substr(start));
  unwritten_ += '\n';
  return next_seq_++;
}

std::optional<std::string> Writer::flush() {
  stamp_.clear();
  int error = 0;
  while (!unwritten_.empty() && error == 0) {
    if (!sync_timer_.running()) sync_timer_.start(kSyncDelay);
    const ssize_t count = ::write(file_->fd.get(), unwritten_.view().data(), unwritten_.size());
    if (count >= 0) {
      unwritten_.remove_prefix(count);
    } else if (errno != EINTR) {
      error = errno;
    }
  }
  const char* fix = "make room for it";
  if (error == 0) {
    if (std::exchange(owes_check_, false)) file_->check_still_there();
    if (std::exchange(owes_sync_, false)) file_->sync();
    error = file_->sync_error;
    fix = "restart the server for a new one";
  }
  if (error == 0) return std::nullopt;
  return fmt::format("the audit log {} can't be written ({}); {}", path_.string(),
                     errno_text(error), fix);
}

void Writer::sync_in_background() {
  if (sync_) {
    sync_timer_.start(kSyncDelay);
    return;
  }
  const Callback work = [file = file_] { file->sync(); };
  sync_.emplace(loop_, work, [this] { sync_.reset(); });
}

}  // namespace box::audit
