package torture

import (
	"debug/pe"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

func runAtLogin() (string, error) {
	key, err := registry.OpenKey(registry.CURRENT_USER, `Software\Microsoft\Windows\CurrentVersion\Run`, registry.QUERY_VALUE)
	if err != nil {
		return "", err
	}
	defer key.Close()
	line, _, err := key.GetStringValue("syncd")
	return line, err
}

// servicePID returns 0 unless the service runs.
func (m *machine) servicePID() int {
	var status struct{ PID int }
	out, _ := m.command("service", "status", "--json").Output() // exits 1 if it does not
	m.must(json.Unmarshal(out, &status))
	return status.PID
}

func (m *machine) serviceAnswers() bool {
	out, _ := m.command("vault", "list").Output()
	return m.servicePID() != 0 && strings.Contains(string(out), "ready")
}

func TestWindowsServiceStartsAtLoginAndAfterAFailure(t *testing.T) {
	if os.Getenv("SYNCD_TEST_WINE") == "" {
		t.Skip("it would replace this user's own service")
	}
	m := newMachine(t)
	m.save("n.md", "compost")
	t.Cleanup(func() { _ = m.command("service", "uninstall").Run() })
	m.run("service", "install", m.vault, "--addr", "127.0.0.1:0")
	m.eventually("the service answers", m.serviceAnswers)

	first := m.servicePID()
	daemon, err := os.FindProcess(first)
	m.must(err)
	m.must(daemon.Kill())
	m.eventually("the daemon is started again", func() bool { return m.servicePID() != first && m.serviceAnswers() })
	log, err := os.ReadFile(filepath.Join(m.home, "syncd-service", "syncd.log"))
	if m.must(err); strings.Count(string(log), "listening on") != 2 || !strings.Contains(string(log), "the daemon failed") {
		t.Errorf("the log is:\n%s", log)
	}

	m.run("service", "stop")
	if _, err := os.Stat(filepath.Join(m.state, "daemon.json")); err == nil || m.servicePID() != 0 {
		t.Error("the daemon did not stop in good order")
	}

	line, err := runAtLogin()
	m.must(err)
	argv, err := windows.DecomposeCommandLine(line)
	m.must(err)
	image, err := pe.Open(argv[0])
	m.must(err)
	if image.Close(); image.OptionalHeader.(*pe.OptionalHeader64).Subsystem != pe.IMAGE_SUBSYSTEM_WINDOWS_GUI {
		t.Errorf("%s would get a console", argv[0])
	}
	login := exec.Command(argv[0], argv[1:]...)
	m.must(login.Start())
	m.eventually("the service answers after a login", m.serviceAnswers)
	if got := m.run("search", "compost"); !strings.Contains(got, "n.md") {
		t.Errorf("a search printed %q", got)
	}

	m.run("service", "uninstall")
	m.must(login.Wait())
	if line, err := runAtLogin(); err == nil {
		t.Errorf("a login would still run %s", line)
	}
}
