package note

import (
	"slices"
	"strings"
	"testing"
)

func TestRecordLinksAreTheNotesAndOutliveTheRecord(t *testing.T) {
	for _, n := range []*Note{
		Parse([]byte("---\ntitle: T\naliases: [a]\nup: '[[P]]'\n---\n# H\n#tag [[a#b|c]] ![x](d%20e.png) ^id\n\n- part_of [[f]]\n- [ ] task\n")),
		Parse([]byte(strings.Repeat("[x][l] ", 50) + "\n\n[l]: " + strings.Repeat("long%20", 40) + ".md\n")),
		ParseCanvas([]byte(`{"nodes":[{"id":"1","type":"file","file":"a.md"},{"id":"2","type":"text","text":"[[b]]"}]}`)),
	} {
		record := n.AppendRecord(nil)
		for cut := range len(record) {
			if links, err := RecordLinks(record[:cut], nil); err == nil && len(links) != len(n.Links) {
				t.Errorf("cut at %d, a record gives %d links and no error", cut, len(links))
			}
		}
		links, err := RecordLinks(record, nil)
		if clear(record); err != nil || len(links) < 2 || !slices.Equal(links, n.Links) {
			t.Errorf("%v\n got %+v\nwant %+v", err, links, n.Links)
		}
	}
}
