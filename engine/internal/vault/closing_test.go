package vault

import (
	"runtime"
	"testing"
)

// Some disks refuse to remove a folder while a file that was in it is still open.
func TestLeavingAFolderWaitsForTheFilesThatOthersAreClosing(t *testing.T) {
	var k Displaced
	if k.leave("d") {
		t.Fatal("it had no file, and says that it may have had")
	}
	k.closing.RLock() // as another write does while it closes one
	mayHaveHad := make(chan bool, 1)
	go func() { mayHaveHad <- k.leave("d") }()
	for len(mayHaveHad) == 0 && k.closing.TryRLock() { // which fails once leave waits
		k.closing.RUnlock()
		runtime.Gosched()
	}
	if len(mayHaveHad) > 0 {
		t.Error("it did not wait")
	}
	k.closing.RUnlock()
	if !<-mayHaveHad {
		t.Error("it says that no file was from there")
	}
}
