package config

import "github.com/syncd/syncd/engine"

// Notes are the settings of daily notes and templates, for a vault whose .obsidian
// folder has none. A table that the file leaves out is nil.
type Notes struct {
	Daily *struct {
		Folder   string `toml:"folder"`
		Format   string `toml:"format"`
		Template string `toml:"template"`
	} `toml:"daily"`
	Templates *struct {
		Folder     string `toml:"folder"`
		DateFormat string `toml:"date_format"`
		TimeFormat string `toml:"time_format"`
	} `toml:"templates"`
}

// NotesOf returns the settings for the vault at dir: its own tables, else those for every vault.
func (c Config) NotesOf(dir string) (daily engine.DailySettings, templates engine.TemplateSettings) {
	apply := func(n Notes) {
		if n.Daily != nil {
			daily = engine.DailySettings(*n.Daily)
		}
		if n.Templates != nil {
			templates = engine.TemplateSettings(*n.Templates)
		}
	}
	apply(c.Notes)
	for _, v := range c.Vaults {
		if engine.RealPath(v.Path) == engine.RealPath(dir) {
			apply(v.Notes)
		}
	}
	return daily, templates
}
