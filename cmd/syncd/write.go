package main

import (
	"encoding/json"
	"io"
	"net/http"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/engine"
)

func newWriteCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "write {PATH | --title TITLE [FOLDER]}",
		Short: "Store standard input as a note or an attachment",
		Long: `Store standard input at PATH, byte for byte. What it replaces stays in history.
A PATH with no extension gets ".md"; one with another extension is an attachment.

With --title, make a new note in FOLDER, with a safe file name and frontmatter. With
--template too, it starts as that template and then --content; standard input is not read.`,
		Example: `  echo "Try leeks." | syncd write Inbox/Leeks.md
  syncd write Plants --title Chard --tag plant/leaf --set days=55 --content "Sow in April."
  syncd write Garden --title "Spring Meeting" --template Meeting
  syncd write Attachments/pond.jpg < pond.jpg`,
		Args:              arguments(0, 1),
		ValidArgsFunction: a.completeFolders,
	}
	flags, dryRun, hash := cmd.Flags(), a.writeFlags(cmd), ifMatchFlag(cmd)
	var note engine.Create
	flags.StringVarP(&note.Content, "content", "c", "", "store this `TEXT`, not standard input")
	allowEmpty(flags, "content")
	flags.StringVar(&note.Title, "title", "", "make a note with this `TITLE`")
	flags.StringVar(&note.Template, "template", "", "with --title: start as the template with this `NAME` or path")
	_ = cmd.RegisterFlagCompletionFunc("template", a.completeTemplates)
	flags.StringSliceVar(&note.Tags, "tag", nil, "with --title: add this `TAG`")
	flags.BoolVar(&note.Overwrite, "overwrite", false, "with --title: replace a note that has it")
	properties := flags.StringArray("set", nil, "with --title: set the property `KEY=VALUE`")
	onlyNew := flags.Bool("new", false, "refuse if PATH exists")
	merge := flags.Bool("merge", false, "with --if-match: merge with what has changed since")
	cmd.MarkFlagsMutuallyExclusive("title", "merge")
	cmd.MarkFlagsMutuallyExclusive("new", "overwrite")
	cmd.MarkFlagsMutuallyExclusive("new", "if-match")

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		ctx, titled := cmd.Context(), flags.Changed("title")
		switch {
		case !titled && len(args) == 0:
			return usagef("give a PATH, or a --title")
		case !titled && len(note.Tags)+len(*properties) > 0:
			return usagef("--tag and --set need --title; `syncd edit` changes a note that exists")
		case !titled && note.Template != "":
			return usagef("--template needs --title, as in: syncd write Books --title Walden --template Book")
		case *merge && *hash == "":
			return usagef("--merge needs --if-match, the hash of the version that you changed")
		}
		note.Properties, note.IfMatch = map[string]json.RawMessage{}, *hash
		for _, assignment := range *properties {
			key, value, err := parseProperty(assignment)
			if err != nil {
				return usagef("--set: %w", err)
			}
			note.Properties[key] = value
		}
		// Input comes before connecting: in `syncd read | syncd write` with no
		// daemon, the reader needs its turn first.
		var body io.Reader = strings.NewReader(note.Content)
		attachment := !titled && hasExtension(args[0]) && !engine.IsNote(args[0])
		switch {
		case flags.Changed("content"), note.Template != "":
		case attachment:
			var discard func()
			body, discard, err = a.attachmentInput(ctx)
			defer discard()
		default:
			note.Content, err = a.input(ctx)
			body = strings.NewReader(note.Content)
		}
		if err == nil {
			err = a.connect(ctx)
		}
		if err == nil && len(args) > 0 {
			note.Folder, err = a.place.path(args[0])
		}
		if err != nil {
			return err
		}
		if titled {
			if err := checkText(note.Title + note.Content); err != nil {
				return err
			}
			_, err := a.post(ctx, note, *dryRun)
			return err
		}
		path := note.Folder
		req := client.Request{Method: http.MethodPut, Header: ifMatch(*hash), Body: body, Query: map[string]string{"dry_run": on(*dryRun), "merge": on(*merge)}}
		switch {
		case path == "" || strings.HasSuffix(args[0], "/"):
			return usagef("%q is a folder; name a file in it, or give a --title", args[0])
		case attachment:
			req.Path = "/v1/files/" + path
		case engine.IsNote(path):
			req.Path = "/v1/notes/" + path
		default:
			req.Path = "/v1/notes/" + path + ".md"
		}
		if *onlyNew {
			req.Header["If-None-Match"] = "*"
		}
		return a.write(ctx, req)
	}
	return cmd
}

var extension = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\.[0-9]?[A-Za-z][A-Za-z0-9]*$`) })

func hasExtension(name string) bool { return extension().MatchString(path.Ext(name)) }
