package service

import (
	"context"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const label = "syncd"

// Without MaterializeDatalessFiles an agent cannot read what iCloud has evicted, and
// without a ProcessType its CPU and disk are throttled while someone waits for an answer.
const plistFormat = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>Label</key>
	<string>` + label + `</string>
	<key>ProgramArguments</key>
	<array>
%s	</array>
	<key>RunAtLoad</key>
	<true/>
	<key>ProcessType</key>
	<string>Interactive</string>
	<key>MaterializeDatalessFiles</key>
	<true/>
	<key>KeepAlive</key>
	<dict>
		<key>SuccessfulExit</key>
		<false/>
	</dict>
	<key>StandardErrorPath</key>
	%s
</dict>
</plist>
`

type launchd struct{ Host }

func (l launchd) file() string {
	return filepath.Join(l.Home, "Library", "LaunchAgents", label+".plist")
}

func (l launchd) logFile() string { return filepath.Join(l.Home, "Library", "Logs", "syncd.log") }

func (launchd) logs() string { return "tail ~/Library/Logs/syncd.log" }

func (l launchd) domain() string { return "gui/" + strconv.Itoa(l.UID) }

func (l launchd) target() string { return l.domain() + "/" + label }

func (l launchd) definition(argv []string) (string, error) {
	var args strings.Builder
	for _, arg := range argv {
		// The XML encoder would put U+FFFD in their place, which is another path.
		if !utf8.ValidString(arg) || strings.ContainsFunc(arg, unicode.IsControl) {
			return "", fmt.Errorf("a launchd agent cannot name %q; rename it, or give a symlink to it", arg)
		}
		args.WriteString("\t\t" + plistString(arg) + "\n")
	}
	return fmt.Sprintf(plistFormat, args.String(), plistString(l.logFile())), nil
}

func plistString(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder never fails
	return "<string>" + escaped.String() + "</string>"
}

func (l launchd) describe(ctx context.Context) (output string, loaded bool) {
	output, err := l.Run(ctx, "launchctl", "print", l.target())
	return output, err == nil
}

func (l launchd) enable(ctx context.Context) error {
	if err := os.MkdirAll(filepath.Dir(l.logFile()), 0o755); err != nil {
		return err
	}
	if err := l.stop(ctx); err != nil {
		return err
	}
	return l.start(ctx)
}

func (l launchd) disable(ctx context.Context) error { return l.stop(ctx) }

func (l launchd) start(ctx context.Context) error {
	argv := []string{"launchctl", "bootstrap", l.domain(), l.file()}
	if _, loaded := l.describe(ctx); loaded {
		argv = []string{"launchctl", "kickstart", l.target()}
	}
	_, err := l.Run(ctx, argv...)
	return err
}

// stop unloads the agent, and waits: bootout may return while the daemon is
// still finishing its writes, and until then the agent cannot be loaded again.
func (l launchd) stop(ctx context.Context) error {
	if _, loaded := l.describe(ctx); !loaded {
		return nil
	}
	if _, err := l.Run(ctx, "launchctl", "bootout", l.target()); err != nil {
		return err
	}
	return await(ctx, l.target()+" is still loaded", func() bool {
		_, loaded := l.describe(ctx)
		return !loaded
	})
}

func (l launchd) inspect(ctx context.Context, status *Status) error {
	out, loaded := l.describe(ctx)
	if !loaded {
		status.State = "not loaded"
		return nil
	}
	status.State = field(out, "state")
	status.Running = status.State == "running"
	status.PID, _ = strconv.Atoi(field(out, "pid"))
	return nil
}
