package httpapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"syscall"

	"github.com/danielgtaylor/huma/v2"

	"github.com/syncd/syncd/engine"
)

const (
	jsonType    = "application/json"
	problemType = "application/problem+json"
)

// Failure is the engine's error under a name that can be embedded in an error.
type Failure = engine.Error

// ProblemReply is the body of every failure (RFC 9457).
type ProblemReply struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	Failure
}

// GetStatus tells huma the reply's status.
func (p *ProblemReply) GetStatus() int { return p.Status }

// ContentType tells huma the reply's type.
func (p *ProblemReply) ContentType(string) string { return problemType }

var statusOf = map[engine.Code]int{
	engine.CodeInvalidPath:            http.StatusBadRequest,
	engine.CodeInvalidQuery:           http.StatusBadRequest,
	engine.CodeUnauthorized:           http.StatusUnauthorized,
	engine.CodeForbidden:              http.StatusForbidden,
	engine.CodeReadOnly:               http.StatusForbidden,
	engine.CodeNotFound:               http.StatusNotFound,
	engine.CodeNoteExists:             http.StatusConflict,
	engine.CodeAmbiguous:              http.StatusConflict,
	engine.CodeMergeConflict:          http.StatusConflict,
	engine.CodeAlreadyDecided:         http.StatusConflict,
	engine.CodeRevisionConflict:       http.StatusConflict,
	engine.CodeHashMismatch:           http.StatusPreconditionFailed,
	engine.CodePlanChanged:            http.StatusPreconditionFailed,
	engine.CodeTooLarge:               http.StatusRequestEntityTooLarge,
	engine.CodeInvalidRequest:         http.StatusUnprocessableEntity,
	engine.CodeSectionNotFound:        http.StatusUnprocessableEntity,
	engine.CodeAmbiguousSection:       http.StatusUnprocessableEntity,
	engine.CodeMatchCount:             http.StatusUnprocessableEntity,
	engine.CodeBadFrontmatter:         http.StatusUnprocessableEntity,
	engine.CodeCapabilityNotSupported: http.StatusUnprocessableEntity,
	engine.CodeReserved:               http.StatusLocked,
	engine.CodeVaultUnavailable:       http.StatusServiceUnavailable,
	engine.CodeEmbedderUnavailable:    http.StatusServiceUnavailable,
	engine.CodeFileBusy:               http.StatusServiceUnavailable,
	engine.CodeOverloaded:             http.StatusServiceUnavailable,
	engine.CodeDiskFull:               http.StatusInsufficientStorage,
}

// Problem turns any error into the reply for it, which a huma handler can
// return. It returns nil for nil.
func Problem(err error) error {
	if err == nil {
		return nil
	}
	return problemFor(err)
}

func problemFor(err error) *ProblemReply {
	if p, ok := errors.AsType[*ProblemReply](err); ok {
		return p
	}
	if e, ok := errors.AsType[*engine.Error](err); ok {
		status := cmp.Or(statusOf[e.Code], http.StatusInternalServerError)
		return &ProblemReply{http.StatusText(status), status, withLists(*e)}
	}
	switch {
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return problem(http.StatusServiceUnavailable, engine.CodeVaultUnavailable, "the request was stopped before it was done; try again")
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return problem(http.StatusInsufficientStorage, engine.CodeDiskFull, "%v; free some space and try again", err)
	}
	return problem(http.StatusInternalServerError, engine.CodeInternal, "%v", err)
}

// withLists gives a failure the lists that its code promises, empty or not, and no others.
func withLists(e engine.Error) engine.Error {
	e.Suggestions = listIf(e.Code == engine.CodeNotFound, e.Suggestions)
	e.Headings = listIf(e.Code == engine.CodeSectionNotFound, e.Headings)
	return e
}

func listIf[T any](promised bool, list []T) []T {
	switch {
	case len(list) > 0:
		return list
	case promised:
		return []T{}
	}
	return nil
}

func problem(status int, code engine.Code, format string, args ...any) *ProblemReply {
	return &ProblemReply{http.StatusText(status), status, *refuse(code, format, args...)}
}

func refuse(code engine.Code, format string, args ...any) *engine.Error {
	return &engine.Error{Code: code, Detail: fmt.Sprintf(format, args...)}
}

func badRequest(format string, args ...any) error {
	return problem(http.StatusBadRequest, engine.CodeInvalidRequest, format, args...)
}

func writeProblem(w http.ResponseWriter, err error) {
	p := problemFor(err)
	writeJSON(w, p.Status, problemType, p)
}

func writeJSON(w http.ResponseWriter, status int, contentType string, v any) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_ = huma.DefaultJSONFormat.Marshal(w, v) // fails only when the client has gone
}

// These are package variables in huma, with no other way to set them.
func init() {
	huma.DefaultArrayNullable = false
	huma.NewError = invalid
}

// invalid words huma's own failures. A request that cannot be read is 400, and
// a body that can be read but does not fit its schema is 422.
func invalid(status int, message string, errs ...error) huma.StatusError {
	if status == http.StatusInternalServerError && len(errs) > 0 {
		return problemFor(errs[0])
	}
	var faults []string
	for _, err := range errs[:min(len(errs), 5)] {
		detail, ok := errors.AsType[*huma.ErrorDetail](err)
		if !ok {
			faults = append(faults, err.Error())
			continue
		}
		if !strings.HasPrefix(detail.Location, "body") {
			status = http.StatusBadRequest
		}
		faults = append(faults, fmt.Sprintf("%.200s: %.300s", detail.Location, detail.Message))
	}
	if len(faults) > 0 {
		message = strings.Join(faults, "; ")
	}
	return problem(status, engine.CodeInvalidRequest, "%s; /openapi.json describes the request", message)
}
