#let report = json(bytes(sys.inputs.report))
#let colour(name) = rgb("#" + report.colours.at(name))
#let chinese = if report.chinese_font == none { () } else { (report.chinese_font,) }
#let serif = if report.language == "zh" { (name: "Libertinus Serif", covers: "latin-in-cjk") } else { "Libertinus Serif" }

#set document(title: report.title)
#set text(font: (serif, ..chinese), lang: report.language, size: 10pt, fill: colour("ink"), hyphenate: false)
#set par(leading: if report.language == "zh" { 0.7em } else { 0.55em }, spacing: 0.8em)
#set page(
  paper: "a4",
  margin: (x: 19mm, top: 19mm, bottom: 18mm),
  header: context if here().page() > 1 {
    set text(8pt, fill: colour("soft"))
    let title = report.title.clusters()
    title.slice(0, calc.min(title.len(), 55)).join() + if title.len() > 55 { "…" }
  },
  footer: context {
    set text(8pt, fill: colour("soft"))
    let numbers = report.page_of.replace("{page}", str(here().page()))
    grid(columns: (1fr, auto), gutter: 1em, report.stamp, numbers.replace("{pages}", str(counter(page).final().first())))
  },
)
#set footnote.entry(separator: line(length: 22%, stroke: 0.4pt + colour("soft")), indent: 0pt, gap: 0.32em)
#show footnote.entry: set text(7.3pt, fill: colour("soft"))
#show footnote.entry: set par(leading: 0.38em)
#show footnote.entry: it => grid(columns: (1.7em, 1fr), ..counter(footnote).at(it.note.location()).map(str), it.note.body)
#set super(typographic: false, size: 0.66em)
#show super: set text(fill: colour("navy"))
#show heading.where(level: 1): it => block(
  above: 1.25em, below: 0.6em, width: 100%, inset: (bottom: 3.5pt), stroke: (bottom: 0.5pt + colour("navy")), sticky: true,
  text(11.5pt, fill: colour("navy"), it.body),
)
#show heading.where(level: 2): it => block(above: 1.2em, below: 0.6em, sticky: true, text(10pt, it.body))

// A name or an address has no spaces, and could not otherwise be broken.
#let breakable(words) = words.replace(regex("[!-~]{30,}"), found => found.text.clusters().chunks(10).map(array.join).join("\u{200b}"))

#let set-run(run) = {
  let words = breakable(run.text)
  if run.style == "note" [#footnote(breakable(report.footnotes.at(int(words) - 1)))#label("note-" + words)]
  else if run.style == "again" { footnote(label("note-" + words)) }
  else if run.style == "raised" { super(words) }
  else if run.style == "working" { link(label(words), super(words)) }
  else if run.style == "bold" { strong(words) }
  else if run.style == "italic" { emph(words) }
  else if run.style == "soft" { text(0.85em, fill: colour("soft"), words) }
  else if run.style == "code" { text(font: ("DejaVu Sans Mono", ..chinese), size: 0.82em, words) }
  else if run.style == "tag" {
    let tone = colour(run.tone)
    box(stroke: 0.5pt + tone, radius: 1.5pt, inset: (x: 2.5pt), outset: (y: 2pt), baseline: -0.6pt, text(6.8pt, weight: "bold", fill: tone, words))
  } else { words }
}
#let set-line(runs) = runs.map(set-run).join()

#let set-paragraph(item, leads-in: false) = {
  block(sticky: leads-in or item.notes != (), below: if item.notes == () { 0.8em } else { 0.55em }, set-line(item.line))
  if item.notes != () {
    set text(9.3pt)
    let cells = item.notes.map(((name, runs)) => (text(fill: colour("soft"), name), set-line(runs)))
    block(above: 0pt, below: 1.05em, inset: (left: 1em), grid(columns: (27mm, 1fr), column-gutter: 2mm, row-gutter: 0.55em, ..cells.flatten()))
  }
}

#let set-table(it) = {
  set text(if it.working == none { 9pt } else { 8pt })
  set par(leading: 0.45em)
  let body = table(
    columns: it.shares.map(share => share * 1fr),
    align: it.to_the_right.map(is-right => top + if is-right { right } else { left }),
    inset: (x: 4pt, y: if it.working == none { 3.4pt } else { 2.4pt }),
    stroke: (bottom: 0.35pt + colour("rule"), rest: none),
    fill: (_, row) => if row == 0 { colour("wash") },
    table.header(..it.columns.map(name => text(0.92em, weight: "bold", fill: colour("navy"), name))),
    ..it.rows.map(row => row.map(runs => table.cell(breakable: false, set-line(runs)))).flatten(),
  )
  let whole = block(breakable: it.rows.len() > 12 or it.rows.flatten().map(run => run.text.len()).sum(default: 0) > 900, body)
  if it.working == none { whole } else [#whole#label(it.working)]
}

#let set-chart(it) = {
  let unit = 172mm / it.width
  let at(x, y, body) = place(dx: x * unit, dy: y * unit, body)
  let caption(x, y, side, words) = at(
    x - if side == right { 200 } else if side == center { 100 } else { 0 }, y - 10,
    box(width: 200 * unit, height: 20 * unit, align(side + horizon, text(8pt, fill: colour("soft"), words))),
  )
  let polyline(points, stroke) = if points.len() > 1 {
    let scaled = points.map(point => point.map(value => value * unit))
    place(curve(stroke: stroke, curve.move(scaled.first()), ..scaled.slice(1).map(curve.line)))
  }
  block(width: 100%, height: it.height * unit, breakable: false, {
    for (y, name) in it.y_ticks {
      polyline(((it.left, y), (it.right, y)), 0.35pt + colour("rule"))
      caption(it.left - 6, y, right, name)
    }
    for (x, name) in it.x_ticks { caption(x, it.bottom + 12, center, name) }
    caption((it.left + it.right) / 2, it.bottom + 29, center, it.x_label)
    for (n, series) in it.lines.enumerate() {
      let paint = colour(report.line_colours.at(calc.rem(n, 4)))
      let stroke = if series.style == "threshold" { 0.6pt + colour("red") } else {
        (paint: paint, thickness: 1.2pt, dash: ("solid", "dashed", "dotted", "dash-dotted").at(calc.rem(n, 4)))
      }
      polyline(series.points, stroke)
      for (x, y) in series.dots { at(x - 2.5, y - 2.5, circle(radius: 2.5 * unit, fill: paint)) }
      polyline(((it.right + 14, series.key_y), (it.right + 40, series.key_y)), stroke)
      caption(it.right + 46, series.key_y, left, series.name)
    }
  })
}

#block(below: 0.85em, text(if report.title.len() > 60 { 15pt } else { 21pt }, weight: "bold", fill: colour("navy"), report.title))
#text(fill: colour("soft"), report.subtitle) \
#text(9pt, weight: "bold", fill: colour(report.stamp_tone), report.stamp)

#block(width: 100%, above: 1em, fill: colour("wash"), stroke: (left: 3pt + colour(report.tone)), inset: (x: 11pt, y: 9pt), {
  block(below: 0.7em, text(12.5pt, weight: "bold", tracking: 0.03em, fill: colour(report.tone), report.verdict))
  set-line(report.lead)
})

#for (n, it) in report.blocks.enumerate() {
  let is-above-a-table = report.blocks.at(n + 1, default: (type: none)).type == "table"
  if it.type == "heading" { heading(level: it.level, it.text) }
  else if it.type == "table" { set-table(it) }
  else if it.type == "chart" { set-chart(it) }
  else if it.style == "numbers" { enum(spacing: 0.62em, ..it.items.map(set-paragraph)) }
  else if it.style == "bullets" { list(spacing: 0.62em, ..it.items.map(set-paragraph)) }
  else {
    for (k, item) in it.items.enumerate(start: 1) { set-paragraph(item, leads-in: is-above-a-table and k == it.items.len()) }
  }
}
