package web

import (
	"cmp"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/input"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

const insightsPath = "/c/{community}/insights"

func (s *site) insightRoutes() {
	s.page(insightsPath, s.insightsPage)
	s.form(insightsPath+"/{id}/dismiss", s.insightsPage, keepListPosition(
		rpcAction(s.insights.CloseGap, "The gap is dismissed.", insightsPath),
	))
	s.form(insightsPath+"/{id}/answer", s.insightsPage, keepListPosition(func(v *visit) (outcome, error) {
		if input.IsBlank(v.r.PostForm.Get("solution")) {
			return outcome{}, apierr.Invalid("solution", "is required")
		}
		topic, err := submit(v, s.threads.CreateTopic)
		if err != nil {
			return outcome{}, err
		}
		_, _ = submit(v, s.insights.CloseGap) // If this fails, the gap closes once its answer is found.
		return outcome{Next: v.fillPath(insightsPath), Notice: succeeded("Answered: %s", topic.GetTitle())}, nil
	}))
}

// period is a choice of how far back the page looks.
type period struct{ Label, Since string }

func (s *site) insightsPage(v *visit) error {
	insights, err := fetch(v, s.insights.GetInsights)
	if err != nil {
		return err
	}
	daysAgo := func(days int) string { return time.Now().UTC().AddDate(0, 0, -days).Format(time.DateOnly) }
	asCount := func(n int32) string { return fmt.Sprint(n) }
	weeks := insights.GetWeeks()
	categories, err := v.categories()
	return render(v, "insights", "Insights", struct {
		*searchv1.Insights
		TimeToAnswer string
		Periods      []period
		Charts       []chart
		Categories   []*communityv1.Category
	}{
		insights,
		timeToAnswer(insights.GetMedianSecondsToAnswer()),
		[]period{{"7 days", daysAgo(7)}, {"30 days", daysAgo(30)}, {"90 days", ""}, {"A year", daysAgo(365)}},
		[]chart{
			newChart("Questions", weeks, func(w *searchv1.Week) (int32, string) { return w.GetQuestions(), asCount(w.GetQuestions()) }),
			newChart("Deflected", weeks, func(w *searchv1.Week) (int32, string) { return w.GetDeflected(), asCount(w.GetDeflected()) }),
			newChart("Median time to answer", weeks, func(w *searchv1.Week) (int32, string) {
				return w.GetMedianSecondsToAnswer().GetValue(), timeToAnswer(w.GetMedianSecondsToAnswer())
			}),
		},
		categories,
	}, err)
}

func timeToAnswer(seconds *wrapperspb.Int32Value) string {
	switch wait := time.Duration(seconds.GetValue()) * time.Second; {
	case seconds == nil:
		return "none yet"
	case wait < time.Minute:
		return fmt.Sprintf("%.0f s", wait.Seconds())
	case wait < 2*time.Hour:
		return fmt.Sprintf("%.0f min", wait.Minutes())
	case wait < 48*time.Hour:
		return fmt.Sprintf("%.0f h", wait.Hours())
	default:
		return fmt.Sprintf("%.0f days", wait.Hours()/24)
	}
}

// chart has a bar for each week.
type chart struct {
	Title string
	Bars  []bar
	// Tallest is the label of the tallest bar, and First and Last are the dates of the outer ones.
	Tallest, First, Last string
}

// bar has its top and height in hundredths of the chart's height.
type bar struct {
	Week, Label string
	Top, Height float64
}

func newChart(title string, weeks []*searchv1.Week, measure func(*searchv1.Week) (value int32, label string)) chart {
	c := chart{Title: title}
	var most int32
	for _, week := range weeks {
		if value, label := measure(week); value > most {
			most, c.Tallest = value, label
		}
	}
	for _, week := range weeks {
		value, label := measure(week)
		height := 100 * float64(value) / float64(max(most, 1))
		c.Last = week.GetStart().AsTime().Format("2 Jan 2006")
		c.First = cmp.Or(c.First, c.Last)
		c.Bars = append(c.Bars, bar{Week: c.Last, Label: label, Top: 100 - height, Height: height})
	}
	return c
}
