package write

import (
	"reflect"
	"slices"
)

// verbs is the table of write verbs. Routes, batches, the CLI's calls and stored
// writes are all made from it.
var verbs = []verb{
	row[Create](Verb{Name: "create", Route: "/v1/notes", OperationID: "createNote", Summary: "Make a note from a title"}),
	row[Put](Verb{Name: "put", OperationID: "putNote", Summary: "Store a note's exact bytes"}),
	row[Patch](Verb{Name: "patch", OperationID: "patchNote", Summary: "Apply ops to a note, all or none"}),
	row[PatchDaily](Verb{Name: "daily", OperationID: "patchDaily", Summary: "Make a day's note from its template if it is missing, and apply ops to it"}),
	row[Delete](Verb{Name: "delete", OperationID: "deleteNote", Summary: "Delete a note or a folder; the bytes stay in history"}),
	row[Move](Verb{Name: "move", Route: "/v1/move", OperationID: "move", Summary: "Move a note, attachment or folder, and repair links"}),
	row[Restore](Verb{Name: "restore", Route: "/v1/restore", OperationID: "restore", Summary: "Write a past version back"}),
	row[Undo](Verb{Name: "undo", Route: "/v1/undo", OperationID: "undo", Summary: "Take back one change, or all of one writer's"}),
	row[Reapply](Verb{Name: "reapply", Route: "/v1/reapply", OperationID: "reapply", Summary: "Merge an overwritten edit into its note as it is now"}),
	row[Accept](Verb{Name: "accept", OperationID: "acceptProposal", Summary: "Merge a proposal, or some of its hunks, into the files"}),
	row[PatchWhere](Verb{Name: "edit", Route: "/v1/edit", OperationID: "editWhere", Summary: "Apply ops to every note that matches a query"}),
	row[RenameTag](Verb{Name: "rename_tag", Route: "/v1/tags/rename", OperationID: "renameTag", Summary: "Rename a tag in every note"}),
	row[RenameHeading](Verb{Name: "rename_heading", Route: "/v1/headings/rename", OperationID: "renameHeading", Summary: "Rename a heading or a block id, and every link to it"}),
	row[RenameProperty](Verb{Name: "rename_property", Route: "/v1/properties/rename", OperationID: "renameProperty", Summary: "Rename a property in notes, templates and bases"}),
	row[Merge](Verb{Name: "merge", Route: "/v1/merge", OperationID: "merge", Summary: "Merge one note into another, and point its links there"}),
	row[Extract](Verb{Name: "extract", Route: "/v1/extract", OperationID: "extract", Summary: "Move a section to a new note, and point its links there"}),
	row[PutFile](Verb{Name: "put_file", OperationID: "putFile", Summary: "Store an attachment; replacing one needs If-Match"}),
	row[DeleteFile](Verb{Name: "delete_file", OperationID: "deleteFile", Summary: "Delete an attachment; the bytes stay in history"}),
}

// Verb describes one kind of write to a front end.
//
//syncd:public
type Verb struct {
	Name        string // the "action" of its stored form
	Summary     string
	Route       string // the path to POST its form to; "" if its route has a path or bytes of its own
	OperationID string // its route's name in the OpenAPI document

	Form        reflect.Type // a struct whose json and doc tags give its fields
	Conditional bool         // it also takes "if_match"
}

// A request is a verb's JSON form. Its type's name is its schema's name in the
// OpenAPI document, and so is part of the API.
type request interface {
	// write checks what only the JSON form can get wrong, such as a field that was
	// left out. All else is for plan to check, since a Go program sends no JSON.
	write() (Write, error)
}

// A verb is a row of the table.
type verb struct {
	Verb
	writeType reflect.Type
	request   func(Write) (request, error)
}

// row completes a verb from its type W and W's form R. A verb is conditional if W
// has a field IfMatch, which [Encode] and [Decode] carry, so that R need not.
func row[W interface {
	Write
	request() (R, error)
}, R request](v Verb) verb {
	writeType := reflect.TypeFor[W]()
	v.Form = reflect.TypeFor[R]()
	_, v.Conditional = writeType.FieldByName(ifMatchField)
	return verb{Verb: v, writeType: writeType, request: func(w Write) (request, error) { return w.(W).request() }}
}

const ifMatchField = "IfMatch"

// Verbs lists the kinds of write.
func Verbs() []Verb {
	list := make([]Verb, len(verbs))
	for i, v := range verbs {
		list[i] = v.Verb
	}
	return list
}

func findVerb(matches func(verb) bool) (verb, bool) {
	i := slices.IndexFunc(verbs, matches)
	if i < 0 {
		return verb{}, false
	}
	return verbs[i], true
}
