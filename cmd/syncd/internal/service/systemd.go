package service

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
)

const unitName = "syncd.service"

// KillMode=mixed lets the daemon finish its writes alone on SIGTERM. With no
// start limit, a disk that is late at login does not leave the service failed.
const unitFormat = `[Unit]
Description=syncd: search, history and safe edits for Markdown vaults
StartLimitIntervalSec=0

[Service]
Type=exec
ExecStart=%s
Restart=on-failure
RestartSec=5
KillMode=mixed
NoNewPrivileges=yes
SyslogIdentifier=syncd

[Install]
WantedBy=default.target
`

type systemd struct{ Host }

func (s systemd) file() string {
	return filepath.Join(cmp.Or(s.ConfigHome, filepath.Join(s.Home, ".config")), "systemd", "user", unitName)
}

func (systemd) logs() string { return "journalctl --user -u syncd" }

func (systemd) definition(argv []string) (string, error) {
	// systemd refuses quotes, backslashes and control characters in a program's
	// path and treats "$" there unlike anywhere else. As an argument it may hold any.
	if strings.ContainsFunc(argv[0], func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"'\$`, r) }) {
		argv = append([]string{"/bin/sh", "-c", `exec "$0" "$@"`}, argv...)
	}
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = unitWord(arg)
	}
	return fmt.Sprintf(unitFormat, strings.Join(words, " ")), nil
}

// unitWord quotes one word of a command line, by systemd.service(5). Go's
// escapes are a subset of systemd's.
func unitWord(word string) string {
	quoted := strings.NewReplacer("%", "%%", "$", "$$").Replace(strconv.Quote(word))
	if word != "" && quoted == `"`+word+`"` && !strings.ContainsAny(word, " ';") {
		return word
	}
	return quoted
}

func (s systemd) control(ctx context.Context, args ...string) error {
	_, err := s.Run(ctx, append([]string{"systemctl", "--user"}, args...)...)
	return err
}

func (s systemd) enable(ctx context.Context) error {
	if err := s.control(ctx, "daemon-reload"); err != nil {
		return err
	}
	if err := s.control(ctx, "enable", unitName); err != nil {
		return err
	}
	return s.control(ctx, "restart", unitName)
}

func (s systemd) disable(ctx context.Context) error {
	return s.control(ctx, "disable", "--now", unitName)
}

func (s systemd) start(ctx context.Context) error { return s.control(ctx, "start", unitName) }

func (s systemd) stop(ctx context.Context) error { return s.control(ctx, "stop", unitName) }

func (s systemd) inspect(ctx context.Context, status *Status) error {
	out, err := s.Run(ctx, "systemctl", "--user", "show", "--property=ActiveState,SubState,MainPID", unitName)
	if err != nil {
		return err
	}
	status.Running = field(out, "SubState") == "running"
	status.State = field(out, "ActiveState") + " (" + field(out, "SubState") + ")"
	status.PID, _ = strconv.Atoi(field(out, "MainPID"))
	return nil
}
