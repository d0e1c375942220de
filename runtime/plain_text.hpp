/// What editors and Fortran leave in text files.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace tessera::runtime {

constexpr std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xef\xbb\xbf";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

constexpr std::string_view trimmed(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

/// Whatever the locale.
inline std::string lower_case(std::string text) {
  for (char& letter : text)
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  return text;
}

/// As a name or a unit is compared.
inline std::string as_keyword(std::string_view text) {
  return lower_case(std::string(trimmed(text)));
}

/// Fortran's exponents start with a D, and those of three digits with their sign alone.
inline std::string with_c_exponent(std::string number) {
  const auto is_mantissa = [](char c) { return (c >= '0' && c <= '9') || c == '.'; };
  const auto end = std::find_if_not(std::find_if(number.begin(), number.end(), is_mantissa),
                                    number.end(), is_mantissa);
  if (end == number.end()) return number;
  if (*end == 'd' || *end == 'D')
    *end = 'e';
  else if ((*end == '+' || *end == '-') && number.end() - end == 4 &&
           std::find(number.begin(), end, '.') != end)
    number.insert(end, 'e');
  return number;
}

}  // namespace tessera::runtime
