package edit

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
)

const opsNote = "---\nk: 1\ntags: [a]\n---\n# A\nx #a\n## B\n- [ ] t\n"

// everyField is an op as a careless Go program might fill it in.
func everyField(name string) Op {
	op := Op{
		Op: name, Content: "new", Section: "A", Occurrence: 1, Subsections: new(false), Find: "x", Count: new(1), All: true, Regex: true,
		Key: "k", Value: json.RawMessage("2"), Tag: "a", NewTag: "b", Line: 8, Text: "t", Status: "x",
	}
	if name == "add_tag" {
		op.Tag = "c"
	}
	if name == "remove_item" {
		op.Value = json.RawMessage("1")
	}
	return op
}

func TestAnOpsRowListsEveryFieldThatItHeeds(t *testing.T) {
	for _, kind := range opKinds {
		op := everyField(kind.name)
		want, err := Apply([]byte(opsNote), []Op{op})
		if err != nil || string(want) == opsNote {
			t.Errorf("%s with every field set changed nothing: %v", kind.name, err)
		}
		if _, err := Decode([]PatchOp{{OpFields: op, Content: &op.Content}}); err == nil || !strings.Contains(err.Error(), "would ignore") {
			t.Errorf("%s as JSON with every field set: %v", kind.name, err)
		}
		trimmed, err := Decode(Encode([]Op{op}))
		if err != nil {
			t.Fatalf("%s: %v", kind.name, err)
		}
		if got, err := Apply([]byte(opsNote), trimmed); string(got) != string(want) {
			t.Errorf("%s with only its row's fields gave %q, not %q: %v", kind.name, got, want, err)
		}
	}
}

func TestAnOpFailsWithoutWhatItsRowNeeds(t *testing.T) {
	for _, kind := range opKinds {
		for _, need := range kind.needs {
			op := everyField(kind.name)
			for field, value := range reflect.ValueOf(&op).Elem().Fields() {
				if slices.Contains(strings.Split(need, "|"), jsonName(field)) {
					value.SetZero()
				}
			}
			if _, err := Apply([]byte(opsNote), []Op{op}); err == nil {
				t.Errorf("%s does not need %s", kind.name, need)
			}
			if err := Check(Encode([]Op{op})[0].OpFields, true, nil); err == nil || !strings.Contains(err.Error(), "needs") {
				t.Errorf("%s without %s: %v", kind.name, need, err)
			}
		}
	}
}

func TestTheDescriptionOfOpNamesEveryOp(t *testing.T) {
	field, _ := reflect.TypeFor[Op]().FieldByName("Op")
	described := strings.Fields(strings.ReplaceAll(field.Tag.Get("doc"), ",", " "))
	for _, kind := range opKinds {
		if !slices.Contains(described, kind.name) {
			t.Errorf("add %s to the doc tag of Op.Op, which /openapi.json shows", kind.name)
		}
	}
}
