//go:build linux

package torture

import (
	"encoding/xml"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// A replicator is a real Syncthing that shares one daemon's vault. It knows
// only its peer's loopback address, and nothing in it looks for any other.
type replicator struct {
	t                     *testing.T
	home, id, listen, gui string
}

const syncthingConfig = `<configuration version="36">
  <folder id="vault" path="%[1]s" type="sendreceive" rescanIntervalS="3600" fsWatcherEnabled="true" fsWatcherDelayS="1">
    <device id="%[2]s"></device>
    <device id="%[3]s"></device>
    <minDiskFree unit="%%">0</minDiskFree>
    <maxConflicts>-1</maxConflicts>
    <pullerPauseS>1</pullerPauseS>
  </folder>
  <device id="%[2]s"><address>tcp://%[4]s</address></device>
  <device id="%[3]s"><address>tcp://%[5]s</address></device>
  <gui enabled="true" tls="false"><address>%[6]s</address><apikey>%[2]s</apikey></gui>
  <options>
    <listenAddress>tcp://%[4]s</listenAddress>
    <reconnectionIntervalS>5</reconnectionIntervalS>
    <globalAnnounceEnabled>false</globalAnnounceEnabled>
    <localAnnounceEnabled>false</localAnnounceEnabled>
    <announceLANAddresses>false</announceLANAddresses>
    <relaysEnabled>false</relaysEnabled>
    <natEnabled>false</natEnabled>
    <stunKeepaliveStartS>0</stunKeepaliveStartS>
    <urAccepted>-1</urAccepted>
    <crashReportingEnabled>false</crashReportingEnabled>
    <autoUpgradeIntervalH>0</autoUpgradeIntervalH>
    <startBrowser>false</startBrowser>
    <restartOnWakeup>false</restartOnWakeup>
    <setLowPriority>false</setLowPriority>
    <minHomeDiskFree unit="%%">0</minHomeDiskFree>
  </options>
</configuration>
`

// replicate keeps two daemons' vaults alike until the test ends.
func replicate(t *testing.T, daemons [2]*daemon) (pair [2]*replicator) {
	if _, err := exec.LookPath("syncthing"); err != nil && long {
		t.Fatal("this needs syncthing on PATH")
	} else if err != nil {
		t.Skip("syncthing is not on PATH")
	}
	var ports []net.Listener // held until all are chosen, so that they differ
	freeAddress := func() string {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		ports = append(ports, l)
		return l.Addr().String()
	}
	for i, d := range daemons {
		s := &replicator{t: t, home: filepath.Join(d.home, "syncthing"), listen: freeAddress(), gui: freeAddress()}
		must(t, s.command("generate", "--no-default-folder", "--skip-port-probing").Run()) // only makes keys
		id, err := s.command("serve", "--device-id").Output()
		must(t, err)
		s.id, pair[i] = strings.TrimSpace(string(id)), s
	}
	for _, l := range ports {
		l.Close()
	}
	for i, s := range pair {
		var vault strings.Builder
		must(t, xml.EscapeText(&vault, []byte(daemons[i].vault)))
		config := fmt.Sprintf(syncthingConfig, &vault, s.id, pair[1-i].id, s.listen, pair[1-i].listen, s.gui)
		must(t, os.WriteFile(filepath.Join(s.home, "config.xml"), []byte(config), 0o600))
		s.start()
	}
	return pair
}

func (s *replicator) command(args ...string) *exec.Cmd {
	cmd := exec.Command("syncthing", append(args, "--home", s.home)...)
	// STMONITORED runs it as one process, without the parent that restarts it and reports its crashes.
	cmd.Env = []string{"HOME=" + filepath.Dir(s.home), "STMONITORED=1"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

func (s *replicator) start() {
	cmd, log := s.command("serve", "--no-browser", "--no-restart", "--no-upgrade", "--no-default-folder"), &transcript{}
	cmd.Stdout, cmd.Stderr = log, log
	must(s.t, cmd.Start())
	s.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		if text := log.String(); s.t.Failed() {
			s.t.Logf("Syncthing's log ends:\n%s", text[max(0, len(text)-3000):])
		}
	})
	s.call("POST /rest/db/scan?folder=vault")
}

func (s *replicator) try(route string) (status int, body string, err error) {
	method, path, _ := strings.Cut(route, " ")
	req, err := http.NewRequest(method, "http://"+s.gui+path, nil)
	must(s.t, err)
	req.Header.Set("X-API-Key", s.id)
	client := http.Client{Timeout: patience, Transport: &http.Transport{DisableKeepAlives: true}}
	res, err := client.Do(req)
	if err != nil {
		return 0, "", err
	}
	defer res.Body.Close()
	data, err := io.ReadAll(res.Body)
	return res.StatusCode, string(data), err
}

// call repeats a request to Syncthing's API until it succeeds.
func (s *replicator) call(route string) (body string) {
	s.t.Helper()
	eventually(s.t, func() (err error) {
		var status int
		if status, body, err = s.try(route); err == nil && status != http.StatusOK {
			err = fmt.Errorf("%s: %d %s", route, status, body)
		}
		return err
	})
	return body
}
