package httpapi

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"

	"github.com/syncd/syncd/engine"
)

const markdownType = "text/markdown"

type readInput struct {
	OfNote
	Reading
}

// Reading is what a read of a note takes, however the note is named.
type Reading struct {
	Section     string `query:"section" doc:"Heading, ## Heading, Parent#Child or ^block-id"`
	Occurrence  int    `query:"occurrence" doc:"Which of several such sections, from 1"`
	Lines       string `query:"lines" doc:"10-40, 10 or 10-"`
	Expand      bool   `query:"expand" doc:"Fill in embedded notes, sections and bases, as Markdown. The reply has no ETag"`
	IfMatch     string `header:"If-Match" doc:"Refuse unless the note has one of these hashes"`
	IfNoneMatch string `header:"If-None-Match"`
}

type putInput struct {
	Writing
	Conditional
	Path        string `path:"path"`
	IfNoneMatch string `header:"If-None-Match" enum:"*" doc:"Only if there is no such note"`
	Merge       bool   `query:"merge" doc:"Merge a stale write against the version in If-Match"`
}

type patchInput struct {
	Writing
	Conditional
	ID string `path:"id"`
	FormBody
}

type deleteInput struct {
	Writing
	Conditional
	ID     string `path:"id"`
	Folder bool   `query:"folder" doc:"The id is a folder: delete every file in it"`
}

// readOperation declares a route that answers with [readNote].
func (s *Server) readOperation(route, id, summary string) huma.Operation {
	read := query(route, id, summary, http.StatusPreconditionFailed)
	respond(&read, http.StatusOK, jsonType, schemaOf[engine.Note](s))
	respond(&read, http.StatusOK, markdownType, bytesSchema())
	respond(&read, http.StatusNotModified, "", nil)
	return read
}

func (s *Server) noteRoutes() {
	rawVault(s, s.readOperation("GET /v1/notes/{id}", "readNote", "Read a note"), readNote)
	s.dailyRoutes()

	put := verbOperation("PUT /v1/notes/{path}", "put")
	put.RequestBody = &huma.RequestBody{Content: map[string]*huma.MediaType{markdownType: {Schema: bytesSchema()}}}
	change(s, adjusted(put, func(r *route) { r.bodyLimit = engine.MaxNoteSize }), func(in *putInput) (engine.Write, bool, error) {
		if in.Merge && strings.ContainsAny(in.hash, ",/") {
			return nil, false, badRequest("a merge needs the one version that you changed; give If-Match one hash, without W/")
		}
		return engine.Put{Path: in.Path, Content: in.request.Body.(heldBody).data, IfMatch: in.hash, IfAbsent: in.IfNoneMatch != "", Merge: in.Merge}, false, nil
	})

	patch := verbOperation("PATCH /v1/notes/{id}", "patch")
	patch.RequestBody = s.formBody(verbNamed("patch"), "path")
	change(s, patch, func(in *patchInput) (engine.Write, bool, error) {
		w, dryRun, err := in.write("patch", in.hash)
		patch, _ := w.(engine.Patch)
		patch.ID = in.ID // not by way of JSON, which would mend an id that is not UTF-8
		return patch, dryRun, err
	})

	change(s, verbOperation("DELETE /v1/notes/{id}", "delete"), func(in *deleteInput) (engine.Write, bool, error) {
		return engine.Delete{ID: in.ID, Folder: in.Folder, IfMatch: in.hash}, false, nil
	})
}

func readNote(w http.ResponseWriter, r *http.Request, e *engine.Engine, c engine.Caller, in *readInput) error {
	note, err := e.Read(r.Context(), c, engine.ReadRequest{ID: in.ID, Section: in.Section, Occurrence: in.Occurrence, Lines: in.Lines, Expand: in.Expand})
	if err != nil {
		return err
	}
	if tags, given := r.Header["If-Match"]; given && !slices.ContainsFunc(strongTags(tags), func(tag string) bool { return tag == "*" || strings.EqualFold(tag, note.Hash) }) {
		return &engine.Error{Code: engine.CodeHashMismatch, Detail: "the note has changed; read it again", Path: note.Path, Hash: note.Hash}
	}
	// The JSON and the bytes share a tag, so no cache may keep them: see the server's headers.
	h := w.Header()
	if !in.Expand { // what a note embeds can change while its hash does not
		h.Set("ETag", etag(note.Hash))
	}
	h.Add("Vary", "Accept")
	switch {
	case !in.Expand && matchesAny(strings.Join(r.Header["If-None-Match"], ","), note.Hash):
		w.WriteHeader(http.StatusNotModified)
	case accepts(r.Header.Get("Accept"), markdownType):
		contentType := markdownType
		if utf8.Valid(note.Bytes) {
			contentType += "; charset=utf-8"
		}
		h.Set("Content-Type", contentType)
		h.Set("Content-Length", strconv.Itoa(len(note.Bytes)))
		_, _ = w.Write(note.Bytes)
	case !w.(*exchange).expect(len(note.Content) + len(note.Body)):
		h.Del("ETag")
		return errOverloaded
	default:
		writeJSON(w, http.StatusOK, jsonType, &note)
	}
	return nil
}

func etag(hash string) string {
	if hash == "" {
		return ""
	}
	return `"` + hash + `"`
}

// untag takes a bare hash too, and one that a proxy has marked as weak.
func untag(tag string) string {
	return strings.Trim(strings.TrimPrefix(strings.TrimSpace(tag), "W/"), `"`)
}

// strongTags returns the hashes in If-Match's lines. A weak tag keeps its "W/",
// since RFC 9110 lets it match nothing there.
func strongTags(lines []string) (hashes []string) {
	for tag := range strings.SplitSeq(strings.Join(lines, ","), ",") {
		if hash := untag(tag); hash != "" && strings.HasPrefix(strings.TrimSpace(tag), "W/") {
			hashes = append(hashes, "W/"+hash)
		} else if hash != "" {
			hashes = append(hashes, hash)
		}
	}
	return hashes
}

func matchesAny(tags, hash string) bool {
	for tag := range strings.SplitSeq(tags, ",") {
		if tag = untag(tag); tag != "" && (tag == hash || tag == "*") {
			return true
		}
	}
	return false
}

// Conditional is a write's precondition.
type Conditional struct {
	IfMatch string `header:"If-Match" doc:"The hash that the file must have on disk, a list of such, or * for any"`
	hash    string
}

// precondition refuses an empty header, which is a script's unset variable and
// must not make the write unconditional.
func (c *Conditional) precondition(r *http.Request) error {
	values, given := r.Header["If-Match"]
	hashes := strongTags(values)
	c.hash = strings.Join(hashes, ",")
	if given && (c.hash == "" || len(hashes) > 1 && slices.Contains(hashes, "*")) {
		return badRequest("If-Match takes *, or one or more hashes as the ETag of a read gave them")
	}
	if values, given := r.Header["If-None-Match"]; given && (len(values) > 1 || values[0] != "*" || c.hash != "") {
		return badRequest("a write takes If-None-Match only as *, and not together with If-Match")
	}
	return nil
}
