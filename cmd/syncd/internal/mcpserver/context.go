package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/syncd/syncd/engine"
)

const maxObservations = 50

func contextTools() []tool {
	return []tool{define("build_context", reads, "Gather a note, or the notes under a URL that ends in *, with their observations and the notes linked to and from them.", buildContext)}
}

type contextArgs struct {
	URL        string `json:"url" jsonschema:"memory://folder/note, a path or a title; * is any text, as in people/*/works_at/*"`
	Depth      int    `json:"depth,omitempty" jsonschema:"How many links away; 1 by default"`
	Timeframe  string `json:"timeframe,omitempty" jsonschema:"Only related notes changed since, such as 7d"`
	MaxRelated *int   `json:"max_related,omitempty" jsonschema:"10 by default"`
	paging
	inVault

	everyEdge    bool           // also list the links that the related notes' own entries show
	observations observationsOf // nil for the engine's
}

// observationsOf lists what counts as an observation in a note.
type observationsOf func(engine.Note) []engine.Observation

type noteContext struct {
	Primary struct {
		Type string `json:"type"`
		noteName
		Checksum  string `json:"checksum"`
		Content   string `json:"content"`
		Truncated bool   `json:"truncated,omitempty"`
		Problem   string `json:"problem,omitempty"` // why it has no content
	} `json:"primary_result"`
	Observations []observation `json:"observations"`
	Related      []related     `json:"related_results"`
	More         bool          `json:"more,omitempty"` // some observations or related results were left out
}

type observation struct {
	Category string `json:"category"`
	Content  string `json:"content"`
	Line     int    `json:"line"`
}

// contextMetadata sums a reply up.
type contextMetadata struct {
	URI       string     `json:"uri"`
	Depth     int        `json:"depth"`
	Timeframe *time.Time `json:"timeframe"`
	Primary   int        `json:"primary_count"`
	Related   int        `json:"related_count"`
	Total     int        `json:"total_results"`
}

func buildContext(c *call, args contextArgs) (reply, error) {
	since, err := startOf(args.Timeframe)
	if err != nil {
		return reply{}, err
	}
	t, id, err := c.address(args.Project, args.URL)
	if err != nil {
		return reply{}, err
	}
	var named []string // the note to bring up to date first, as a read of it would
	if !isPattern(id) {
		named = []string{id}
	}
	view, err := t.View(t.ctx, t.caller, named...)
	if err != nil {
		return reply{}, err
	}
	defer view.Close()
	g := gathering{view: view, project: t.name, args: args, since: since, page: args.of(10)}
	results, total, err := g.gather(t.ctx, id)
	if err != nil {
		return reply{}, err
	}
	meta := contextMetadata{URI: strings.TrimPrefix(strings.TrimSpace(args.URL), "memory://"), Depth: min(max(args.Depth, 1), 3), Primary: len(results)}
	if !since.IsZero() {
		meta.Timeframe = &since
	}
	notice := ""
	for _, r := range results {
		meta.Related += len(r.Related)
		if r.More {
			notice = "Some related results or observations were left out; raise max_related, or call read_note or list_backlinks."
		}
	}
	meta.Total = meta.Primary + meta.Related
	data := struct {
		Results  []noteContext   `json:"results"`
		Metadata contextMetadata `json:"metadata"`
		paged
	}{results, meta, pagedBy(g.page, engine.Paged{Snapshot: view.Snapshot(), Total: total})}
	return reply{data: data, text: listing(data.paged, "Notes", results, noteContext.String), notice: notice}, nil
}

func isPattern(id string) bool { return strings.Contains(id, "*") }

func (r noteContext) String() string {
	text := fmt.Sprintf("%s (%s)\n%s", r.Primary.Title, r.Primary.FilePath, r.Primary.Content)
	if r.Primary.Problem != "" {
		text += "[" + r.Primary.Problem + "]"
	}
	if r.Primary.Truncated {
		text += "\n[read_note gives the rest]"
	}
	for _, other := range r.Related {
		text += fmt.Sprintf("\n  %s %s %s", other.From, other.Relation, other.To)
	}
	return text
}

// A gathering makes one reply, whose many queries all ask one view.
type gathering struct {
	view  *engine.View
	args  contextArgs
	since time.Time
	page  engine.Page

	project  string
	relation *relationPattern // the only links to follow, if the URL names some
}

// gather returns the page's part of the notes that id names, and how many there are in all.
func (g *gathering) gather(ctx context.Context, id string) (results []noteContext, total int, err error) {
	notes := []engine.Summary{{Path: id}}
	if isPattern(id) {
		if notes, err = matching(ctx, g.view, g.project, id, ""); err == nil && len(notes) == 0 {
			notes, err = g.withRelation(ctx, id)
		}
		if err != nil {
			return nil, 0, err
		}
	}
	results, total, notes = []noteContext{}, len(notes), pageOf(notes, g.page)
	for _, listed := range notes {
		n, err := g.view.Read(ctx, engine.ReadRequest{ID: listed.Path})
		problem := ""
		if refusal, ok := errors.AsType[*engine.Error](err); ok && isPattern(id) && refusal.Code == engine.CodeTooLarge {
			n, problem = engine.Note{Summary: listed}, refusal.Detail
		} else if err != nil {
			return nil, 0, err
		}
		if g.args.observations != nil {
			n.Observations = g.args.observations(n)
		}
		result := contextOf(n, maxText/2/len(notes))
		if result.Related, result.More, err = g.relatedTo(ctx, n); err != nil {
			return nil, 0, err
		}
		result.More = result.More || len(n.Observations) > maxObservations
		result.Primary.Problem = problem
		results = append(results, result)
	}
	return results, total, nil
}

func contextOf(n engine.Note, textLimit int) (out noteContext) {
	p := &out.Primary
	p.Type, p.noteName, p.Checksum, p.Content = "entity", nameOf(n.Summary), n.Hash, n.Body
	p.Truncated = len(n.Body) > textLimit
	if p.Truncated {
		p.Content = strings.ToValidUTF8(n.Body[:textLimit], "")
	}
	out.Observations = mapped(n.Observations[:min(len(n.Observations), maxObservations)], func(o engine.Observation) observation {
		return observation{o.Category, fmt.Sprintf("%.500s", o.Text), o.Line}
	})
	return out
}
