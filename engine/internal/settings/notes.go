package settings

import (
	"cmp"
	"strings"
	"time"

	"github.com/syncd/syncd/engine/internal/moment"
	"github.com/syncd/syncd/engine/internal/name"
)

// DailySettings say where daily notes are, and how a new one starts.
//
//syncd:public
type DailySettings struct {
	Folder   string `json:"folder"`   // "" is the top of the vault
	Format   string `json:"format"`   // of a note's name, in Moment.js's tokens; "" is "YYYY-MM-DD"
	Template string `json:"template"` // a note's path; "" starts empty
}

// TemplateSettings say where templates are, and how they write dates.
//
//syncd:public
type TemplateSettings struct {
	Folder     string `json:"folder"`     // "" is "Templates"
	DateFormat string `json:"dateFormat"` // of {{date}}; "" is "YYYY-MM-DD"
	TimeFormat string `json:"timeFormat"` // of {{time}}; "" is "HH:mm"
}

// Vault is where one vault's settings come from. Those that Obsidian has a file
// for are that file's, and the others are the ones given here.
type Vault struct {
	Dir              string
	DefaultDaily     DailySettings
	DefaultTemplates TemplateSettings
}

// Daily returns the settings of daily notes.
func (v Vault) Daily() (s DailySettings, err error) {
	found, err := Read(v.Dir, "daily-notes.json", &s)
	if !found {
		s = v.DefaultDaily
	}
	s.Folder, s.Template = trimPath(s.Folder), trimPath(s.Template)
	return s, err
}

// Templates returns the settings of templates. Where none names a folder, it is Templater's.
func (v Vault) Templates() (s TemplateSettings, err error) {
	found, err := Read(v.Dir, "templates.json", &s)
	if !found {
		s = v.DefaultTemplates
	}
	var templater struct {
		Folder string `json:"templates_folder"`
	}
	if s.Folder == "" && err == nil {
		_, err = Read(v.Dir, "plugins/templater-obsidian/data.json", &templater)
	}
	s.Folder = trimPath(cmp.Or(s.Folder, templater.Folder, "Templates"))
	return s, err
}

// trimPath takes a path as people type one into a setting.
func trimPath(typed string) string {
	return strings.Trim(strings.TrimPrefix(strings.TrimSpace(typed)+"/", "./"), "/")
}

// DailyPath returns where a day's note belongs. The format may add folders of its own.
// It is no method, since DailySettings is public and its methods would be too.
func DailyPath(s DailySettings, day time.Time) string {
	file := strings.Trim(moment.Format(day, cmp.Or(strings.TrimSpace(s.Format), "YYYY-MM-DD")), "/ ")
	if !name.IsNote(file) {
		file += ".md"
	}
	return name.Join(s.Folder, file)
}
