#pragma once

#include <array>
#include <random>
#include <string>

namespace tessera::drivers {

/// Damages texts, in the same way on every run.
class Mutator {
 public:
  std::string mutant_of(std::string text) {
    for (std::size_t edits = 1 + below(3); edits > 0; --edits) edit(text);
    return text;
  }

 private:
  static constexpr auto awkward_words = std::to_array<std::string_view>(
      {"0", "-1", "1e999", "1e-999", "1d5", "0.5", "nan", "inf", "null", "[]", "{}", "\"\"",
       "2147483648", "999999999999999999", "9223372036854775807", "99999999999999999999"});

  std::size_t below(std::size_t end) { return random_() % end; }

  void edit(std::string& text) {
    const std::size_t at = below(text.size() + 1);
    const std::size_t kind = below(8);
    if (kind == 0)
      text.resize(at);
    else if (kind == 1)
      text.erase(at, 1 + below(8));
    else if (kind == 2)
      text.replace(at, 1, 1, static_cast<char>(below(256)));
    else if (kind == 3)
      text.insert(at, text.substr(below(text.size() + 1), 1 + below(20)));
    else
      replace_next_number(text, at);
  }

  /// This keeps the structure, and so reaches the checks behind it.
  void replace_next_number(std::string& text, std::size_t from) {
    const std::size_t first = std::min(text.find_first_of("0123456789", from), text.size());
    text.replace(first, text.find_first_not_of("0123456789.", first) - first,
                 below(2) == 0 ? std::to_string(below(10))
                               : std::string(awkward_words[below(awkward_words.size())]));
  }

  std::mt19937_64 random_;
};

}  // namespace tessera::drivers
