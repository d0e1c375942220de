#pragma once

#include <span>

#include "drivers/compare/entrant.hpp"

namespace tessera::drivers {

/// A comparison as one HTML page that needs no other file.
class Page {
 public:
  Page(const std::string& title, const std::string& machine, std::vector<Column> columns);

  /// One problem's entrants, best first, with their records.
  void add_ranking(const std::string& heading, std::span<const Entrant> entrants,
                   std::span<const Record> records);

  [[nodiscard]] const std::string& html() const { return html_; }

 private:
  std::string table(std::span<const Record> records) const;
  std::string gantt(const Timeline& timeline, double span);

  std::vector<Column> columns_;
  std::map<std::string, std::size_t> colours_;
  std::string html_;
};

}  // namespace tessera::drivers
