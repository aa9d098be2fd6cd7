package write

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/fault"
)

// StoredWrite is a write as a JSON object: "action", which is its verb's name,
// the fields of the verb's form, and "if_match" if it has one. It is also an
// item of POST /v1/batch, so what one release stores, later ones read.
//
//syncd:public
type StoredWrite map[string]json.RawMessage

// Encode returns a stored form from which [Decode] makes a write that does the
// same as w. It refuses a write that JSON cannot hold exactly.
func Encode(w Write) (StoredWrite, error) {
	value := reflect.Indirect(reflect.ValueOf(w)) // a pointer to a Write is one too
	v, ok := findVerb(func(v verb) bool { return value.IsValid() && v.writeType == value.Type() })
	if !ok {
		return nil, fault.Errorf(fault.CodeInvalidRequest, "%T cannot be stored; give one of the engine's own writes", w)
	}
	form, err := v.request(value.Interface().(Write))
	if err != nil {
		return nil, err
	}
	if !allUTF8(reflect.ValueOf(form)) { // encoding/json would put in U+FFFD, and say nothing
		return nil, fault.Errorf(fault.CodeInvalidRequest, "the %s holds text that is not UTF-8; convert it", v.Name)
	}
	var stored StoredWrite
	data, err := json.Marshal(form)
	if err == nil {
		err = json.Unmarshal(data, &stored)
	}
	if err != nil {
		return nil, fault.Errorf(fault.CodeInvalidRequest, "a value in the write is not JSON: %v", err)
	}
	stored["action"], _ = json.Marshal(v.Name) // a string always encodes
	if v.Conditional && !value.FieldByName(ifMatchField).IsZero() {
		stored["if_match"], _ = json.Marshal(value.FieldByName(ifMatchField).String())
	}
	return stored, nil
}

// Decode returns the write that a stored form spells. It refuses a field that
// the verb would ignore, such as a hash that was meant as a precondition, unless
// that field is empty.
func Decode(stored StoredWrite) (Write, error) {
	var action string
	_ = json.Unmarshal(stored["action"], &action) // else it is "", which no verb is named
	v, ok := findVerb(func(v verb) bool { return v.Name == action })
	if !ok {
		var names []string
		for _, v := range verbs {
			names = append(names, v.Name)
		}
		return nil, fault.Errorf(fault.CodeInvalidRequest, "action must be one of %s", strings.Join(names, ", "))
	}
	form := reflect.New(v.Form).Elem()
	var ifMatch *string
	for _, name := range slices.Sorted(maps.Keys(stored)) {
		var err error
		switch field, takes := fieldNamed(v.Form, name); {
		case name == "action":
		case name == "if_match" && v.Conditional:
			err = decodeField(stored[name], &ifMatch)
		case takes:
			err = decodeField(stored[name], form.FieldByIndex(field.Index).Addr().Interface())
		case !saysNothing(name, stored[name]):
			return nil, fault.Errorf(fault.CodeInvalidRequest, "%s takes %s, and not %.80s", v.Name, strings.Join(v.fields(), ", "), name)
		}
		if err != nil {
			return nil, fault.Errorf(fault.CodeInvalidRequest, "%s cannot take this %s: %v", v.Name, name, err)
		}
	}
	w, err := form.Interface().(request).write()
	if err != nil || ifMatch == nil {
		return w, err
	}
	if *ifMatch == "" { // a script's unset variable must not make the write unconditional
		return nil, fault.Errorf(fault.CodeInvalidRequest, "if_match is empty; give a hash, or leave it out")
	}
	conditional := reflect.New(v.writeType).Elem()
	conditional.Set(reflect.ValueOf(w))
	conditional.FieldByName(ifMatchField).SetString(*ifMatch)
	return conditional.Interface().(Write), nil
}

// fields lists the JSON names that a verb takes.
func (v verb) fields() (names []string) {
	for field := range v.Form.Fields() {
		names = append(names, jsonName(field))
	}
	if v.Conditional {
		names = append(names, "if_match")
	}
	return names
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

func fieldNamed(form reflect.Type, name string) (reflect.StructField, bool) {
	for field := range form.Fields() {
		if jsonName(field) == name {
			return field, true
		}
	}
	return reflect.StructField{}, false
}

// decodeField takes null for a field that was left out.
func decodeField(raw json.RawMessage, into any) (err error) {
	switch {
	case string(raw) == "null":
	case bytes.HasPrefix(raw, []byte(`"`)): // a Decoder would copy a whole note once more
		err = json.Unmarshal(raw, into)
	default:
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(into)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field == "" {
		return errors.New("it is a JSON " + mismatch.Value + "; /openapi.json gives each field's type")
	}
	return err
}

// saysNothing reports whether a field of other verbs is as good as left out in
// each of them. A client with one struct for all writes sends such fields.
func saysNothing(name string, raw json.RawMessage) bool {
	known := name == "if_match" && string(raw) == "null"
	for _, v := range verbs {
		if field, ok := fieldNamed(v.Form, name); ok {
			value := reflect.New(field.Type)
			if decodeField(raw, value.Interface()) != nil || !value.Elem().IsZero() {
				return false
			}
			known = true
		}
	}
	return known
}

// allUTF8 reports whether every string in a form is UTF-8.
func allUTF8(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.String:
		return utf8.ValidString(v.String())
	case reflect.Pointer:
		return v.IsNil() || allUTF8(v.Elem())
	case reflect.Struct:
		for _, field := range v.Fields() {
			if !allUTF8(field) {
				return false
			}
		}
	case reflect.Slice, reflect.Map:
		if v.Type().Elem().Kind() == reflect.Uint8 { // plain bytes go as base64
			return v.Type() != reflect.TypeFor[json.RawMessage]() || utf8.Valid(v.Bytes())
		}
		for key, item := range v.Seq2() {
			if !allUTF8(key) || !allUTF8(item) {
				return false
			}
		}
	}
	return true
}
