// Package reserveapi serves reservations under /v1/reservations. Each route does
// what the MCP tool of the same name does, and takes the same arguments.
package reserveapi

import (
	"cmp"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/syncd/syncd/cmd/syncd/internal/auth"
	"github.com/syncd/syncd/cmd/syncd/internal/httpapi"
	"github.com/syncd/syncd/cmd/syncd/internal/vaults"
	"github.com/syncd/syncd/engine"
	"github.com/syncd/syncd/engine/reserve"
)

// InProject and the other parts of inputs are exported because huma looks only
// into exported fields.
type InProject struct {
	ProjectKey string `json:"project_key,omitempty" query:"project_key" doc:"A vault's name or path, or another project's key; the request's vault by default"`
}

// Acting says who acts, and where.
type Acting struct {
	InProject
	AgentName string `json:"agent_name,omitempty" query:"agent_name" doc:"By default Syncd-Agent, or the token's name"`
}

// Selecting picks among the agent's own leases; all by default.
type Selecting struct {
	Acting
	Paths []string `json:"paths,omitempty"`
	IDs   []int64  `json:"file_reservation_ids,omitempty"`
}

type projectRequest struct {
	HumanKey string `json:"human_key"`
}

type agentRequest struct {
	InProject
	Name    string `json:"name,omitempty" doc:"Made up if left out"`
	Program string `json:"program,omitempty"`
	Model   string `json:"model,omitempty"`
}

type reserveRequest struct {
	Acting
	Paths      []string `json:"paths"`
	TTLSeconds *int64   `json:"ttl_seconds,omitempty" doc:"3600 by default, 60 at least"`
	Exclusive  *bool    `json:"exclusive,omitempty" doc:"true by default"`
	Reason     string   `json:"reason,omitempty"`
}

type renewRequest struct {
	Selecting
	ExtendSeconds *int64 `json:"extend_seconds,omitempty" doc:"Added to the expiry; 1800 by default"`
}

type forceRequest struct {
	Acting
	ID     int64  `json:"file_reservation_id"`
	Note   string `json:"note,omitempty"`
	Notify *bool  `json:"notify_previous,omitempty" doc:"true by default"`

	AsOwner bool `json:"as_owner,omitempty" doc:"Ends it even if its holder is active, and tells the holder. Only the owner's token may"`
}

type listInput struct {
	httpapi.InVault
	InProject
	IncludeReleased bool   `query:"include_released"`
	Path            string `query:"path" doc:"Only the leases in force on this file"`
}

type inboxInput struct {
	httpapi.InVault
	Acting
	SinceID int64 `query:"since_id"`
}

type input[T any] struct {
	httpapi.InVault
	Body T
}

type reply[T any] struct{ Body T }

// Register adds the routes.
func Register(api huma.API, book *reserve.Book, set *vaults.Set) {
	actor := func(ctx context.Context, vault string, a Acting) (who reserve.Actor, err error) {
		id := auth.From(ctx)
		who.Project, who.Token = a.ProjectKey, !id.Owner
		if e, err := set.Get(cmp.Or(a.ProjectKey, vault)); err == nil { // which waits for a vault that is opening
			who.Project = e.Name()
		} else if a.ProjectKey == "" {
			return who, err
		}
		who.Caller, err = id.As(a.AgentName)
		return who, err
	}
	get := func(route, id, summary string) huma.Operation { return httpapi.Operation("GET "+route, id, summary) }
	post := func(route, id, summary string, statuses ...int) huma.Operation {
		return httpapi.Operation("POST /v1/reservations"+route, id, summary, statuses...)
	}

	route(api, get("/v1/reservations", "list-file-reservations", "List leases"),
		func(ctx context.Context, in *listInput) (reserve.List, error) {
			who, err := actor(ctx, in.Vault, Acting{InProject: in.InProject})
			if in.Path != "" {
				return unless(err, func() (reserve.List, error) { return book.Covering(who.Caller, who.Project, in.Path) })
			}
			return unless(err, func() (reserve.List, error) { return book.List(who.Caller, who.Project, in.IncludeReleased) })
		})
	route(api, get("/v1/reservations/inbox", "fetch-inbox", "Read an agent's notices"),
		func(ctx context.Context, in *inboxInput) (reserve.Inbox, error) {
			who, err := actor(ctx, in.Vault, in.Acting)
			return unless(err, func() (reserve.Inbox, error) { return book.Inbox(who, in.SinceID) })
		})
	route(api, post("/projects", "ensure-project", "Make a project, or find it"),
		func(ctx context.Context, in *input[projectRequest]) (reserve.Project, error) {
			_, _ = set.Get(in.Body.HumanKey) // if it is a vault that is opening, wait for it
			return book.EnsureProject(auth.From(ctx).Caller, in.Body.HumanKey)
		})
	route(api, post("/agents", "register-agent", "Register an agent"),
		func(ctx context.Context, in *input[agentRequest]) (reserve.Agent, error) {
			who, err := actor(ctx, in.Vault, Acting{in.Body.InProject, in.Body.Name})
			if !who.Token {
				who.Name = in.Body.Name
			}
			return unless(err, func() (reserve.Agent, error) { return book.Register(who, in.Body.Program, in.Body.Model) })
		})
	route(api, post("", "file-reservation-paths", "Reserve paths"),
		func(ctx context.Context, in *input[reserveRequest]) (reserve.Grant, error) {
			who, err := actor(ctx, in.Vault, in.Body.Acting)
			return unless(err, func() (reserve.Grant, error) {
				return book.Reserve(who, reserve.Request{
					Paths: in.Body.Paths, Reason: in.Body.Reason,
					TTL: *cmp.Or(in.Body.TTLSeconds, new(int64(reserve.DefaultTTL))), Exclusive: *cmp.Or(in.Body.Exclusive, new(true)),
				})
			})
		})
	route(api, post("/release", "release-file-reservations", "Release leases"),
		func(ctx context.Context, in *input[Selecting]) (reserve.Released, error) {
			who, err := actor(ctx, in.Vault, in.Body.Acting)
			return unless(err, func() (reserve.Released, error) { return book.Release(who, in.Body.selection()) })
		})
	route(api, post("/renew", "renew-file-reservations", "Extend leases"),
		func(ctx context.Context, in *input[renewRequest]) (reserve.Renewed, error) {
			who, err := actor(ctx, in.Vault, in.Body.Acting)
			seconds := *cmp.Or(in.Body.ExtendSeconds, new(int64(reserve.DefaultExtension)))
			return unless(err, func() (reserve.Renewed, error) { return book.Renew(who, in.Body.selection(), seconds) })
		})
	route(api, post("/force-release", "force-release-file-reservation", "Release a stale holder's lease", http.StatusLocked),
		func(ctx context.Context, in *input[forceRequest]) (reserve.Released, error) {
			who, err := actor(ctx, in.Vault, in.Body.Acting)
			return unless(err, func() (reserve.Released, error) {
				if in.Body.AsOwner && who.Token {
					return reserve.Released{}, &engine.Error{Code: engine.CodeForbidden, Detail: "as_owner needs the owner's token; without it, a lease can be forced once its holder is idle"}
				}
				if in.Body.AsOwner {
					who.Name = cmp.Or(who.Name, "owner")
					return book.Overrule(who, in.Body.ID, in.Body.Note)
				}
				return book.ForceRelease(who, in.Body.ID, in.Body.Note, *cmp.Or(in.Body.Notify, new(true)))
			})
		})
}

func (s Selecting) selection() reserve.Selection {
	return reserve.Selection{Paths: s.Paths, IDs: s.IDs}
}

func route[I, O any](api huma.API, op huma.Operation, handle func(context.Context, *I) (O, error)) {
	huma.Register(api, op, func(ctx context.Context, in *I) (*reply[O], error) {
		body, err := handle(ctx, in)
		return &reply[O]{body}, httpapi.Problem(err)
	})
}

func unless[T any](err error, do func() (T, error)) (zero T, _ error) {
	if err != nil {
		return zero, err
	}
	return do()
}
