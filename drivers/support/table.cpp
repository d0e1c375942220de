#include "drivers/support/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <regex>
#include <system_error>

namespace tessera::drivers {
namespace {

std::string csv_cell(const Record& value) {
  if (!value.is_string()) return value.dump() == "null" ? "" : value.dump();
  auto text = value.get<std::string>();
  // A spreadsheet would take it for a formula.
  if (text.find_first_of("=+-@\t") == 0) text.insert(text.begin(), '\'');
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  return '"' + std::regex_replace(text, std::regex("\""), "\"\"") + '"';
}

}  // namespace

Column Column::of(std::string title, int width, const std::string& field,
                  const std::string& number_format) {
  return {std::move(title), width, [=](const Record& record) -> std::string {
            const Record& value = record.at(Record::json_pointer(field));
            if (value.is_number_float())
              return fmt::format(fmt::runtime(number_format), value.get<double>());
            if (value.is_null()) return "-";
            return value.is_string() ? value.get<std::string>() : value.dump();
          }};
}

Column Column::percentage(std::string title, const std::string& field) {
  return {std::move(title), 8, [field](const Record& record) {
            const Record& share = record.at(Record::json_pointer(field));
            return share.is_null() ? "-" : fmt::format("{:.0f}%", 100 * share.get<double>());
          }};
}

Column Column::verdict() {
  return {"check", 9, [](const Record& record) {
            if (record.value("singular", false)) return "SINGULAR";
            if (!record.value("simulated", Record()).is_null()) return "SIMULATED";
            if (record["passed"].is_null()) return "-";
            return record["passed"].get<bool>() ? "PASSED" : "FAILED";
          }};
}

void Table::print_line(const std::string& line) const {
  if (std::fputs((line + '\n').c_str(), stream_) < 0 || std::fflush(stream_) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write the results");
}

void Table::remark(const std::string& text) const {
  if (format_ == Format::table) print_line(text);
}

void Table::remark_on_emulation(double emulated, double rejected) const {
  if (emulated + rejected > 0)
    remark(
        fmt::format("Emulation did {:.3g} TFLOP on 8-bit integers, and its guard rejected {:.3g}.",
                    emulated, rejected));
}

void Table::print(const Record& record) {
  if (format_ == Format::json) print_line(record.dump());
  if (format_ == Format::csv) print_csv(record);
  if (format_ == Format::table) print_row(record);
  has_header_ = true;
}

void Table::print_row(const Record& record) const {
  std::string header;
  std::string row;
  for (const Column& column : columns_) {
    header += fmt::format("{:>{}}  ", column.title, column.width);
    row += fmt::format("{:>{}}  ", column.text(record), column.width);
  }
  if (!has_header_) print_line(header.substr(0, header.size() - 2));
  print_line(row.substr(0, row.size() - 2));
}

void Table::print_csv(const Record& record) const {
  std::vector<std::string> names;
  std::vector<std::string> cells;
  for (const Record flat = record.flatten(); const auto& [pointer, value] : flat.items()) {
    names.push_back(pointer.substr(1));
    std::replace(names.back().begin(), names.back().end(), '/', '_');
    cells.push_back(csv_cell(value));
  }
  if (!has_header_) print_line(fmt::format("{}", fmt::join(names, ",")));
  print_line(fmt::format("{}", fmt::join(cells, ",")));
}

}  // namespace tessera::drivers
