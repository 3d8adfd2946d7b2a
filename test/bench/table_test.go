package bench_test

import (
	"fmt"
	"io"
	"strings"
)

// figure is a line of the table. Its target is for the ratio to the baseline if it has one, and else for the value.
type figure struct {
	name, unit      string
	value, baseline float64
	// speedUp inverts the ratio, so that it says how many times faster Hamlet is.
	speedUp         bool
	atLeast, atMost float64
}

func (f figure) row() row {
	judged, unit := f.value, " "+f.unit
	var baseline, ratio, target, verdict string
	if f.baseline > 0 {
		judged, unit = f.value/f.baseline, "×"
		if f.speedUp {
			judged, unit = 1/judged, "× faster"
		}
		baseline = fmt.Sprintf("%.1f %s", f.baseline, f.unit)
		ratio = fmt.Sprintf("%.2f%s", judged, unit)
	}
	verdicts := map[bool]string{true: "met", false: "MISSED"}
	switch {
	case f.atLeast > 0:
		target, verdict = fmt.Sprint("≥ ", f.atLeast, unit), verdicts[judged >= f.atLeast]
	case f.atMost > 0:
		target, verdict = fmt.Sprint("≤ ", f.atMost, unit), verdicts[judged <= f.atMost]
	}
	return row{f.name, fmt.Sprintf("%.1f %s", f.value, f.unit), baseline, ratio, target, verdict}
}

// table prints each section as soon as it is complete, since a run takes minutes.
type table struct{ out io.Writer }

func (t table) section(heading, baseline string, figures ...figure) {
	fmt.Fprintf(t.out, "\n%s\n", heading)
	t.row(row{value: "Hamlet", baseline: baseline, ratio: "Ratio", target: "Target"})
	for _, f := range figures {
		t.row(f.row())
	}
}

type row struct{ name, value, baseline, ratio, target, verdict string }

func (t table) row(r row) {
	line := fmt.Sprintf("  %-42s %11s %11s %15s %13s  %s", r.name, r.value, r.baseline, r.ratio, r.target, r.verdict)
	fmt.Fprintln(t.out, strings.TrimRight(line, " "))
}
