package report

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

// The chart's geometry, in pixels.
const (
	chartWidth          = 920
	plotLeft, plotRight = 400, 800
	plotTop, rowHeight  = 64, 38
)

// The chart paints its own background, since a page's theme need not be the browser's.
const chartStyle = `
text { font: 13px system-ui, sans-serif; fill: #1f2328 }
.page { fill: #fff } .faint { fill: #59636e; font-size: 12px } .grid { stroke: #d1d9e0 }
.ahead { fill: #54a0f0 } .behind { fill: #e8913a }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc } .page { fill: #0d1117 } .faint { fill: #9198a1 } .grid { stroke: #3d444d }
  .ahead { fill: #2f74d0 } .behind { fill: #b8641a }
}`

// Chart returns an SVG with a bar for each ratio of the first table. The axis is logarithmic, and to the right
// is always better.
func (r Results) Chart() string {
	rows := slices.DeleteFunc(slices.Clone(r.Rows), func(row Row) bool { return row.Table != "" || row.Ratio == 0 })
	axis, bottom := axisFor(rows), plotTop+rowHeight*len(rows)
	var svg drawing
	svg.add(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" role="img">`, chartWidth, bottom+28+18*len(r.Caveats))
	svg.add(`<title>Onceward's ratio to what it is compared with, for each measure</title><style>%s</style>`, chartStyle)
	svg.add(`<rect class="page" width="100%%" height="100%%" rx="6"/>`)
	svg.text(16, 24, "", "Onceward beside each comparison: further right is better")
	svg.text(16, 43, "faint", "A bar to the left of 1× is orange. Times and sizes are drawn inverted.")
	for power := axis.low; power <= axis.high; power++ {
		x := axis.x(math.Exp2(power))
		svg.add(`<path class="grid" d="M%.1f %dV%d"/>`, x, plotTop-6, bottom)
		svg.add(`<text class="faint" x="%.1f" y="%d" text-anchor="middle">%s</text>`, x, bottom+16, tick(power))
	}
	for i, row := range rows {
		svg.bar(axis, row, plotTop+i*rowHeight)
	}
	for i, caveat := range r.Caveats {
		svg.text(16, bottom+36+18*i, "faint", caveat)
	}
	svg.add(`</svg>`)
	return svg.String()
}

func tick(power float64) string {
	if power < 0 {
		return "1/" + Number(math.Exp2(-power))
	}
	return Number(math.Exp2(power)) + "×"
}

type drawing struct{ strings.Builder }

func (d *drawing) add(format string, args ...any) { _, _ = fmt.Fprintf(d, format+"\n", args...) }

func (d *drawing) text(x, y int, class, text string) {
	d.add(`<text class="%s" x="%d" y="%d">%s</text>`, class, x, y, html.EscapeString(text))
}

func (d *drawing) bar(a axis, row Row, y int) {
	d.text(16, y+12, "", row.Measure)
	d.text(16, y+27, "faint", "beside "+row.Beside.Label)
	class := "ahead"
	if row.advantage(row.Ratio) < 1 {
		class = "behind"
	}
	even, end := a.x(1), a.x(row.advantage(row.Ratio))
	d.add(`<rect class="%s" x="%.1f" y="%d" width="%.1f" height="16"/>`, class, min(even, end), y+7, max(math.Abs(end-even), 1))
	d.text(plotRight+10, y+20, "", row.ratio(row.Ratio))
}

// advantage turns a ratio so that more is better.
func (r Row) advantage(ratio float64) float64 {
	if r.LessIsBetter {
		return 1 / ratio
	}
	return ratio
}

// axis runs between two powers of two.
type axis struct{ low, high float64 }

func axisFor(rows []Row) axis {
	a := axis{-1, 1}
	for _, row := range rows {
		power := math.Log2(row.advantage(row.Ratio))
		a = axis{min(a.low, math.Floor(power)), max(a.high, math.Ceil(power))}
	}
	return a
}

func (a axis) x(ratio float64) float64 {
	return plotLeft + (plotRight-plotLeft)*(math.Log2(ratio)-a.low)/(a.high-a.low)
}
