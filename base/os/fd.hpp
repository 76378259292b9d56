#pragma once

#include <string_view>
#include <utility>

namespace box {

// Owns a file descriptor, and closes it when destroyed. A closed Fd tests as false.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int number) : number_(number) {}
  Fd(Fd&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Fd& operator=(Fd&& other) noexcept;
  ~Fd() { close(); }

  // Returns a close-on-exec copy of a descriptor that someone else owns.
  static Fd duplicate(int number);

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }
  void close();

 private:
  int number_ = -1;
};

// Owns both ends of a pipe.
struct Pipe {
  Fd read;
  Fd write;
};

Pipe make_pipe();

bool is_plain_file(int fd);

// Returns the value of an integer option at SOL_SOCKET, or -1 if the descriptor is not a socket.
int socket_option(int socket, int option);

// Raises the limit as far as the system allows, since the usual 1,024 descriptors would not hold a
// gate's connections.
void raise_descriptor_limit();

// Blocks until all is written. Returns false, with errno set, on an error.
bool write_all(int fd, std::string_view bytes);

// Restores the blocking mode of stdin and stdout when destroyed, since our parent shares them.
class StdioModeRestorer {
 public:
  StdioModeRestorer();
  StdioModeRestorer(const StdioModeRestorer&) = delete;
  StdioModeRestorer& operator=(const StdioModeRestorer&) = delete;
  ~StdioModeRestorer();

 private:
  int input_flags_;
  int output_flags_;
};

// Opens /dev/null on any of 0, 1 and 2 that is closed, so that no file of ours takes its number.
void occupy_standard_descriptors();

}  // namespace box
