package lookup

import (
	"cmp"
	"strings"
	"time"

	"github.com/syncd/syncd/engine/internal/env"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/scope"
	"github.com/syncd/syncd/engine/internal/settings"
	"github.com/syncd/syncd/engine/internal/when"
)

// A Day is where one day's note belongs, whether or not it is there.
type Day struct {
	Path     string
	Template string    // as the settings name it, or ""
	Time     time.Time // the day, at the present time of day
}

// Daily returns the day that date names, by the vault's settings as they are now.
func (l Lookup) Daily(e *env.Env, s *scope.Scope, date string) (Day, error) {
	now := e.Now()
	day, last, ok := when.Days(cmp.Or(strings.TrimSpace(date), "today"), now)
	if !ok || !day.Equal(last) {
		return Day{}, fault.Errorf(fault.CodeInvalidRequest, `%.80q is not one day; give today, yesterday, tomorrow, a date such as 2026-01-31, or "2 days ago"`, date)
	}
	daily, err := e.Settings.Daily()
	if err != nil {
		return Day{}, fault.BadSettings(err)
	}
	path := settings.DailyPath(daily, day)
	if !s.Has(path) {
		return Day{}, fault.Errorf(fault.CodeForbidden, "that day's note is outside what this token may touch; ask the vault's owner for one that has the daily notes' folder")
	}
	if err := l.CheckPath(path, false); err != nil {
		return Day{}, fault.Errorf(fault.CodeInvalidPath, "mend the folder or the format in the settings of daily notes: %v", err)
	}
	clock := time.Date(day.Year(), day.Month(), day.Day(), now.Hour(), now.Minute(), now.Second(), now.Nanosecond(), day.Location())
	return Day{Path: path, Template: daily.Template, Time: clock}, nil
}
