package embed

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/syncd/syncd/engine/internal/embed/embedtest"
)

func TestOneAbandonedRequestRunsOnUntilClose(t *testing.T) {
	server, c := start(t)
	arrived := make(chan *http.Request)
	server.Alter(func(call *embedtest.Call) {
		arrived <- call.Request
		<-call.Request.Context().Done()
	})
	abandon := func() context.Context {
		ctx, cancel := context.WithCancel(t.Context())
		failed := make(chan error)
		go func() {
			_, err := c.Embed(ctx, "", []string{"oak"})
			failed <- err
		}()
		request := <-arrived
		cancel()
		if err := <-failed; !errors.Is(err, context.Canceled) || !strings.Contains(err.Error(), "loading its model") {
			t.Errorf("the caller got %v", err)
		}
		return request.Context()
	}
	first := abandon()
	<-abandon().Done() // the server has now seen a later hang-up
	if first.Err() != nil {
		t.Fatal("the first request was hung up on, so its model would never load")
	}
	c.Close()
	<-first.Done()
}

func TestAnErrorInAGoodReplyIsShownUnlessItQuotesANote(t *testing.T) {
	const secret = "the combination of the safe is 1234"
	for body, want := range map[string]string{
		`{"error":"Unexpected endpoint or method. (POST /v1/rerank)"}`: "Unexpected endpoint or method",
		`{"error":{"message":"No models loaded"}}`:                     "No models loaded",
		`{"error":"too long: combination of the safe is…"}`:            "left out",
	} {
		server, c := start(t)
		server.Alter(func(call *embedtest.Call) { call.Body = body })
		_, embedding := c.Embed(t.Context(), "", []string{secret})
		_, reranking := c.Rerank(t.Context(), "oak", []string{secret, "elm"})
		if want == "left out" { // the probe that follows a refusal has other text, and gets this body too
			embedding = reranking
		}
		for _, err := range []error{embedding, reranking} {
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "safe") {
				t.Errorf("%s: got %v", body, err)
			}
		}
	}
}
