// A drawing on a page of its own size.

#import "drawing.typ": draw, fonts
#let (drawing, zoom) = json(bytes(sys.inputs.content))
#set document(title: drawing.title)
#set page(width: auto, height: auto, margin: 0pt)
#set text(font: fonts)
#draw(drawing, zoom)
