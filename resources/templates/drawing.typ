// Paints the shapes of dtengine/export/pictures/shapes.py.

#let fonts = json(bytes(sys.inputs.fonts))

#let paint(shape, unit) = {
  let at(point) = point.map(each => each * unit)
  if shape.kind == "Group" {
    for each in shape.shapes { paint(each, unit) }
  } else if shape.kind == "Box" {
    place(dx: shape.x * unit, dy: shape.y * unit, rect(
      width: shape.width * unit,
      height: shape.height * unit,
      radius: shape.radius * unit,
      fill: rgb(shape.fill).transparentize(100% - shape.opacity * 100%),
      stroke: if shape.stroke != none { unit + rgb(shape.stroke) },
    ))
  } else if shape.kind == "Curve" {
    let (start, ..rest) = shape.bezier.map(at)
    let stroke = shape.thickness * unit + rgb(shape.stroke)
    place(curve(stroke: stroke, curve.move(start), curve.cubic(..rest), curve.line(at(shape.end))))
  } else {
    // Aligned in a box far wider than any line, so that it never wraps.
    let (side, share) = (start: (left, 0), middle: (center, 0.5), end: (right, 1)).at(shape.anchor)
    let room = 20000 * unit
    set text(size: shape.size * unit, weight: shape.weight, fill: rgb(shape.fill), top-edge: "baseline")
    place(dx: shape.x * unit - share * room, dy: shape.y * unit, box(width: room, align(side, shape.text)))
  }
}

#let draw(drawing, zoom) = block(width: drawing.width * zoom * 1pt, height: drawing.height * zoom * 1pt, {
  set align(top + left)
  set text(bottom-edge: "baseline")
  for shape in drawing.shapes { paint(shape, zoom * 1pt) }
})
