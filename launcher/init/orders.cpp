#include "launcher/init/orders.hpp"

#include "launcher/init/system.hpp"

namespace box::init {

void read_orders(int from, void* into, size_t size) {
  for (size_t done = 0; done < size;) {
    errno = EPIPE;
    const ssize_t count = read(from, static_cast<char*>(into) + done, size - done);
    if (count <= 0) die("receive the server's command");
    done += count;
  }
}

Orders::Orders(int from, Header header)
    : size_(header.size), entries_(std::make_unique<char[]>(size_t{size_} + 1)) {
  read_orders(from, entries_.get(), size_);
}

std::vector<char*> Orders::list(Tag tag) const {
  std::vector<char*> texts;
  for (char* entry = entries_.get(); entry < entries_.get() + size_; entry += strlen(entry) + 1) {
    if (*entry == static_cast<char>(tag)) texts.push_back(entry + 1);
  }
  return texts;
}

}  // namespace box::init
