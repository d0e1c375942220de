#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <istream>
#include <tessera/matrix_view.hpp>

#include "drivers/support/errors.hpp"
#include "runtime/plain_text.hpp"

namespace tessera::drivers {

/// A text file as lines of words. Its errors name the line.
class Lines {
 public:
  explicit Lines(std::istream& in) : in_(in) {}

  /// Moves to the next line that is not blank. Returns false at the end of the file.
  bool next() {
    while (in_.getline(buffer_.data(), std::ssize(buffer_)) || !in_.eof()) {
      ++number_;
      if (in_.fail()) fail("the line is longer than {} characters", buffer_.size() - 1);
      rest_ = {buffer_.data(), static_cast<std::size_t>(in_.gcount() - (in_.eof() ? 0 : 1))};
      if (number_ == 1) rest_ = runtime::without_byte_order_mark(rest_);
      skip_spaces();
      if (!rest_.empty()) return true;
    }
    return false;
  }

  bool next_data() {
    while (next())
      if (!rest_.starts_with('%')) return true;
    return false;
  }

  /// The next word, in lower case.
  const std::string& word(std::string_view what) {
    if (rest_.empty()) fail("the line ends before {}", what);
    word_.assign(rest_.begin(), std::find_if(rest_.begin(), rest_.end(), is_space));
    rest_.remove_prefix(word_.size());
    skip_spaces();
    word_ = runtime::lower_case(std::move(word_));
    return word_;
  }

  template <class Number>
  Number number(std::string_view what) {
    Number value{};
    // Nearly all are written plainly, and need no copy.
    if (const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
        error == std::errc{} && (end == rest_.end() || is_space(*end))) {
      rest_ = {end, rest_.end()};
      skip_spaces();
      return value;
    }
    std::errc error = convert(word(what), value);
    if (error == std::errc::invalid_argument)
      error = convert(runtime::with_c_exponent(word_), value);
    if (error == std::errc::result_out_of_range) fail("{:?} is out of range", shown());
    if (error != std::errc{}) fail("expected {}, not {:?}", what, shown());
    return value;
  }

  std::string one_of(std::string_view what, std::initializer_list<std::string_view> words) {
    if (std::find(words.begin(), words.end(), word(what)) == words.end())
      fail("expected {} ({}), not {:?}", what, fmt::join(words, ", "), shown());
    return word_;
  }

  void expect_end() {
    if (rest_.empty() || rest_.starts_with('%')) return;
    word("");
    fail("unexpected {:?} at the end of the line", shown());
  }

  template <class... Arguments>
  [[noreturn]] void fail(fmt::format_string<Arguments...> message, Arguments&&... arguments) const {
    refuse("line {}: {}", std::max<Index>(number_, 1),
           fmt::format(message, std::forward<Arguments>(arguments)...));
  }

 private:
  template <class Number>
  static std::errc convert(const std::string& text, Number& value) {
    std::string_view digits = text;
    if (digits.starts_with('+') && !digits.starts_with("+-")) digits.remove_prefix(1);
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (end != digits.end()) return std::errc::invalid_argument;
    if (std::is_integral_v<Number> || error != std::errc::result_out_of_range) return error;
    // What underflows is zero.
    value = 0;
    return std::isfinite(std::strtod(text.c_str(), nullptr)) ? std::errc{} : error;
  }

  static bool is_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }
  void skip_spaces() {
    while (!rest_.empty() && is_space(rest_.front())) rest_.remove_prefix(1);
  }
  [[nodiscard]] std::string shown() const { return word_.substr(0, 40); }

  std::istream& in_;
  std::array<char, 65536> buffer_{};
  std::string_view rest_;
  std::string word_;
  Index number_ = 0;
};

}  // namespace tessera::drivers
