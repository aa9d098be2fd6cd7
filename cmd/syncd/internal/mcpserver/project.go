package mcpserver

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/syncd/syncd/engine"
)

// projectID is a vault's external_id: a UUID that is made of its folder's path.
func projectID(dir string) string {
	b := sha256.Sum256([]byte(dir))
	b[6], b[8] = b[6]&0x0f|0x80, b[8]&0x3f|0x80 // version 8, which is for custom ones
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:16])
}

// useProjectID turns a call's project_id into its project.
func (c *call) useProjectID(args arguments, schema *jsonschema.Schema) error {
	key := nameIn("", schema, "project")
	if args.projectID == "" || key == "" {
		return nil
	}
	name := args.projectID
	for _, t := range c.targets() {
		if strings.EqualFold(projectID(t.Dir()), name) {
			name = t.name
		}
	}
	t, err := c.open(name)
	if codeOf(err) == engine.CodeNotFound {
		err = withNext(&engine.Error{Code: engine.CodeNotFound, Detail: fmt.Sprintf("no vault has the project_id %.80q", args.projectID)},
			"Call list_memory_projects for each vault's name and external_id.")
	}
	if err != nil {
		return err
	}
	if project := args.text(key); project != "" {
		if other, err := c.open(project); err != nil || other.Engine != t.Engine {
			return withNext(invalid("project_id and %s name different vaults, and nothing was changed", key), "Call again with one of them.")
		}
	}
	args.values[key] = marshal(name)
	return nil
}
