"""Write the sample paper that ships with the app: python docs/tools/sample.py"""

from pathlib import Path

from reportlab.lib.enums import TA_CENTER, TA_JUSTIFY
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Frame, FrameBreak, NextPageTemplate, PageTemplate, Paragraph, Table

TARGET = Path(__file__).parents[2] / "notebook_core" / "library" / "speed-of-light.pdf"
TITLE = "Measuring the Speed of Light"
TEXT = """
# Abstract
We review how the speed of light was measured between 1676 and 1983. Astronomers first showed that it is finite,
mechanical shutters brought the measurement down to Earth, and microwaves and lasers made it one of the best known
numbers in physics. We find that each large gain in accuracy came from a new method rather than from refining an old
one. In the end the measurement outran the unit of length, and the speed was fixed by definition at 299,792,458 metres
per second.

# 1 Introduction
For most of history nobody could say whether light takes any time to travel. Galileo described a test in 1638, in
which two observers on distant hills uncover lanterns in reply to each other. The test could not succeed, because
light crosses a mile in about five millionths of a second and a person needs about a fifth of a second to react.

Every later method escapes this difficulty in one of three ways. It uses a very long path, it divides time very finely,
or it avoids timing a journey at all and multiplies a frequency by a wavelength. This review takes the three in turn.

# 2 Evidence from the sky
Ole Rømer gave the first evidence that light has a finite speed in 1676, while working at the Paris Observatory. He
timed the eclipses of Io, a moon of Jupiter, and found that they came late when the Earth was far from Jupiter and
early when it was near. He estimated that light takes about 22 minutes to cross the orbit of the Earth. The modern
figure is a little under 17 minutes.

James Bradley confirmed the result in 1729 by a wholly different route. He saw that stars shift by about 20 seconds of
arc over the year, and explained this aberration by the motion of the Earth through the arriving light. From the
angle he concluded that sunlight reaches us in a little over eight minutes.

Both methods share one weakness. They give the speed in terms of the size of the orbit of the Earth, which was poorly
known at the time.

# 3 Wheels and mirrors
In 1849 Hippolyte Fizeau measured the speed of light by sending a beam between the teeth of a spinning wheel to a
mirror 8,633 metres away. The wheel had 720 teeth, and at 12.6 turns a second the returning light was blocked by the
next tooth. The path ran across Paris, from Suresnes to Montmartre. His result was about five percent too high, mainly
because the eye cannot judge the moment of darkness precisely.

Léon Foucault replaced the wheel with a rotating mirror. While the light travels out and back the mirror turns a
little, and the returning image is displaced by an amount that can be read with a microscope. The apparatus fitted
inside a laboratory, and in 1862 it gave 298,000 kilometres per second. Twelve years earlier he had used it to show
that light is slower in water than in air, as the wave theory required.

Albert Michelson refined the rotating mirror for half a century. His best known series ended in 1926 and used a path
of 35 kilometres between Mount Wilson and Mount San Antonio in California. Its main limitation was the air itself,
whose temperature and pressure along the path could only be estimated.

# 4 Frequency times wavelength
Maxwell's theory implies that radio waves and light travel at the same speed. Louis Essen exploited this at the
National Physical Laboratory by finding the resonant frequencies of a metal cavity of known size. His value of 1950
was 16 kilometres per second above the figure then accepted, and it was doubted until other methods agreed with it.

In 1972 a group led by Kenneth Evenson at the National Bureau of Standards in Boulder measured both the frequency
and the wavelength of a helium-neon laser stabilised on methane. Their uncertainty was about one metre per second, a
hundred times smaller than that of the best earlier result. Most of what remained came from the definition of the
metre, which then rested on a spectral line of krypton.

# 5 Results
Table 1 lists the terrestrial measurements discussed above. The error fell from thousands of kilometres per second to
a few metres per second in 123 years.

TABLE

# 6 Conclusion
Once the speed of light could be measured better than the metre could be realised, further measurement had no purpose.
In 1983 the General Conference on Weights and Measures defined the metre as the distance that light travels in a vacuum
in 1/299,792,458 of a second. The speed of light is therefore exact, and an experiment that once measured it now
measures a length.
"""
RESULTS = [
    ["Year", "Author", "Method", "km/s"],
    ["1849", "Fizeau", "Toothed wheel", "315,000"],
    ["1862", "Foucault", "Rotating mirror", "298,000"],
    ["1926", "Michelson", "Rotating mirror", "299,796"],
    ["1950", "Essen", "Cavity", "299,792.5"],
    ["1972", "Evenson", "Laser", "299,792.456"],
]


def number_page(canvas: Canvas, document: BaseDocTemplate) -> None:
    canvas.setFont("Times-Roman", 10)
    canvas.drawCentredString(A4[0] / 2, 40, str(document.page))


def columns(height: float) -> list[Frame]:
    return [Frame(left, 64, 238, height) for left in (54, 303)]


def main() -> None:
    body = ParagraphStyle("body", fontName="Times-Roman", fontSize=11.5, leading=15, alignment=TA_JUSTIFY, spaceAfter=7)
    heading = ParagraphStyle("heading", body, fontName="Times-Bold", fontSize=13.5, spaceBefore=8, keepWithNext=1)
    centred = ParagraphStyle("centred", body, alignment=TA_CENTER)
    title = ParagraphStyle("title", centred, fontName="Times-Bold", fontSize=21, leading=28)
    story = [Paragraph(TITLE, title), Paragraph("<i>A sample paper for Research Notebook</i>", centred)]
    story += [NextPageTemplate("rest"), FrameBreak()]
    for block in TEXT.strip().split("\n\n"):
        if block.startswith("# "):
            name, _, block = block[2:].partition("\n")
            story.append(Paragraph(name, heading))
        if block == "TABLE":
            rules = [("LINEABOVE", (0, 0), (-1, 1), 0.5, "black"), ("LINEBELOW", (0, -1), (-1, -1), 0.5, "black")]
            story.append(Table(RESULTS, style=[("FONT", (0, 0), (-1, -1), "Times-Roman", 9.5), *rules], spaceAfter=6))
            block = "Table 1: Measurements of the speed of light."
        story.append(Paragraph(block, body))
    first = PageTemplate("first", [Frame(54, 715, 487, 75), *columns(645)], onPage=number_page)
    rest = PageTemplate("rest", columns(715), onPage=number_page)
    options = {"pagesize": A4, "title": TITLE, "author": "", "subject": "", "creator": "", "invariant": True}
    BaseDocTemplate(str(TARGET), pageTemplates=[first, rest], **options).build(story)


if __name__ == "__main__":
    main()
