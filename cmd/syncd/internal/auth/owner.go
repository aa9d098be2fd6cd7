package auth

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/syncd/syncd/cmd/syncd/internal/statefile"
)

const (
	ownerFile = "token"
	// localFile stands in for $SYNCD_TOKEN while a daemon runs with it, so that
	// the user's commands work and the variable's value is never written down.
	localFile = "token.local"

	secretPrefix = "syncd_"
	secretLength = 26 // in base 32: 130 bits
)

// OwnerToken returns a token that the state directory's daemon accepts as its
// owner's, and makes one if there is none yet.
func OwnerToken(stateDir string) (string, error) {
	if token, err := readSecret(filepath.Join(stateDir, localFile)); err == nil {
		return token, nil
	}
	return keptToken(stateDir, slog.Default())
}

// Named reports whether a token is one that syncd made and is not this state
// directory's owner's. It goes by the form, since a revoked one leaves no record.
func Named(stateDir, token string) bool {
	if !wellFormed(token) {
		return false
	}
	for _, file := range []string{ownerFile, localFile} {
		if owners, err := readSecret(filepath.Join(stateDir, file)); err == nil && digest(owners) == digest(token) {
			return false
		}
	}
	return true
}

func keptToken(stateDir string, log *slog.Logger) (string, error) {
	path := filepath.Join(stateDir, ownerFile)
	if token, err := readSecret(path); err == nil {
		return token, nil
	}
	// A command and a starting daemon may both find none, and must agree.
	if err := os.MkdirAll(stateDir, 0o700); err != nil {
		return "", fmt.Errorf("cannot make the state directory: %w", err)
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return "", fmt.Errorf("cannot make the owner's token: %w", err)
	}
	defer lock.Close()

	token, err := readSecret(path)
	switch {
	case err == nil:
		return token, nil
	case errors.Is(err, statefile.ErrDamaged):
		err = statefile.SetAside(path, log, "`syncd token` prints the new one")
	case errors.Is(err, fs.ErrNotExist):
		err = nil
	}
	if err == nil {
		token = newSecret()
		err = statefile.Write(path, []byte(token+"\n"))
	}
	if err != nil {
		return "", fmt.Errorf("cannot keep the owner's token: %w", err)
	}
	return token, nil
}

// readSecret checks the form, so that a truncated file is not a guessable token.
func readSecret(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	token := strings.TrimSpace(string(data))
	if !wellFormed(token) {
		return "", statefile.ErrDamaged
	}
	return token, nil
}

func wellFormed(token string) bool {
	random, ok := strings.CutPrefix(token, secretPrefix)
	return ok && len(random) == secretLength && strings.Trim(random, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") == ""
}

func newSecret() string { return secretPrefix + rand.Text()[:secretLength] }

// standIn is the same on every start, so clients outlive a restart.
func standIn(token string) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte(localFile))
	return secretPrefix + base32.StdEncoding.EncodeToString(mac.Sum(nil))[:secretLength]
}

// digest is what secrets are stored and looked up by, which also keeps a
// lookup's timing from telling anything about them.
func digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}
