package doctor

import (
	"cmp"
	"path/filepath"
	"runtime"
	"strings"
)

// protectedPlaces are the folders that macOS opens only to programs with a grant, and
// the grant's name in System Settings.
var protectedPlaces = []struct{ part, grant string }{
	{"/Library/Mobile Documents/", "iCloud Drive"},
	{"/Library/CloudStorage/", "your cloud drive"},
	{"/Documents/", "Documents Folder"},
	{"/Desktop/", "Desktop Folder"},
	{"/Downloads/", "Downloads Folder"},
	{"/Volumes/", "Removable Volumes or Network Volumes"},
}

// PrivacyGrant returns the name of the grant that macOS wants for a folder, or "".
func PrivacyGrant(system, dir string) string {
	for _, place := range protectedPlaces {
		if system == "darwin" && strings.Contains(filepath.ToSlash(dir)+"/", place.part) {
			return place.grant
		}
	}
	return ""
}

// PrivacyRemedy says how to give a program its grant, if a failure in dir is for lack of
// one, and else returns "". Unlike a file's mode, that makes macOS say "not permitted".
func PrivacyRemedy(system, dir, failure, program string) string {
	if system != "darwin" || !strings.Contains(failure, "operation not permitted") {
		return ""
	}
	return "In System Settings > Privacy & Security > Files & Folders, allow " + cmp.Or(PrivacyGrant(system, dir), "this folder") + " for " + program +
		", or add it to Full Disk Access. The service has none of your terminal's grants, and a new syncd binary needs its own again."
}

// privacyRemedy is PrivacyRemedy for this process, whose grants are those of its terminal.
func privacyRemedy(dir string, err error) string {
	return PrivacyRemedy(runtime.GOOS, dir, err.Error(), "your terminal")
}
