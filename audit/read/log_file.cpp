#include "audit/read/log_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"

namespace box::audit {
namespace {

constexpr size_t kReadBytes = size_t{16} << 10;
// Far above any record. A longer run of damage is handed on in pieces.
constexpr size_t kMaxLineBytes = size_t{16} << 20;

// For the keys that lead each record. The line is parsed when its turn comes.
std::string_view text_after(std::string_view key, std::string_view line) {
  const size_t at = line.find(key);
  if (at == std::string_view::npos) return {};
  return cut(cut(line.substr(at + key.size(), 40), '"').second, '"').first;
}

}  // namespace

LogFile::LogFile(std::string path, uint64_t last_bytes) : path_(std::move(path)) {
  if (last_bytes == kWhole) return;
  std::error_code unreadable;
  const uint64_t size = std::filesystem::file_size(path_, unreadable);
  if (unreadable || size <= last_bytes) return;
  at_top_ = false;
  offset_ = size - last_bytes - 1;
  advance();  // Over the rest of a line.
  time_.clear();
}

std::string_view LogFile::event() const {
  return text_after(R"("event":)", line().text);
}

std::string last_line(const Path& log) {
  const Fd file(::open(log.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  const off_t size = ::lseek(file.get(), 0, SEEK_END);
  std::string tail(std::clamp<off_t>(size, 0, kReadBytes), '\0');
  const auto wanted = static_cast<ssize_t>(tail.size());
  if (::pread(file.get(), tail.data(), tail.size(), size - wanted) != wanted ||
      !tail.ends_with('\n'))
    return "";
  tail.pop_back();
  return tail.substr(tail.rfind('\n') + 1);
}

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
  if (const std::string_view found = text_after(R"("time":)", line().text); !found.empty())
    time_ = found;
  return true;
}

void LogFile::put_back() {
  offset_ += start_;
  filled_ = start_ = size_ = next_ = 0;
  --line_number_;
  std::string().swap(buffer_);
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
