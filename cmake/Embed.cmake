# Script behind box_embed(): writes FILES into OUTPUT as string literals.
set(entries "")
foreach(file IN LISTS FILES)
  file(RELATIVE_PATH path ${ROOT} ${file})
  file(SIZE ${file} size)
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "    {\"${path}\", {\"${bytes}\", ${size}}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"base/embedded.hpp\"
namespace box {
std::span<const EmbeddedFile> ${NAME}() {
  static constexpr EmbeddedFile files[] = {
${entries}  };
  return files;
}
}
")
