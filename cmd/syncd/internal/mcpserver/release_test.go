package mcpserver_test

import "testing"

func TestReleaseEndsOnlyWhatItNames(t *testing.T) {
	s, c := start(t, nil)
	c.call("register_agent", args{"name": "Ann"})
	c.call("file_reservation_paths", args{"paths": []string{"a.md", "b.md", "c.md", "d.md", "e.md", "f.md"}})
	for _, tool := range []string{"renew", "release"} {
		for _, a := range []args{{"paths": ""}, {"paths": []string{}}, {"paths": "[]", "file_reservation_ids": nil}, {"id": " "}} {
			c.refused(tool+"_file_reservations", a, "empty", "list_file_reservations")
		}
		for _, body := range []string{`{"paths": []}`, `{"file_reservation_ids": []}`} {
			s.Do("POST /v1/reservations/"+tool, body, "Syncd-Agent", "Ann").WantProblem(422, "invalid_request")
		}
	}
	c.refused("release_file_reservations", args{"lease": 1}, "does not take lease")
	for _, a := range []args{{"id": 1}, {"path_pattern": "b.md"}, {"file_path": "c.md", "paths": ""}, {"paths": []string{}, "file_reservation_ids": []int{4}}} {
		equal(t, c.call("release_file_reservations", a).Released, "1")
	}
	equal(t, c.call("release_file_reservations", args{"paths": nil, "output_format": "json"}).Released, "2")
}
