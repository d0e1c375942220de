#pragma once

#include <cstdio>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace tessera::drivers {

enum class Format { table, json, csv };

/// One run's results. JSON and CSV carry all of it.
using Record = nlohmann::ordered_json;

struct Column {
  std::string title;
  int width;
  std::function<std::string(const Record&)> text;

  /// A column that formats one field, named by a JSON pointer, and shows "-" for null.
  static Column of(std::string title, int width, const std::string& field,
                   const std::string& number_format = "{}");
  static Column percentage(std::string title, const std::string& field);
  /// PASSED, FAILED, SINGULAR or SIMULATED.
  static Column verdict();
};

/// Prints records as they come.
class Table {
 public:
  Table(Format format, std::vector<Column> columns, std::FILE* stream = stdout)
      : format_(format), columns_(std::move(columns)), stream_(stream) {}

  /// A line for people, which the other formats leave out.
  void remark(const std::string& text) const;
  /// In teraflops. Says nothing if neither path took any.
  void remark_on_emulation(double emulated, double rejected) const;
  void print(const Record& record);

 private:
  void print_line(const std::string& line) const;
  void print_row(const Record& record) const;
  void print_csv(const Record& record) const;

  Format format_;
  std::vector<Column> columns_;
  std::FILE* stream_;
  bool has_header_ = false;
};

}  // namespace tessera::drivers
