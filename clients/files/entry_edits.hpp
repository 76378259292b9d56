#pragma once

#include <functional>
#include <string>
#include <vector>

#include "clients/files/client_entry.hpp"

namespace box::clients {

// Collects changes to the entries of one client file. A ClientFile is parsed again after each
// change, so every entry is changed in a small document that holds only that entry. The cost is
// then linear in the size of the file.
class EntryEdits {
 public:
  using Edit = std::function<void(ClientFile&)>;

  // The file must outlive this object.
  explicit EntryEdits(const ClientFile& file);

  // Calls `edit` with a document that has the entry under its usual keys, and keeps the result. If
  // `edit` throws, nothing is kept. Each entry may be changed once.
  void change(const ClientEntry& entry, const Edit& edit);

  // Returns the whole file with all the changes.
  std::string text() const;

 private:
  // Holds a range of the file's bytes, and what replaces it.
  struct Piece {
    size_t begin = 0;
    size_t end = 0;
    std::string replacement;
  };

  std::vector<Piece> change_braced(const Strings& key_path, const Value& entry,
                                   const Edit& edit) const;
  std::vector<Piece> change_table(const std::vector<const Value*>& tables, const Edit& edit) const;
  void add_statements(const Value& value, std::vector<Piece>& pieces) const;
  Piece lines_around(size_t begin, size_t end) const;
  std::string_view original(const Piece& piece) const;

  const ClientFile& file_;
  std::string separator_;  // This is a TOML comment line that no file holds.
  std::vector<Piece> changed_;
};

}  // namespace box::clients
