package config

import (
	"errors"
	"fmt"
	"math"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
)

// CheckAddr refuses what is not HOST:PORT.
func CheckAddr(addr string) error {
	_, port, err := net.SplitHostPort(addr)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return fmt.Errorf("%q is not HOST:PORT, such as %s", addr, DefaultAddr)
	}
	return nil
}

// CheckVaultName refuses a name that could not be one part of a URL's path.
func CheckVaultName(name string) error {
	if name == "" || name == "." || name == ".." || len(name) > 255 || !utf8.ValidString(name) ||
		strings.ContainsAny(name, `/\`) || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("%q cannot name a vault; use up to 255 bytes of text with no slashes", name)
	}
	return nil
}

func checkToken(token string) error {
	if strings.TrimSpace(token) != token || strings.ContainsFunc(token, unicode.IsControl) {
		return errors.New("a token cannot hold control characters, or start or end with a space")
	}
	return nil
}

func checkHost(host string) error {
	if u, err := url.Parse("http://" + host); err != nil || host == "" || u.Host != host || strings.Contains(host, "*") {
		return fmt.Errorf("%q is not a host, such as notes.example.com or notes.example.com:8443", host)
	}
	return nil
}

func checkOrigin(origin string) error {
	scheme, host, _ := strings.Cut(origin, "://")
	if scheme == "" || checkHost(host) != nil {
		return fmt.Errorf("%q is not an origin, such as app://obsidian.md or http://localhost:3000 (no path, no *)", origin)
	}
	return nil
}

// checkURL does not repeat the URL, which may hold a password.
func checkURL(base string) error {
	if u, err := url.Parse(base); err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return errors.New("not an http or https URL, such as http://127.0.0.1:11434/v1")
	}
	return nil
}

func checkGlob(glob string) error {
	if !doublestar.ValidatePattern(glob) {
		return fmt.Errorf("%q is not a glob; close its [ or {", glob)
	}
	return nil
}

func each(values []string, check func(string) error) error {
	for _, value := range values {
		if err := check(value); err != nil {
			return err
		}
	}
	return nil
}

// parseDuration reads Go's durations, and days.
func parseDuration(s string) (time.Duration, error) {
	d, err := time.ParseDuration(s)
	if days, ok := strings.CutSuffix(s, "d"); ok {
		var n uint64
		n, err = strconv.ParseUint(days, 10, 16)
		d = time.Duration(n) * 24 * time.Hour
	}
	if err != nil || d <= 0 {
		return 0, fmt.Errorf("%q is not a length of time, such as 30m, 12h or 90d", s)
	}
	return d, nil
}

func parseSize(s string) (int64, error) {
	number := strings.TrimRightFunc(s, unicode.IsLetter)
	unit := map[string]float64{
		"b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12,
		"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
	}[strings.ToLower(s[len(number):])]
	n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if size := n * unit; err == nil && size >= 1 && size < math.MaxInt64 {
		return int64(size), nil
	}
	return 0, fmt.Errorf("%q is not a size, such as 500MB or 2GiB", s)
}
