#include <array>

#include "report/colour.hpp"
#include "report/document.hpp"

namespace halogrid::report {
namespace {

/// The colours of series are Okabe and Ito's, which colour-blind readers can tell apart.
Markup style() {
  return Markup(R"(
body {{ font: 15px/1.45 system-ui, sans-serif; color: #1c2430; background: white;
       max-width: 1100px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }}
h1 {{ font-size: 1.6em }}
h2 {{ border-top: 2px solid #1c2430; padding-top: .6em; margin-top: 1.8em }}
h3 {{ border-top: 1px solid #d5dae1; padding-top: .7em; margin-top: 1.5em; font-size: 1.2em }}
mark {{ font-size: 14px; padding: .15em .6em; border-radius: 1em; vertical-align: middle }}
.good {{ background: #d7f0df; color: #14532d }}
.pending {{ background: #fdf0c8; color: #6b4a00 }}
.bad {{ background: #fbdcd7; color: #8c1d0f }}
dl {{ display: grid; grid-template-columns: minmax(6.5em, max-content) 1fr; gap: .2em 1em }}
dt, th, summary, .keys {{ color: #566273 }}
dd {{ margin: 0 }}
summary {{ cursor: pointer }}
.scroll {{ overflow: auto; max-height: 40em; margin: .5em 0 1em }}
table {{ border-collapse: collapse; font-variant-numeric: tabular-nums; overflow-wrap: normal }}
caption {{ text-align: left; font-weight: 600; padding: .4em 0 }}
th, td {{ text-align: left; padding: .2em 1.2em .2em 0; border-bottom: 1px solid #e6e9ee }}
.figures {{ display: grid; gap: 1.2em 2em; margin: 1em 0;
           grid-template-columns: repeat(auto-fill, minmax(min(100%, 420px), 1fr)) }}
figure {{ margin: 0; break-inside: avoid }}
figure.wide {{ grid-column: 1 / -1 }}
figcaption {{ font-weight: 600; margin-bottom: .3em }}
.keys span {{ display: inline-block; margin-right: 1.2em; font-size: 13px }}
.keys i {{ display: inline-block; width: .9em; height: .9em; margin-right: .4em;
          background: currentColor; print-color-adjust: exact }}
.keys i.bound {{ width: 1.4em; height: .3em; background: none; border-top: 2px dashed }}
svg {{ display: block; max-width: 100%; height: auto; font-size: 13px; fill: #566273 }}
svg image {{ image-rendering: pixelated }}
svg .rule {{ stroke: #e6e9ee }}
svg .frame {{ stroke: #8b95a3; fill: none }}
svg .line {{ stroke: currentColor; stroke-width: 2; fill: none; stroke-linejoin: round }}
svg .area {{ fill: currentColor }}
svg .line.bound {{ stroke-dasharray: 6 4; stroke-width: 1.5 }}
.bound {{ color: #1c2430 }} .band {{ color: #bcd9ec }} .fault {{ color: #d55e00 }}
.obstacle {{ color: {0} }} .not-finite {{ color: {1} }}
.s0 {{ color: #0072b2 }} .s1 {{ color: #e69f00 }} .s2 {{ color: #009e73 }} .s3 {{ color: #cc79a7 }}
.s4 {{ color: #56b4e9 }} .s5 {{ color: #d55e00 }} .s6 {{ color: #f0e442 }} .s7 {{ color: #999999 }}
)",
                to_hex(obstacle_colour), to_hex(not_finite_colour));
}

Markup show(const Table& table, const std::string& caption) {
  Markup head;
  for (const std::string& column : table.columns) head += Markup("<th>{}</th>", column);
  Markup body;
  for (const std::vector<std::string>& row : table.rows) {
    Markup cells;
    for (const std::string& cell : row) cells += Markup("<td>{}</td>", cell);
    body += Markup("<tr>{}</tr>\n", cells);
  }
  return Markup(
      "<div "
      "class=\"scroll\"><table>{}<thead><tr>{}</tr></thead><tbody>\n{}</tbody></table></div>\n",
      caption.empty() ? Markup() : Markup("<caption>{}</caption>", caption), head, body);
}

Markup show(const Figure& figure) {
  Markup keys;
  for (const Key& key : figure.keys)
    keys += Markup(R"(<span><i class="{}"></i>{}</span>)", key.style, key.meaning);
  return Markup(
      "<figure class=\"{}\"><figcaption>{}</figcaption>\n{}<div class=\"keys\">{}</div></figure>\n",
      figure.is_wide ? "wide" : "narrow", figure.caption, figure.drawing, keys);
}

Markup show(const Section& section) {
  constexpr std::array moods{"good", "pending", "bad"};
  const Markup status =
      section.status.empty()
          ? Markup()
          : Markup(R"( <mark class="{}">{}</mark>)",
                   moods.at(static_cast<std::size_t>(section.mood)), section.status);
  Markup facts;
  for (const Fact& fact : section.facts)
    facts += Markup("<dt>{}</dt><dd>{}</dd>\n", fact.name, fact.value);
  Markup body("<h{0}>{1}{2}</h{0}>\n<dl>\n{3}</dl>\n", section.is_part ? 3 : 2, section.title,
              status, facts);
  for (const Table& table : section.tables) body += show(table, table.title);
  Markup figures;
  for (const Figure& figure : section.figures) figures += show(figure);
  if (!section.figures.empty()) body += Markup("<div class=\"figures\">\n{}</div>\n", figures);
  for (const Table& table : section.details)
    body += Markup("<details><summary>{}</summary>{}</details>\n", table.title, show(table, ""));
  return Markup("<section>\n{}</section>\n", body);
}

}  // namespace

std::string page_start() {
  return "<!DOCTYPE html>\n"
         "<!-- halogrid report replaces this page when asked for one of the same name, unless this "
         "line is changed. -->\n";
}

std::string to_html(const Document& document) {
  Markup sections;
  for (const Section& section : document.sections) sections += show(section);
  const Markup page(R"(<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<h1>{0}</h1>
{2}</body>
</html>
)",
                    document.title, style(), sections);
  return page_start() + page.text();
}

}  // namespace halogrid::report
