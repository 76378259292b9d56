// A damaged log, through every view of it.

#include <sys/mman.h>

#include "audit/read/tail.hpp"
#include "audit/read/verify.hpp"
#include "audit/view/html_page.hpp"
#include "audit/view/query.hpp"
#include "audit/view/text_view.hpp"
#include "base/text/terminal.hpp"
#include "tests/fuzz/support.hpp"

namespace box::fuzz {

void run(std::string_view input) {
  const Fd file(memfd_create("log", MFD_CLOEXEC));
  require(write_all(file.get(), input), "the input is stored");
  const std::string path = "/proc/self/fd/" + std::to_string(file.get());

  audit::Summary summary;
  audit::TextView view(input.size() % 200, false);
  audit::HtmlPage page([](std::string_view /*piece*/) {});
  const auto on_rows = [&](const std::vector<audit::Row>& rows) {
    for (const audit::Row& row : rows) page.add(row);
    const std::string text = view.render(rows);
    for (std::string_view rest = text; !rest.empty();) {
      const char32_t character = take_character(rest);
      require(character == '\n' || !is_always_escaped(character),
              "a terminal only displays what was logged");
    }
  };
  audit::Query query(
      {},
      {.verbose = input.size() % 2 == 0,
       .every_event = input.size() % 3 == 0,
       .keeps_records = true},
      {.on_rows = on_rows, .summary = &summary, .warn = [](const std::string& /*text*/) {}});
  audit::Reader reader(query);
  reader.add(path);
  reader.add(path, input.size() / 2);
  reader.read();
  query.flush(audit::Timeline::kWaitForNone);
  page.finish(summary.tables());
  audit::TailFinder({path}).window(100);
  audit::verify(path, "");
}

}  // namespace box::fuzz
