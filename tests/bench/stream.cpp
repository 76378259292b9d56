// bench-stream serve: on a loopback port that it prints, sends each client as many bytes as it
// asks. bench-stream IP PORT CONNECTIONS BYTES: asks, one connection after another, and prints each
// one's nanoseconds. It first resolves a name that it is given in place of an IP, by 127.0.0.1's
// DNS. bench-stream sink: reads its stdin, and prints the nanoseconds from its first byte to its
// end.

#include <arpa/inet.h>
#include <sys/socket.h>

#include <chrono>
#include <cstdio>
#include <vector>

#include "tests/bench/lines.hpp"

namespace {

sockaddr* general(sockaddr_in& address) {
  return reinterpret_cast<sockaddr*>(&address);
}

sockaddr_in loopback(uint16_t port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

// By hand, as a static glibc can't resolve. The name is one label.
in_addr resolve(const std::string& name) {
  std::string packet = std::string("\0\1\1\0\0\1\0\0\0\0\0\0", 12) +
                       static_cast<char>(name.size()) + name + std::string("\0\0\1\0\1", 5);
  sockaddr_in server = loopback(53);
  const int asking = socket(AF_INET, SOCK_DGRAM, 0);
  sendto(asking, packet.data(), packet.size(), 0, general(server), sizeof server);
  packet.resize(512);
  const ssize_t size = recv(asking, packet.data(), packet.size(), 0);
  in_addr address{};
  if (size > 4) std::memcpy(&address, &packet[size - 4], 4);
  return address;
}

int serve(std::vector<char>& buffer) {
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  if (bind(listener, general(address), size) != 0 || listen(listener, 64) != 0) return 1;
  getsockname(listener, general(address), &size);
  bench::write_stdout(std::to_string(ntohs(address.sin_port)) + "\n");
  for (int client = 0; (client = accept(listener, nullptr, nullptr)) >= 0; close(client)) {
    size_t wanted = 0;
    for (ssize_t count = recv(client, &wanted, sizeof wanted, MSG_WAITALL); count > 0 && wanted > 0;
         wanted -= count) {
      count = send(client, buffer.data(), std::min(wanted, buffer.size()), MSG_NOSIGNAL);
    }
  }
  return 1;
}

int sink(std::vector<char>& buffer) {
  if (read(STDIN_FILENO, buffer.data(), 1) != 1) return 1;
  const auto start = std::chrono::steady_clock::now();
  while (read(STDIN_FILENO, buffer.data(), buffer.size()) > 0) {
  }
  bench::write_stdout(
      std::to_string(std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count()));
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<char> buffer(size_t{256} << 10);
  if (argc == 2 && std::string_view(argv[1]) == "sink") return sink(buffer);
  if (argc < 5) return serve(buffer);
  sockaddr_in address = loopback(static_cast<uint16_t>(std::stoi(argv[2])));
  if (inet_pton(AF_INET, argv[1], &address.sin_addr) != 1) address.sin_addr = resolve(argv[1]);
  const size_t wanted = std::stoul(argv[4]);
  std::string report;
  for (size_t left = std::stoul(argv[3]); left > 0; --left) {
    const auto start = std::chrono::steady_clock::now();
    const int connection = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(connection, general(address), sizeof address) != 0) return 1;
    send(connection, &wanted, sizeof wanted, 0);
    size_t total = 0;
    for (ssize_t count = 0; (count = recv(connection, buffer.data(), buffer.size(), 0)) > 0;)
      total += count;
    close(connection);
    if (total != wanted) return 1;
    report +=
        std::to_string(std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count()) +
        " ";
  }
  bench::write_stdout(report);
}
