#pragma once

#include <string>
#include <string_view>
#include <type_traits>

#include <fmt/format.h>

namespace halogrid {

/// With U+FFFD in place of control characters, line ends among them, and of what is not UTF-8.
std::string printable(std::string_view text);

/// XML, HTML or SVG. Only a pattern in the source can hold tags: every other text is escaped.
class Markup {
  template <class T>
  using Escaped = std::conditional_t<std::is_arithmetic_v<T>, T, std::string>;

 public:
  Markup() = default;

  template <class... Args>
  explicit Markup(fmt::format_string<Escaped<Args>...> pattern, const Args&... args)
      : text_(fmt::format(pattern, escape(args)...)) {}

  Markup& operator+=(const Markup& more) {
    text_ += more.text_;
    return *this;
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  static std::string escape(std::string_view text);
  static std::string escape(const Markup& markup) { return markup.text_; }
  template <class Number>
    requires std::is_arithmetic_v<Number>
  static Number escape(Number number) {
    return number;
  }

  std::string text_;
};

}  // namespace halogrid
