#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <istream>
#include <tessera/matrix_view.hpp>

#include "drivers/support/errors.hpp"
#include "runtime/plain_text.hpp"

namespace tessera::drivers {

template <class... Arguments>
[[noreturn]] void refuse_line(Index line, fmt::format_string<Arguments...> message,
                              Arguments&&... arguments) {
  refuse("line {}: {}", std::max<Index>(line, 1),
         fmt::format(message, std::forward<Arguments>(arguments)...));
}

constexpr std::size_t longest_line = 65535;

/// Deals out a text file in whole lines.
class LineSource {
 public:
  explicit LineSource(std::istream& in) : in_(in) {}

  [[nodiscard]] Index lines_taken() const { return lines_taken_; }

  /// Takes so many bytes and the rest of their last line. Returns false at the end of the file.
  bool take(std::string& text, std::size_t bytes) {
    text.resize(bytes);
    text.resize(in_.read(text.data(), std::ssize(text)).gcount());
    for (char letter = 0; !text.empty() && text.back() != '\n' &&
                          text.size() <= bytes + longest_line && in_.get(letter);)
      text += letter;
    if (in_.bad()) refuse("the file cannot be read to its end");
    if (text.empty()) return false;
    // The last line may lack its end.
    lines_taken_ += 1 + std::count(text.begin(), text.end() - 1, '\n');
    return true;
  }

 private:
  std::istream& in_;
  Index lines_taken_ = 0;
};

/// Part of a file as lines of words. Its errors name the line.
class Lines {
 public:
  Lines(std::string_view text, Index lines_before) : unread_(text), number_(lines_before) {}

  [[nodiscard]] Index line() const { return number_; }

  /// Moves to the next line that is not blank. Returns false at the end of the text.
  bool next() {
    while (!unread_.empty()) {
      ++number_;
      rest_ = unread_.substr(0, unread_.find('\n'));
      unread_.remove_prefix(std::min(rest_.size() + 1, unread_.size()));
      if (rest_.size() > longest_line) fail("the line is longer than {} characters", longest_line);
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
    refuse_line(number_, message, std::forward<Arguments>(arguments)...);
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

  std::string_view unread_;
  std::string_view rest_;
  std::string word_;
  Index number_;
};

}  // namespace tessera::drivers
