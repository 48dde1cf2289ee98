#include "io/markup.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace halogrid {
namespace {

TEST(Markup, EscapesTextButNotMarkup) {
  const Markup inner("<b>{}</b>", "<&>");
  EXPECT_EQ(Markup(R"(<p id="{}">{}{}</p>)", "\"'", inner, 3).text(),
            R"(<p id="&#34;&#39;"><b>&#60;&#38;&#62;</b>3</p>)");
}

TEST(Printable, KeepsLettersAndReplacesTheRest) {
  EXPECT_EQ(printable("Žluť °C"), "Žluť °C");
  EXPECT_EQ(printable("a\n\x7f\xc2\x9b\xffz"), "a\uFFFD\uFFFD\uFFFD\uFFFDz");
}

RC_GTEST_PROP(Markup, NoTextMakesATag, (const std::string& text)) {
  RC_ASSERT(Markup("{}", text).text().find_first_of("<>\"'\x1b\n") == std::string::npos);
}

}  // namespace
}  // namespace halogrid
