// Package config reads the daemon's settings. Every setting that it returns is
// valid, and one that is not is refused with the line or variable that set it.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/adrg/xdg"

	"github.com/syncd/syncd/engine"
)

// DefaultAddr is where the daemon listens unless told otherwise.
const DefaultAddr = "127.0.0.1:7437"

// Config is all that a daemon can be told.
type Config struct {
	Addr  string
	State string // the state directory
	File  string // the config file that was read, or ""

	ReadOnly, Poll  bool
	AllowRemote     bool // listen beyond loopback without TLS
	TLSCert, TLSKey string
	Token           string   // the owner's; "" keeps one in the state directory
	Hosts, Origins  []string // accepted besides the daemon's own

	Vaults     []Vault
	Notes      Notes // for every vault
	Retention  engine.Retention
	Embedding  engine.Embedding
	StaleAfter time.Duration // when a silent holder of a reservation is stale; 0 is the default
}

// Vault is a folder to serve. Name defaults to the folder's.
type Vault struct {
	Name  string     `toml:"name" json:"name"`
	Path  string     `toml:"path" json:"path"`
	Notes `json:"-"` // only the config file gives them
}

// Load returns the defaults, overridden by the config file and then by SYNCD_*
// variables. Without a file's name it reads $SYNCD_CONFIG, or else
// [DefaultFile] if that exists.
func Load(file string, getenv func(string) string) (Config, error) {
	cfg := Config{Addr: DefaultAddr, State: filepath.Join(baseDir(getenv("XDG_STATE_HOME"), xdg.StateHome), "syncd")}
	named := cmp.Or(file, getenv("SYNCD_CONFIG"))
	file, err := filepath.Abs(cmp.Or(named, DefaultFile(getenv)))
	if err != nil {
		return Config{}, err
	}
	switch data, err := os.ReadFile(file); {
	case err == nil:
		cfg.File = file
		if err := cfg.applyFile(data); err != nil {
			return Config{}, err
		}
	case named != "" || !errors.Is(err, fs.ErrNotExist):
		return Config{}, fmt.Errorf("cannot read the config file: %w", err)
	}
	if err := cfg.applyEnv(getenv); err != nil {
		return Config{}, err
	}
	return cfg, nil
}

// DefaultFile is where the config file is looked for.
func DefaultFile(getenv func(string) string) string {
	return filepath.Join(baseDir(getenv("XDG_CONFIG_HOME"), xdg.ConfigHome), "syncd", "config.toml")
}

// baseDir ignores a relative setting, as the XDG specification asks.
func baseDir(set, system string) string {
	if filepath.IsAbs(set) {
		return set
	}
	return system
}

func (c *Config) applyEnv(getenv func(string) string) error {
	for _, v := range []struct {
		name string
		set  func(string) error
	}{
		{"SYNCD_ADDR", text(&c.Addr, CheckAddr)},
		{"SYNCD_STATE", text(&c.State, nil)},
		{"SYNCD_TOKEN", text(&c.Token, checkToken)},
		{"SYNCD_READ_ONLY", flag(&c.ReadOnly)},
		{"SYNCD_POLL", flag(&c.Poll)},
		{"SYNCD_ALLOW_REMOTE", flag(&c.AllowRemote)},
		{"SYNCD_TLS_CERT", text(&c.TLSCert, nil)},
		{"SYNCD_TLS_KEY", text(&c.TLSKey, nil)},
		{"SYNCD_HOSTS", list(&c.Hosts, checkHost)},
		{"SYNCD_ORIGINS", list(&c.Origins, checkOrigin)},
		{"SYNCD_EMBED_URL", text(&c.Embedding.URL, checkURL)},
		{"SYNCD_EMBED_MODEL", text(&c.Embedding.Model, nil)},
		{"SYNCD_EMBED_KEY", text(&c.Embedding.Key, nil)},
		{"SYNCD_EMBED_QUERY_PREFIX", text(&c.Embedding.QueryPrefix, nil)},
		{"SYNCD_EMBED_PASSAGE_PREFIX", text(&c.Embedding.PassagePrefix, nil)},
		{"SYNCD_RERANK_URL", text(&c.Embedding.RerankURL, checkURL)},
		{"SYNCD_RERANK_MODEL", text(&c.Embedding.RerankModel, nil)},
	} {
		if value := getenv(v.name); value != "" {
			if err := v.set(value); err != nil {
				return fmt.Errorf("%s: %w", v.name, err)
			}
		}
	}
	return nil
}

func text(to *string, check func(string) error) func(string) error {
	return func(value string) error {
		*to = value
		if check == nil {
			return nil
		}
		return check(value)
	}
}

func flag(to *bool) func(string) error {
	return func(value string) (err error) {
		if *to, err = strconv.ParseBool(value); err != nil {
			return fmt.Errorf("%q is not true or false", value)
		}
		return nil
	}
}

func list(to *[]string, check func(string) error) func(string) error {
	return func(value string) error {
		*to = strings.Fields(strings.ReplaceAll(value, ",", " "))
		return each(*to, check)
	}
}
