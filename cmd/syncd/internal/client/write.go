package client

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"

	"github.com/syncd/syncd/engine"
)

// Post returns the request that makes a write, for a verb that names a route.
func Post(w engine.Write, dryRun bool) (Request, error) {
	form, err := engine.EncodeWrite(w)
	if err != nil {
		return Request{}, err
	}
	// take moves a field out of the body.
	take := func(name string) (text string) {
		_ = json.Unmarshal(form[name], &text) // "" if there is none
		delete(form, name)
		return text
	}
	verb, ifMatch := take("action"), take("if_match")
	route := RouteOf(verb)
	if route == "" {
		return Request{}, fmt.Errorf("%s has no route that takes its JSON form", verb)
	}
	form["dry_run"] = json.RawMessage(strconv.FormatBool(dryRun))
	return Request{Method: http.MethodPost, Path: route, Header: map[string]string{"If-Match": ifMatch}, JSON: form}, nil
}

// RouteOf returns the path that a verb's JSON form is posted to, or "".
func RouteOf(verb string) string {
	for _, v := range engine.Verbs() {
		if v.Name == verb {
			return v.Route
		}
	}
	return ""
}
