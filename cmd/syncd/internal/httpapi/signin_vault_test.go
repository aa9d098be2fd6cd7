package httpapi_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
	"github.com/syncd/syncd/engine"
)

func TestASignInLinkLeadsToItsVault(t *testing.T) {
	s := daemontest.Start(t, nil)
	s.Do("POST /v1/signin-links?vault=nowhere", "").WantProblem(http.StatusNotFound, engine.CodeNotFound)
	var link struct{ URL string }
	if err := json.Unmarshal([]byte(s.Do("POST /v1/signin-links?vault=vault", "").Body), &link); err != nil {
		t.Fatal(err)
	}
	resp, err := s.Client.Get(link.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if got := resp.Header.Get("Location"); got != "/?vault=vault" {
		t.Fatalf("the link leads to %q", got)
	}
}
