#include "audit/log_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/error.hpp"

namespace box::audit {
namespace {

constexpr size_t kReadBytes = size_t{16} << 10;
// Far above any record. A longer run of damage is handed on in pieces.
constexpr size_t kMaxLineBytes = size_t{16} << 20;

// Enough for ordering; the line is parsed when its turn comes.
std::string_view time_in(std::string_view line) {
  constexpr std::string_view kKey = R"("time":)";
  const size_t key = line.find(kKey);
  if (key == std::string_view::npos) return {};
  return cut(cut(line.substr(key + kKey.size(), 40), '"').second, '"').first;
}

}  // namespace

bool LogFile::advance() {
  size_t end = 0;
  while ((end = std::string_view(buffer_.data(), filled_).find('\n', next_)) == std::string::npos) {
    if (filled_ - next_ >= kMaxLineBytes) {
      buffer_[filled_ - 1] = '\n';
    } else if (!read_more()) {
      torn_ = filled_ > 0;
      filled_ = 0;
      std::string().swap(buffer_);
      return false;
    }
  }
  start_ = next_;
  size_ = end - start_;
  next_ = end + 1;
  ++line_number_;
  if (const std::string_view found = time_in(line().text); !found.empty()) time_ = found;
  return true;
}

bool LogFile::read_more() {
  buffer_.erase(0, next_);
  offset_ += next_;
  filled_ -= next_;
  next_ = start_ = size_ = 0;
  const size_t wanted = filled_ < kReadBytes / 2 ? kReadBytes - filled_ : filled_;
  buffer_.resize(filled_ + wanted + json::kPadding);
  if (buffer_.capacity() > 2 * buffer_.size()) buffer_.shrink_to_fit();
  const Fd file(::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  const auto from = static_cast<off_t>(offset_ + filled_);
  const ssize_t count = file ? ::pread(file.get(), &buffer_[filled_], wanted, from) : -1;
  if (count < 0) error_ = errno_text();
  if (count <= 0) return false;
  filled_ += count;
  return true;
}

}  // namespace box::audit
