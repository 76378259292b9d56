#pragma once

#include <string_view>
#include <utility>

namespace box {

// The one owner of a file descriptor.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int number) : number_(number) {}
  Fd(Fd&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Fd& operator=(Fd&& other) noexcept;
  ~Fd() { close(); }

  // A close-on-exec copy of a descriptor that someone else owns.
  static Fd duplicate(int number);

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }
  void close();

 private:
  int number_ = -1;
};

struct Pipe {
  Fd read;
  Fd write;
};

Pipe make_pipe();

bool is_plain_file(int fd);

// A number at the socket's own level; -1 if it is no socket.
int socket_option(int socket, int option);

// As far as the system lets us: the usual 1,024 descriptors would not hold a gate's connections.
void raise_descriptor_limit();

// Blocks until all is written. False, with errno set, on an error.
bool write_all(int fd, std::string_view bytes);

// Puts back the mode of stdin and stdout, which the shell that started us shares.
class StdioModeGuard {
 public:
  StdioModeGuard();
  StdioModeGuard(const StdioModeGuard&) = delete;
  StdioModeGuard& operator=(const StdioModeGuard&) = delete;
  ~StdioModeGuard();

 private:
  int input_flags_;
  int output_flags_;
};

// Opens /dev/null on any of 0, 1 and 2 that is closed, so that no file of ours takes its number.
void occupy_standard_descriptors();

}  // namespace box
