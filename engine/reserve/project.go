package reserve

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/syncd/syncd/engine"
	"github.com/syncd/syncd/engine/internal/lazy"
)

const maxKey = 4096

// Project is a set of paths that agents share: a vault, or anything else with a name.
type Project struct {
	Slug     string `json:"slug"`
	HumanKey string `json:"human_key"`
	Vault    string `json:"vault,omitempty" doc:"The vault in which its leases are enforced"`
}

type projectRecord struct {
	Slug string `json:"slug"`
	Key  string `json:"key"`
	Dir  string `json:"dir,omitempty"` // a vault's, with symlinks resolved
}

type project struct {
	projectRecord
	unsaved bool
	agents  map[string]*agent
	// Leases are never changed in place, nor are these slices.
	live       []*lease // not yet released, by id; some may have expired
	past       []*lease // the last keepPast that ended, oldest first
	unarchived []entry

	archiving sync.Mutex
	archive   archive
	failing   bool // guarded by archiving
}

func (b *Book) addProject(r projectRecord) *project {
	p := &project{projectRecord: r, agents: map[string]*agent{}, archive: archive{dir: filepath.Join(b.archives, r.Slug)}}
	b.projects[r.Slug] = p
	return p
}

// EnsureProject returns the project that key names, and makes it if there is none.
func (b *Book) EnsureProject(c engine.Caller, key string) (Project, error) {
	if strings.TrimSpace(key) == "" || len(key) > maxKey {
		return Project{}, refuse(engine.CodeInvalidRequest, "human_key must be a vault's name or path, or any other text of up to %d bytes", maxKey)
	}
	b.changing.Lock()
	defer b.changing.Unlock()
	p, err := b.find(key)
	if err != nil {
		if err := mayWrite(c); err != nil {
			return Project{}, err
		}
		made := &project{projectRecord: projectRecord{Slug: b.freeSlug(key), Key: key}}
		changes := records{}
		changes.put(projectKey(made), made.projectRecord)
		if err := b.save(changes); err != nil {
			return Project{}, err
		}
		b.mu.Lock()
		p = b.addProject(made.projectRecord)
		b.mu.Unlock()
	}
	reply := Project{Slug: p.Slug, HumanKey: key}
	for name, vault := range b.vaults {
		if vault == p {
			reply.Vault = name
		}
	}
	return reply, nil
}

// find takes a vault's name or path, a key or a slug.
func (b *Book) find(key string) (*project, error) {
	dir := ""
	if filepath.IsAbs(key) {
		dir = engine.RealPath(key)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if p := b.vaults[key]; p != nil {
		return p, nil
	}
	for name, p := range b.vaults {
		if p.Dir == dir || strings.EqualFold(name, key) {
			return p, nil
		}
	}
	for _, p := range b.projects {
		if p.Dir == "" && p.Key == key && key != "" {
			return p, nil
		}
	}
	if p := b.projects[key]; p != nil {
		return p, nil
	}
	return nil, refuse(engine.CodeNotFound, "project %.200q was not found; give a vault's name, or make the project with ensure_project", key)
}

var (
	notInSlug  = lazy.Regexp(`[^a-z0-9]+`)
	deviceName = lazy.Regexp(`^(con|prn|aux|nul|com\d|lpt\d)?$`)
)

// freeSlug returns a name that no project has, and that is a safe folder's name
// on every system. The caller holds b.changing.
func (b *Book) freeSlug(key string) string {
	base := notInSlug().ReplaceAllString(strings.ToLower(key), "-")
	base = strings.Trim(base[max(0, len(base)-100):], "-")
	if deviceName().MatchString(base) {
		base = strings.TrimSuffix("project-"+base, "-")
	}
	slug := base
	for n := 2; b.projects[slug] != nil || b.vaults[slug] != nil; n++ {
		slug = fmt.Sprintf("%s-%d", base, n)
	}
	return slug
}
