// The report on A4 pages. Its content is the blocks of dtengine/export/report/blocks.py.

#import "drawing.typ": draw, fonts
#let (title, subtitle, sections) = json(bytes(sys.inputs.content))
#let (ink, muted, rule, accent, bad) = ("#1b2130", "#5f6b82", "#e1e4ea", "#1c7859", "#c0362c").map(rgb)
#let upright-room = (width: 507pt, height: 640pt)
// A picture that would be smaller than the first gets a page turned sideways.
#let (least-zoom, full-zoom) = (0.52, 0.7)

#set document(title: title)
#set text(font: fonts, size: 9.5pt, fill: ink, top-edge: 0.95em, bottom-edge: -0.25em)
#set par(leading: 0.2em, spacing: 6pt)
#set strong(delta: 200)
#set page(paper: "a4", margin: 44pt, footer: context text(7.5pt, muted, grid(
  columns: (1fr, auto), gutter: 2em, title, counter(page).display("1 of 1", both: true),
)))
#show heading: set text(13.5pt, accent, weight: 600)
#show heading: set block(above: 16pt, below: 6pt)

// Typst lets a word that is longer than its line stick out. Here such a word may break anywhere.
#let wrapping(body) = layout(room => {
  show regex("\S{6,}"): word => context {
    let fits = measure(word).width <= room.width + 0.1pt
    if fits { word } else { word.text.clusters().join(box()) }
  }
  body
})

#let paragraph(it) = (
  plain: body => block(body),
  headline: body => block(above: 14pt, text(15pt, accent, strong(body))),
  lead: body => block(text(11.5pt, strong(body))),
  warning: body => block(width: 100%, inset: 8pt, radius: 6pt, fill: bad.transparentize(90%), body),
  caption: body => block(above: 12pt, sticky: true, strong(body)),
  note: body => block(text(8.5pt, muted, body)),
).at(it.look)(wrapping(it.text))

#let tiles(it) = block(spacing: 10pt, grid(
  columns: (1fr,) * it.figures.len(),
  gutter: 8pt,
  ..it.figures.enumerate().map(((place, (value, caption))) => {
    let (fill, colour) = if place == 0 { (rgb("#e2f3ec"), accent) } else { (rgb("#f5f6f8"), ink) }
    block(width: 100%, height: 62pt, inset: (x: 10pt, y: 8pt), radius: 6pt, fill: fill, layout(room => {
      let shrink = calc.min(1, room.width / (measure(text(19pt, strong(value))).width + 1pt))
      stack(spacing: 2pt, text(19pt * shrink, colour, strong(value)), text(8pt, muted, caption))
    }))
  }),
))

#let cell(it) = {
  let body = if it.lines != () {
    let line((name, rest)) = pad(left: 1em, wrapping(h(-1em) + [#strong(name) #rest]))
    stack(spacing: 0.2em, ..it.lines.map(line))
  } else if it.bar != none {
    let bar = rect(width: it.bar * 100%, height: 6pt, radius: 1.5pt, fill: accent)
    grid(columns: (30pt, 1fr), gutter: 4pt, align: (right, horizon), it.text, bar)
  } else {
    wrapping(if it.is_strong { strong(it.text) } else { it.text })
  }
  let shade = if it.is_bad { bad } else { accent }
  let fill = if it.shade > 0 { shade.transparentize(100% - 40% * it.shade) }
  table.cell(fill: fill, breakable: false, body)
}

#let figures(it) = block(spacing: 8pt, text(8.5pt, table(
  columns: it.headings.map(each => each.width * 1fr),
  align: it.headings.map(each => if each.is_figure { right } else { left }),
  inset: 4pt,
  stroke: (_, _) => (bottom: 0.6pt + rule),
  table.header(..it.headings.map(each => text(muted, wrapping(each.text)))),
  ..it.cells.flatten().map(cell),
)))

#let picture(it, room) = {
  let zoom = calc.min(full-zoom, room.width.pt() / it.width, room.height.pt() / it.height)
  align(center, draw(it, zoom))
}

#let section(it, fit: none) = {
  if it.title != "" { heading(it.title) }
  for each in it.blocks {
    (Paragraph: paragraph, Tiles: tiles, Grid: figures, Drawing: fit).at(each.kind)(each)
  }
}

#block(text(22pt, strong(wrapping(title))))
#paragraph((look: "note", text: subtitle))
#for each in sections {
  let drawing = each.blocks.find(block => block.kind == "Drawing")
  if drawing == none {
    section(each)
  } else if drawing.width * least-zoom * 1pt > upright-room.width {
    page(flipped: true, section(each, fit: it => block(height: 1fr, layout(room => picture(it, room)))))
  } else {
    block(breakable: false, above: 16pt, section(each, fit: it => picture(it, upright-room)))
  }
}
#if "\u{fffd}" in sys.inputs.content {
  let why = "stands for a letter that no font had on the computer that made this file."
  paragraph((look: "note", text: "\u{fffd} " + why + " The HTML report keeps every letter."))
}
